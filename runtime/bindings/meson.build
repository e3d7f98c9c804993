runtime_sources += files('guard.cpp')
cold_sources += files('environment.cpp', 'lifetime.cpp')

entry_points = custom_target(
  output: 'hot_entry_points.cpp',
  command: [generator, '--hot-entry-points', '@OUTPUT@'],
  depend_files: table_files,
)
cold_sources += custom_target(
  output: 'cold_entry_points.cpp',
  command: [generator, '--cold-entry-points', '@OUTPUT@'],
  depend_files: table_files,
)

exports = files('exports.map')
exports_path = meson.current_source_dir() / 'exports.map'
