toolchain_tests += files('manual.py', 'packages.py')
