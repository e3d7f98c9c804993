launcher_sources += files(
  'dispatch.cpp',
  'explanation.cpp',
  'kept_input.cpp',
  'runs.cpp',
  'scaling.cpp',
  'search.cpp',
  'seeds.cpp',
  'tree.cpp',
)
