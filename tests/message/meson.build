rank_tests += {
  'messages': {
    'sources': files('matching.cpp', 'requests.cpp', 'transfers.cpp'),
    'ranks': [1, 2, 5],
  },
  'threaded_calls': {
    'sources': files('threads.cpp'),
    'ranks': [1, 3],
    'suite': 'threads',
    'env': ['MINIMPI_TEST_THREADS=1'],
  },
}
unit_tests += {
  'queues': {'sources': files('queues.cpp'), 'suite': 'threads'},
  'routes': {'sources': files('routes.cpp')},
}
program_tests += {'overlap': {'sources': files('overlap.c'), 'ranks': [2]}}
program_tests += {
  'message_forms': {'sources': files('forms.c'), 'ranks': [1, 3], 'large_counts': true},
}
