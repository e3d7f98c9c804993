launcher_sources += files('places.cpp', 'table.cpp', 'tally.cpp', 'waits.cpp')
