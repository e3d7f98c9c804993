runtime_sources += files('blocks.cpp', 'far_address.cpp', 'views.cpp')
cold_sources += files('start.cpp')
