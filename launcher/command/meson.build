launcher_sources += files(
  'flags.cpp',
  'hosts.cpp',
  'job_file.cpp',
  'options.cpp',
  'parser.cpp',
  'text_file.cpp',
)
