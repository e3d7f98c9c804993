rank_tests += {'local_objects': {'sources': files('groups.cpp', 'properties.cpp'), 'ranks': [1, 6]}}
