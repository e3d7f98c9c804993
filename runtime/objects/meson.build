runtime_sources += files(
  'attributes.cpp',
  'comm.cpp',
  'errhandler.cpp',
  'error_codes.cpp',
  'group.cpp',
  'hints.cpp',
  'info.cpp',
  'session.cpp',
  'topology.cpp',
)
