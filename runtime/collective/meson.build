runtime_sources += files(
  'blocking.cpp',
  'board.cpp',
  'board_reports.cpp',
  'folds.cpp',
  'movement.cpp',
  'order.cpp',
  'plan.cpp',
  'reductions.cpp',
  'sharing.cpp',
)
