program_tests += {
  'doctest_cases': {'sources': files('doctest_cases.cpp'), 'dependencies': [main_dep, doctest_dep]},
}
gtest = dependency('gtest_main', required: false, include_type: 'system')
if gtest.found()
  program_tests += {'gtest_cases': {'sources': files('gtest_cases.cpp'), 'dependencies': [gtest]}}
endif
scenario_tests += files('frameworks.py')
toolchain_tests += files('switching.py')
