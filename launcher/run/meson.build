launcher_sources += files(
  'endings.cpp',
  'executable.cpp',
  'explore.cpp',
  'front.cpp',
  'starter.cpp',
  'streams.cpp',
  'supervisor.cpp',
)
