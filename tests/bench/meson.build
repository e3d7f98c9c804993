executable('bench_kernels', 'kernels.cpp', dependencies: runtime_dep, build_by_default: false)
toolchain_tests += files('self_test.py')
