segment_sources += files('chain.cpp', 'kind.cpp')
runtime_only_sources += files('callers.cpp', 'python.cpp', 'reporting.cpp')
