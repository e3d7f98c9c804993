# Past 16 ranks, broadcasts grow a second level and the board changes who folds.
rank_tests += {
  'collectives': {
    'sources': files('board.cpp', 'definitions.cpp'),
    'ranks': [1, 2, 3, 4, 5, 6, 7, 8, 9, 19],
  },
}
job_tests += {'mismatched_collectives': {'sources': files('mismatch.cpp')}}
program_tests += {
  'collective_forms': {'sources': files('forms.c'), 'ranks': [1, 4], 'large_counts': true},
}
