segment_sources = files(
  'call.cpp',
  'error.cpp',
  'linux.cpp',
  'machine.cpp',
  'object.cpp',
  'reserve.cpp',
  'sentence.cpp',
  'text.cpp',
  'traits.cpp',
)
segment_sources += custom_target(
  output: 'table_of_traits.h',
  command: [traits_generator, '@OUTPUT@'],
  depend_files: table_files + files('../../include/mpi.h'),
)
