runtime_sources += files('board.cpp', 'movement.cpp', 'order.cpp', 'plan.cpp', 'reductions.cpp')
