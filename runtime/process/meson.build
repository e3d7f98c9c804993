cold_sources += files(
  'crash.cpp',
  'foreign_launcher.cpp',
  'output.cpp',
  'placement.cpp',
  'preparation.cpp',
  'succession.cpp',
)
