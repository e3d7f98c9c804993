launcher_sources += files(
  'endings.cpp',
  'errands.cpp',
  'executable.cpp',
  'explore.cpp',
  'front.cpp',
  'kept_input.cpp',
  'starter.cpp',
  'streams.cpp',
  'supervisor.cpp',
  'verdict.cpp',
  'worlds.cpp',
)
