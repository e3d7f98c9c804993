rank_tests += {'one_sided': {'sources': files('queries.cpp', 'windows.cpp'), 'ranks': [1, 2, 5]}}
job_tests += {'passive_targets': {'sources': files('progress.cpp')}}
