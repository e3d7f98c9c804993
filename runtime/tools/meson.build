runtime_sources += files('tools.cpp')
