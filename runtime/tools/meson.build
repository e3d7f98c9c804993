runtime_sources += files('tools.cpp', 'tracer.cpp')
