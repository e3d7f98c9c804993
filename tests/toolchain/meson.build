toolchain_tests += files('build_systems.py', 'cluster.py', 'from_source.py', 'other_gfortran.py', 'wrappers.py')
