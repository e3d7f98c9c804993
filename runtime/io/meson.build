runtime_sources += files(
  'access.cpp',
  'agreement.cpp',
  'calls.cpp',
  'collective_access.cpp',
  'descriptor.cpp',
  'file.cpp',
  'representation.cpp',
  'transfer.cpp',
  'view.cpp',
)
