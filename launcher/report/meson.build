launcher_sources += files(
  'causes.cpp',
  'counter.cpp',
  'places.cpp',
  'prose.cpp',
  'table.cpp',
  'waits.cpp',
)
