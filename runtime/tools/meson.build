runtime_sources += files('interface.cpp', 'variables.cpp', 'tools.cpp', 'tracer.cpp')
