launcher_sources += files('descriptor.cpp', 'proc.cpp', 'refusal.cpp')
