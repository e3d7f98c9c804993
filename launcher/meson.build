launcher_sources = files('launch.cpp')
foreach folder : ['system', 'job', 'report', 'trace', 'run', 'explore', 'command']
  subdir(folder)
endforeach

# Unit tests link this too.
launcher_library = static_library(
  'launcher',
  launcher_sources,
  cpp_args: [
    barely_optimised,
    '-DMINIMPI_LOCATOR="@0@"'.format(relative_paths['libexec from bin'] / 'minimpi-locate'),
    '-DMINIMPI_STAND_INS="@0@"'.format(relative_paths['lib from bin'] / 'minimpi'),
    '-DMINIMPI_VERSION="@0@"'.format(meson.project_version()),
  ],
  cpp_pch: precompiles ? '../runtime/base/precompiled/libraries.hpp' : [],
  dependencies: [segment_dep, dependency('nlohmann_json', include_type: 'system')],
)
program_options = dependency(
  'boost',
  modules: 'program_options',
  static: true,
  include_type: 'system',
)
launcher_dep = declare_dependency(
  link_with: launcher_library,
  include_directories: '.',
  dependencies: [segment_dep, program_options],
)

locator = executable(
  'minimpi-locate',
  'report/locate.cpp',
  'report/sources.cpp',
  '../runtime/base/text.cpp',
  include_directories: runtime_includes,
  cpp_args: barely_optimised,
  dependencies: [boost_headers, dependency('libdw', include_type: 'system')],
  install: true,
  install_dir: get_option('libexecdir'),
)

# Preloaded under --check and under --shared-heap.
preloaded_allocators = []
foreach name, source : {'heap': 'tools/checker/heap.c', 'shared_heap': 'heap/preloaded.c'}
  preloaded_allocators += shared_module(
    'minimpi_' + name,
    '../runtime' / source,
    c_args: ['-fno-builtin', '-fno-omit-frame-pointer', '-fno-sanitize=all'],
    link_args: '-fno-sanitize=all',
    include_directories: runtime_includes,
    dependencies: [dependency('dl'), dependency('threads')],
    override_options: ['b_coverage=false', 'b_lto=false', 'optimization=2'],
    install: true,
    install_dir: get_option('libexecdir'),
  )
endforeach

gdb_commands = fs.copyfile(
  'run/gdb_commands.py',
  'minimpi-gdb.py',
  install: true,
  install_dir: get_option('libexecdir'),
)

# Loading the C++ library would take longer than all else that mpiexec does for a small job. Its
# unused parts are dropped, as they would ask for the newest glibc.
static_cpp = get_option('b_sanitize') == 'none' ? ['-static-libstdc++', '-Wl,--gc-sections'] : []
mpiexec = executable(
  'mpiexec',
  'main.cpp',
  dependencies: launcher_dep,
  link_args: cpp.get_supported_link_arguments(static_cpp),
  link_depends: [gdb_commands, preloaded_allocators, locator, redirector],
  install: true,
)
meson.override_find_program('mpiexec', mpiexec)
install_man('mpicc.1', 'mpiexec.1')
foreach alias, name : {'mpirun': 'mpiexec', 'mpicxx': 'mpicc', 'mpifort': 'mpicc'}
  install_symlink(alias + '.1', pointing_to: name + '.1', install_dir: get_option('mandir') / 'man1')
endforeach
aliases = {'mpirun': 'mpiexec', 'mpic++': 'mpicxx'}

wrappers = {'mpicc': ['c', 'CC', 'mpi_abi', []], 'mpicxx': ['cpp', 'CXX', 'mpi_abi', []]}
if has_fortran
  # Programs that include mpif.h pass buffers of several types to one routine.
  fortran_user_args = meson.get_compiler('fortran').get_supported_arguments(
    '-fallow-argument-mismatch',
  )
  wrappers += {'mpifort': ['fortran', 'FC', 'mpifort_abi mpi_abi', fortran_user_args]}
  aliases += {'mpif90': 'mpifort', 'mpif77': 'mpifort'}
endif
# MPICH's flags that name another compiler.
compiler_choosers = {'c': '-cc=', 'cpp': '-cxx= -CC=', 'fortran': '-fc= -f77= -f90='}
foreach name, wrapper : wrappers
  compiler = []
  foreach word : meson.get_compiler(wrapper[0]).cmd_array()
    compiler += fs.name(word) in ['ccache', 'sccache'] ? [] : word
  endforeach
  configure_file(
    input: 'wrapper.sh.in',
    output: name,
    configuration: {
      'COMPILER': ' '.join(compiler),
      'VARIABLE': wrapper[1],
      'CHOOSERS': compiler_choosers[wrapper[0]],
      'LIBRARIES': wrapper[2],
      'FLAGS': ' '.join(wrapper[3]),
      'INCLUDE_FROM_BIN': relative_paths['include from bin'],
      'LIBEXEC_FROM_BIN': relative_paths['libexec from bin'],
      'LIB_FROM_BIN': relative_paths['lib from bin'],
      'WRAPPED': ' '.join(wrapped_functions),
      'VERSION': meson.project_version(),
    },
    install_dir: get_option('bindir'),
    install_mode: 'rwxr-xr-x',
  )
endforeach

foreach alias, name : aliases
  install_symlink(alias, pointing_to: name, install_dir: get_option('bindir'))
endforeach
