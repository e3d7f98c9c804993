project(
  'minimpi',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20',
    'optimization=2',  # Level 3 is no faster, and gives each rank more code to load.
    'debug=false',
    'warning_level=2',
    # Many files are compiled as one, as most of the time would go into the headers that they share.
    'unity=on',
    'unity_size=200',
    'libdir=lib',
    'pkgconfig.relocatable=true',
  ],
)

if meson.is_subproject()
  add_project_arguments('-std=c++20', language: 'cpp')  # cpp_std is the main project's to set.
endif

cpp = meson.get_compiler('cpp')
if cpp.get_id() == 'clang'
  # It warns of the insides of GCC 12's std::stable_sort, and of GCC's attribute `optimize`.
  add_project_arguments('-Wno-deprecated-declarations', '-Wno-unknown-attributes', language: 'cpp')
endif

# Precompiling the headers pays only where each file is compiled by itself.
precompiles = get_option('unity') != 'on'
if cpp.get_id() == 'gcc' and not precompiles
  # It then spends less time on collecting its own garbage.
  add_project_arguments('--param=ggc-min-heapsize=1048576', language: 'cpp')
endif
# For code that only converts arguments, and for code that is seldom run. Each of these levels
# compiles in about three quarters of the time of the one above it.
is_optimised = get_option('optimization') in ['2', '3']
lightly_optimised = is_optimised ? ['-O1'] : []
barely_optimised = is_optimised ? ['-Og'] : []

fs = import('fs')
python = find_program('python3')
boost_headers = dependency('boost', include_type: 'system')
has_fortran = add_languages('fortran', required: get_option('fortran'), native: false)

# Installed files find each other by these, so that the prefix can be moved.
relative_paths = {}
foreach way : ['bin from lib', 'include from bin', 'lib from bin', 'libexec from bin']
  relative_paths += {
    way: run_command(
      python,
      ['-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")'],
      get_option('prefix') / get_option(way.split()[0] + 'dir'),
      get_option('prefix') / get_option(way.split()[2] + 'dir'),
      check: true,
    ).stdout(),
  }
endforeach

subdir('runtime/bindings/table')
subdir('include')
subdir('runtime')
if has_fortran and fs.exists('fortran/meson.build')
  subdir('fortran')
endif
subdir('runtime/stand_ins')
subdir('launcher')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/minimpi', strip_directory: true)

# For pkg-config and for projects that have us as a subproject. The last names are Debian's.
foreach name : ['minimpi', 'minimpi-fort', 'mpi', 'mpi-c', 'mpi-cxx', 'mpi-fort']
  is_fortran = name.endswith('-fort')
  if has_fortran or not is_fortran
    import('pkgconfig').generate(
      name: name,
      description: 'minimpi, a small MPI 5.0 for one machine',
      libraries: [
        '-Wl,--enable-new-dtags',  # Beside the next -Wl, pkgconf would garble a path with spaces.
        '-L${libdir}',
        '-Wl,-rpath,${libdir}',
        is_fortran ? ['-lmpifort_abi', '-lmpi_abi'] : '-lmpi_abi',
      ],
      extra_cflags: is_fortran ? fortran_user_args : [],
    )
    meson.override_dependency(name, is_fortran ? get_variable('mpifort_dep', mpi_dep) : mpi_dep)
  endif
endforeach

doctest = dependency('doctest', required: get_option('tests'), include_type: 'system')
if doctest.found() and not meson.is_subproject()
  subdir('tests')
endif
