unit_tests += {'reduce_kernels': {'sources': files('drain.cpp', 'kernels.cpp')}}
scenario_tests += files('neon.py')
