program_tests += {
  'wrapped': {'sources': files('wrapped.c', 'wrappers.c')},
  'inlined': {'sources': files('inlined.cpp'), 'override_options': ['optimization=2']},
}
if has_fortran
  program_tests += {
    'wrapped_fortran': {'sources': files('wrapped.f90'), 'dependencies': [mpifort_dep]},
  }
endif

scenario_tests += files('callers.py', 'debugger.py', 'going_on.py', 'polling.py')
