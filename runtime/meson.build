runtime_includes = [public_includes, include_directories('.')]

# What a program's inner loops call goes into runtime_sources, and is fully optimised. The rest goes
# here, and compiles much faster.
cold_sources = []

subdir('base')
subdir('segment')
subdir('protocol')
subdir('finding')

# The only part that the launcher shares.
segment_library = static_library(
  'segment',
  segment_sources,
  prototypes,
  cpp_args: segment_args,
  include_directories: runtime_includes,
  dependencies: boost_headers,
  gnu_symbol_visibility: 'hidden',
)
segment_dep = declare_dependency(
  sources: prototypes,
  link_with: segment_library,
  include_directories: runtime_includes,
  dependencies: boost_headers,
)

# Merging the loads of a small struct's fields would make each wait for all earlier stores.
narrow_loads = '-fno-tree-slp-vectorize'
# GCC rations inlining by the file. With the library as one file, short calls would go without.
more_inlining = meson.get_compiler('cpp').get_id() == 'gcc' ? ['--param=inline-unit-growth=200'] : []

runtime_sources = runtime_only_sources
runtime_libraries = []
foreach layer : ['process', 'heap', 'datatype', 'reduce', 'objects', 'message', 'collective', 'construct', 'rma', 'io', 'tools', 'bindings']
  subdir(layer)
endforeach

runtime_settings = {
  'cpp_pch': precompiles ? 'base/precompiled/libraries.hpp' : [],
  'dependencies': segment_dep,
  'gnu_symbol_visibility': 'hidden',
}
# Unit tests link these; programs get only what libmpi_abi exports. The hot one comes first, as the
# linker keeps the first copy of an inline function.
hot_and_cold = [
  static_library(
    'runtime',
    runtime_sources,
    cpp_args: [narrow_loads, more_inlining],
    kwargs: runtime_settings,
  ),
  static_library(
    'cold_runtime',
    cold_sources,
    cpp_args: [barely_optimised, '-DMINIMPI_VERSION="@0@"'.format(meson.project_version())],
    kwargs: runtime_settings,
  ),
]
runtime_dep = declare_dependency(link_with: hot_and_cold + runtime_libraries, dependencies: segment_dep)

libmpi_abi = shared_library(
  'mpi_abi',
  entry_points,
  'bindings/checked_programs.cpp',
  'bindings/conversions.c',
  'bindings/layers.cpp',
  checked_calls,  # So that whatever builds the library can also install its headers.
  cpp_args: [narrow_loads, more_inlining],
  link_whole: hot_and_cold,
  link_with: runtime_libraries,
  dependencies: segment_dep,
  gnu_symbol_visibility: 'hidden',
  # Its signal and exit handlers outlast a dlclose, so its code must too.
  link_args: ['-Wl,--version-script=' + exports_path, '-Wl,-z,nodelete'],
  link_depends: exports,
  soversion: '1',
  install: true,
)
mpi_dep = declare_dependency(
  sources: prototypes,
  link_with: libmpi_abi,
  include_directories: public_includes,
)
