rank_tests += {'one_sided': {'sources': files('queries.cpp', 'windows.cpp'), 'ranks': [1, 2, 5]}}
rank_tests += {'streaks': {'sources': files('streaks.cpp'), 'ranks': [2]}}
job_tests += {'passive_targets': {'sources': files('progress.cpp')}}
program_tests += {
  'window_forms': {'sources': files('forms.c'), 'ranks': [1, 3], 'large_counts': true},
}
unit_tests += {'regions': {'sources': files('regions.cpp')}}
