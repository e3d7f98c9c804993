program_tests += {
  'doctest_cases': {'sources': files('doctest_cases.cpp'), 'dependencies': [main_dep, doctest_dep]},
}
gtest = dependency('gtest_main', required: false, include_type: 'system')
if gtest.found()
  program_tests += {'gtest_cases': {'sources': files('gtest_cases.cpp'), 'dependencies': [gtest]}}
endif
program_tests += {'summing': {'sources': files('summing.c')}}
if has_fortran
  program_tests += {'fortran_cases': {'sources': files('fortran_cases.f90'), 'dependencies': [mpifort_dep]}}
endif
scenario_tests += files('fortran.py', 'frameworks.py')
toolchain_tests += files('outside.py', 'switching.py')
