job_tests += {'bad_input': {'sources': files('bad_input.cpp')}}
program_tests += {'lifetime': {'sources': files('lifetime.c')}}
scenario_tests += files('edges.py')
program_tests += {'environment': {'sources': files('environment.c'), 'ranks': [2]}}
program_tests += {'levels': {'sources': files('levels.c'), 'ranks': [1]}}
unit_tests += {'trampolines': {'sources': files('trampolines.cpp')}}
