# Its own loops over the data take longer than the calls do, unless they are optimised.
program_tests += {
  'random_program': {'sources': files('program.c'), 'override_options': ['optimization=1']},
}
scenario_tests += files('random_programs.py')
