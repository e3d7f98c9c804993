project(
  'minimpi',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'libdir=lib'],
)

cpp = meson.get_compiler('cpp')
fs = import('fs')
python = find_program('python3')
boost_headers = dependency('boost', include_type: 'system')
has_fortran = add_languages('fortran', required: get_option('fortran'), native: false)

subdir('runtime/bindings/table')
subdir('include')
subdir('runtime')
if has_fortran and fs.exists('fortran/meson.build')
  subdir('fortran')
endif
subdir('launcher')

doctest = dependency('doctest', required: get_option('tests'), include_type: 'system')
if doctest.found() and not meson.is_subproject()
  subdir('tests')
endif
