segment_sources += files('chain.cpp', 'kind.cpp')
runtime_only_sources += files('callers.cpp')
cold_sources += files('python.cpp', 'reporting.cpp')
