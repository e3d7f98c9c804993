rank_tests += {'local_objects': {'sources': files('groups.cpp', 'properties.cpp'), 'ranks': [1, 6]}}
program_tests += {'caching': {'sources': files('caching.c'), 'ranks': [1]}}
