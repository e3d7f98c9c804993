cold_sources += files(
  'derive.cpp',
  'meeting.cpp',
  'parting.cpp',
  'ports.cpp',
  'registry.cpp',
  'spawning.cpp',
  'topologies.cpp',
)
