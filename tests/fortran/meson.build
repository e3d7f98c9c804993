if not has_fortran
  subdir_done()
endif

long_macros = '-ffree-line-length-none'
fortran_tests = {
  'arguments': [[1, 3], files('arguments.f90'), ['-std=f2018', '-pedantic']],
  'callbacks': [[1, 3], files('callbacks.f90'), []],
  'every_kind': [[3], files('every_kind.F90'), [long_macros, '-Wno-conversion']],
  'files': [[1, 3], files('files.f90'), []],
  'fixed_form': [[2], files('fixed_form.f'), ['-w', fortran_user_args]],
  'minimpi_module': [[1, 4], files('minimpi_module.f90'), ['-std=f2018', '-pedantic']],
  'minimpi_module_wide': [
    [3],
    files('minimpi_module.f90'),
    ['-fdefault-real-8', '-fdefault-integer-8', '-Wno-conversion'],
  ],
  'own_calls': [[1], files('own_calls.F90'), [long_macros]],
  'own_calls_f08': [[1], files('own_calls.F90'), [long_macros, '-DUSE_MPI_F08']],
  'profiled': [[1], files('profiled.f90', 'profiled_side.c'), []],
  'received_only': [[1, 3], files('received_only.f90'), ['-O2']],
  'sections': [[1, 3], files('sections.f90'), ['-O2']],
  'spawning': [[1, 2], files('spawning.f90'), []],
  'windows': [[1, 3], files('windows.f90'), []],
  'with_c': [[2], files('with_c.f90', 'with_c_side.c'), []],

  # Each of these stands for a kind of fault that users met in other MPI libraries.
  'default_real8': [[2], files('../cases/default_real8.f90'), ['-fdefault-real-8']],
  'in_place_everywhere': [[3], files('../cases/in_place_everywhere.f90'), []],
  'logical_operations': [[3], files('../cases/logical_operations.f90'), []],
  'partial_section': [[1], files('../cases/partial_section.f90'), []],
  'quadruple_sum': [[2], files('../cases/quadruple_sum.f90'), []],
  'traps_enabled': [[2], files('../cases/traps_enabled.f90'), ['-ffpe-trap=invalid,zero,overflow']],
}

foreach name, entry : fortran_tests
  program_tests += {
    'fortran_' + name: {
      'ranks': entry[0],
      'sources': files('checks.f90') + entry[1],
      # Exact results are the point, and a callback's arguments are the standard's to choose.
      'fortran_args': [
        ['-Wno-compare-reals', '-Wno-unused-dummy-argument', '-Wno-unused-parameter'],
        entry[2],
      ],
      'dependencies': [mpifort_dep],
      'override_options': ['unity=off'],
      'suite': 'fortran',
    },
  }
endforeach
toolchain_tests += files('plugins.py')
scenario_tests += files('lines.py', 'own_calls.py')
