if stand_ins.length() > 0
  toolchain_tests += files('abi_values.py', 'late_loading.py', 'peer_builds.py')
endif
