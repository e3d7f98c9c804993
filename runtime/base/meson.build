segment_sources = files('call.cpp', 'error.cpp', 'linux.cpp', 'object.cpp', 'text.cpp')
segment_sources += custom_target(
  output: 'function_names.h',
  command: [generator, '--names', '@OUTPUT@'],
  depend_files: table_files,
)
