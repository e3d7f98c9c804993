runtime_sources += files('attributes.cpp', 'comm.cpp')
cold_sources += files(
  'errhandler.cpp',
  'error_codes.cpp',
  'group.cpp',
  'hints.cpp',
  'info.cpp',
  'session.cpp',
  'topology.cpp',
)
