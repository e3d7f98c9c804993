runtime_sources += files(
  'buffer.cpp',
  'datatype.cpp',
  'elements.cpp',
  'layout.cpp',
  'pack.cpp',
  'predefined.cpp',
  'queries.cpp',
  'serialize.cpp',
)
cold_sources += files('constructors.cpp', 'external.cpp')
