segment_sources += files('errand.cpp', 'spawn.cpp')
