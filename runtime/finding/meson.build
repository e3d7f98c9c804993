segment_sources += files('kind.cpp', 'reporting.cpp')
