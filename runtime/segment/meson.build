segment_sources += files('crash.cpp', 'errand.cpp', 'job.cpp', 'segment.cpp')
