runtime_sources += files(
  'epochs.cpp',
  'lock.cpp',
  'operations.cpp',
  'regions.cpp',
  'remote.cpp',
  'streak.cpp',
  'window.cpp',
)
