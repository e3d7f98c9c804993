runtime_sources += files(
  'derive.cpp',
  'meeting.cpp',
  'ports.cpp',
  'registry.cpp',
  'spawning.cpp',
  'topologies.cpp',
)
