runtime_sources += files(
  'check_buffers.cpp',
  'check_collectives.cpp',
  'check_leaks.cpp',
  'check_messages.cpp',
  'check_windows.cpp',
  'finding.cpp',
  'interface.cpp',
  'scheduler.cpp',
  'tools.cpp',
  'tracer.cpp',
  'variables.cpp',
)
