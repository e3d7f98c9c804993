toolchain_tests += files('emulated_jobs.py')
