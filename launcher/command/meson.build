launcher_sources += files(
  'flags.cpp',
  'hosts.cpp',
  'ignore_rules.cpp',
  'job_file.cpp',
  'nearest.cpp',
  'options.cpp',
  'parser.cpp',
  'quantities.cpp',
  'text_file.cpp',
)
