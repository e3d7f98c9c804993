segment_sources += files('allocator.cpp', 'job.cpp', 'presence.cpp', 'segment.cpp')
runtime_only_sources = files('cells.cpp', 'inbox.cpp', 'shared_block.cpp', 'waiter.cpp')
segment_args = '-DMINIMPI_LAUNCHER="@0@"'.format(relative_paths['bin from lib'] / 'mpiexec')
