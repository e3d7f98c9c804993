cold_sources += files(
  'crash.cpp',
  'foreign_launcher.cpp',
  'model.cpp',
  'output.cpp',
  'placement.cpp',
  'preparation.cpp',
  'succession.cpp',
)
