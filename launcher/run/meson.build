launcher_sources += files(
  'endings.cpp',
  'errands.cpp',
  'executable.cpp',
  'explore.cpp',
  'front.cpp',
  'kept_input.cpp',
  'stand_ins.cpp',
  'starter.cpp',
  'streams.cpp',
  'supervisor.cpp',
  'verdict.cpp',
  'worlds.cpp',
)
