runtime_sources += files('comm.cpp')
cold_sources += files(
  'attributes.cpp',
  'errhandler.cpp',
  'error_codes.cpp',
  'group.cpp',
  'hints.cpp',
  'info.cpp',
  'session.cpp',
  'topology.cpp',
)
