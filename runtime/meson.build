runtime_includes = [public_includes, include_directories('.')]

subdir('base')
subdir('segment')

# The only part that the launcher shares.
segment_library = static_library(
  'segment',
  segment_sources,
  prototypes,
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

runtime_sources = []
runtime_libraries = []
foreach layer : ['bindings']
  subdir(layer)
endforeach
