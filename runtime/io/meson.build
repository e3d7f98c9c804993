cold_sources += files(
  'access.cpp',
  'agreement.cpp',
  'calls.cpp',
  'collective_access.cpp',
  'file.cpp',
  'representation.cpp',
  'system_file.cpp',
  'transfer.cpp',
  'view.cpp',
)
