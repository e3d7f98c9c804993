segment_sources += files('spawn.cpp')
