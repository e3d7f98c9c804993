segment_sources = files('call.cpp', 'error.cpp', 'linux.cpp', 'object.cpp', 'text.cpp')
