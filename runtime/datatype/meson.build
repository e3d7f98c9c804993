runtime_sources += files(
  'buffer.cpp',
  'constructors.cpp',
  'datatype.cpp',
  'elements.cpp',
  'external.cpp',
  'layout.cpp',
  'pack.cpp',
  'predefined.cpp',
  'queries.cpp',
  'serialize.cpp',
)
