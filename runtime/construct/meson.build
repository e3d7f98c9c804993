runtime_sources += files('derive.cpp', 'meeting.cpp', 'topologies.cpp')
