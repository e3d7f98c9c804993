segment_sources += files('crash.cpp', 'errand.cpp', 'job.cpp', 'segment.cpp')
runtime_only_sources = files('block.cpp', 'cells.cpp', 'inbox.cpp', 'waiter.cpp')
