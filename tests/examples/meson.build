toolchain_tests += files('course.py', 'unit_tests.py')
