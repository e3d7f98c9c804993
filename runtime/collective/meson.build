runtime_sources += files(
  'blocking.cpp',
  'board.cpp',
  'folds.cpp',
  'movement.cpp',
  'order.cpp',
  'plan.cpp',
  'reductions.cpp',
  'sharing.cpp',
)
cold_sources += files('board_reports.cpp')
