launcher_sources += files(
  'callers.cpp',
  'causes.cpp',
  'counter.cpp',
  'ignoring.cpp',
  'places.cpp',
  'prose.cpp',
  'sarif.cpp',
  'table.cpp',
  'vigil.cpp',
  'waits.cpp',
)
