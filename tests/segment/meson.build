unit_tests += {'allocator': {'sources': files('allocator.cpp', 'copy.cpp')}}
