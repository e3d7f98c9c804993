launcher_sources += files('flags.cpp', 'hosts.cpp', 'options.cpp', 'parser.cpp')
