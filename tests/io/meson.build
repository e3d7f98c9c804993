rank_tests += {
  'files': {
    'sources': files('failures.cpp', 'pointers.cpp', 'representations.cpp', 'views.cpp'),
    'ranks': [1, 2, 3, 5],
    'suite': 'io',
  },
}
program_tests += {
  'file_forms': {'sources': files('forms.c'), 'ranks': [1, 3], 'large_counts': true},
}
