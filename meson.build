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
python = find_program('python3')
boost_headers = dependency('boost', include_type: 'system')

subdir('runtime/bindings/table')
subdir('include')
subdir('runtime')
