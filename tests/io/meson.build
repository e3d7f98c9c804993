rank_tests += {
  'files': {
    'sources': files('failures.cpp', 'pointers.cpp', 'representations.cpp', 'views.cpp'),
    'ranks': [1, 2, 5],
    'sanitized_ranks': [3],
    'suite': 'io',
  },
}
