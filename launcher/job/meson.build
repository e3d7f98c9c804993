launcher_sources += files('admissions.cpp', 'processes.cpp', 'replay.cpp')
