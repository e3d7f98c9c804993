program_tests += {
  'appetites': {'sources': files('appetites.c')},
  'floods': {'sources': files('floods.c'), 'ranks': [3]},
  'wraps': {'sources': files('wraps.c'), 'ranks': [2]},
}
scenario_tests += files('memory.py')
