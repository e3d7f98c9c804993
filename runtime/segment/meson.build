segment_sources += files('errand.cpp', 'job.cpp', 'segment.cpp')
