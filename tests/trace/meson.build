foreach name : ['racing', 'traced']
  program_tests += {name: {'sources': files(name + '.c')}}
endforeach
if has_fortran
  program_tests += {
    'racing_fortran': {'sources': files('racing.f90'), 'dependencies': [mpifort_dep]},
  }
endif
scenario_tests += files('events.py', 'page.py', 'seeds.py')
program_tests += {'known_work': {'sources': files('known_work.c')}}
scenario_tests += files('simulation.py')
