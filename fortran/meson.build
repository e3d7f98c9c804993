fc = meson.get_compiler('fortran')

# Installed for module_cache.sh.in.
module_sources = get_option('includedir') / 'minimpi/modules'

real_kinds = []
foreach kind : ['4', '8', '10', '16']
  if fc.compiles('real(@0@) x\nend'.format(kind), name: 'real(@0@)'.format(kind))
    real_kinds += kind
  endif
endforeach

fortran_generated = custom_target(
  output: ['mpif.h', 'modules.f90', 'by_address.cpp', 'by_descriptor.cpp', 'checked.f90'],
  command: [
    [python, '-B', files('generator/generate.py')],
    ['--real-kinds', real_kinds, '--outputs', '@OUTPUT@'],
  ],
  env: {'PYTHONPATH': meson.project_source_root() / 'runtime' / 'bindings'},
  depend_files: table_files + files(
    '../include/mpi.h',
    'extras.txt',
    'generator/constants.py',
    'generator/entry_points.py',
    'generator/in_place.py',
    'generator/modules.py',
    'generator/procedures.py',
    'mpi_f08_callbacks.f90',
  ),
  install: true,
  install_dir: [get_option('includedir'), module_sources, false, false, module_sources],
)

# Meson cannot install the module files of an ordinary target.
fortran_modules = custom_target(
  input: fortran_generated[1],
  output: ['modules.o', 'mpi.mod', 'mpi_f08.mod', 'minimpi.mod'],
  command: [
    fc.cmd_array(),
    ['-O2', '-fPIC', '-fno-omit-frame-pointer', '-J', '@OUTDIR@'],
    ['-c', '@INPUT@', '-o', '@OUTPUT0@'],
  ],
  install: true,
  install_dir: [false, get_option('includedir'), get_option('includedir'), get_option('includedir')],
)

subdir('checked')
subdir('testing')

# See library/commons.hpp.
libminimpi_commons = shared_module(
  'minimpi_commons',
  'library/common_blocks.c',
  dependencies: mpi_dep.partial_dependency(includes: true, sources: true),
  install: true,
)

# Compiled apart, as Meson complains of Fortran in a target whose files are compiled as one.
fortran_flush = custom_target(
  input: 'library/flush.f90',
  output: 'flush.o',
  command: [fc.cmd_array(), '-O2', '-fPIC', '-c', '@INPUT@', '-o', '@OUTPUT@'],
)
libgfortran = declare_dependency(
  link_args: run_command(fc.cmd_array(), '-print-file-name=libgfortran.so', check: true).stdout().strip(),
)

# This header belongs to the Fortran compiler. Clang would take Flang's, whose descriptors differ.
descriptors = run_command(fc.cmd_array(), '-print-file-name=include/ISO_Fortran_binding.h', check: true)
configure_file(
  output: 'ISO_Fortran_binding.h',
  command: ['echo', '#include "@0@"'.format(descriptors.stdout().strip())],
  capture: true,
)

# This library is a layer; see minimpi/layer.h.
libmpifort_abi = shared_library(
  'mpifort_abi',
  fortran_generated[2],
  fortran_generated[3],
  fortran_modules[0],
  checked_module[0],
  fortran_flush,
  'library/arguments.cpp',
  'library/attributes.cpp',
  'library/callbacks.cpp',
  'library/common_blocks.c',
  'library/commons.cpp',
  'library/copy.cpp',
  'library/extras.cpp',
  'library/own_commons.cpp',
  'library/sections.cpp',
  'library/strings.cpp',
  testing_sources,
  cpp_args: [
    lightly_optimised,
    '-fno-omit-frame-pointer',
    '-fno-plt',
    '-fvisibility=hidden',
  ],
  dependencies: [mpi_dep, libgfortran],
  link_args: '-Wl,-z,nodelete',  # The C library keeps pointers to its callbacks.
  soversion: '1',
  install: true,
  link_depends: libminimpi_commons,
  build_rpath: '$ORIGIN',
  install_rpath: '$ORIGIN',
)

mpifort_dep = declare_dependency(
  sources: [fortran_generated[0], fortran_modules[1], fortran_modules[2], fortran_modules[3], test_module[1]],
  link_with: [libmpifort_abi, libmpi_abi],
  include_directories: ['.', 'testing'],
)

configure_file(
  input: 'module_cache.sh.in',
  output: 'minimpi-modules',
  configuration: {'RELEASE': fc.version().split('.')[0]},
  install_dir: get_option('libexecdir'),
  install_mode: 'rwxr-xr-x',
)
