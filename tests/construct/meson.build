rank_tests += {'communicators': {'sources': files('communicators.cpp'), 'ranks': [1, 2, 5, 6]}}
program_tests += {'family': {'sources': files('family.c')}, 'parting': {'sources': files('parting.c')}}
scenario_tests += files('processes.py')
program_tests += {'communicator_queries': {'sources': files('queries.c'), 'ranks': [5]}}
