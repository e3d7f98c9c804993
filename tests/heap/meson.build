rank_tests += {'shared_buffers': {'sources': files('buffers.cpp'), 'ranks': [1, 2, 3, 5]}}
program_tests += {'allocations': {'sources': files('allocations.c'), 'c_args': '-fno-builtin'}}
if has_fortran
  program_tests += {'shared_field': {'sources': files('field.f90'), 'dependencies': mpifort_dep}}
endif
scenario_tests += files('shared_heap.py')
