rank_tests += {'tool_interface': {'sources': files('variables.cpp'), 'ranks': [1]}}
program_tests += {'mistakes': {'sources': files('mistakes.c')}}
scenario_tests += files('checker.py', 'other_paths.py')
toolchain_tests += files('checked_builds.py', 'memory.py')
program_tests += {'tool_catalogue': {'sources': files('catalogue.c'), 'ranks': [2]}}
unit_tests += {'ranges': {'sources': files('ranges.cpp')}}
