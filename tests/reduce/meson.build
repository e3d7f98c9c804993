unit_tests += {'reduce_kernels': {'sources': files('kernels.cpp')}}
scenario_tests += files('neon.py')
