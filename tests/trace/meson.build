program_tests += {'traced': {'sources': files('traced.c')}}
scenario_tests += files('events.py', 'page.py', 'seeds.py')
