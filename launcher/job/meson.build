launcher_sources += files('processes.cpp')
