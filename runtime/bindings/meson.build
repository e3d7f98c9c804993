runtime_sources += files('environment.cpp', 'guard.cpp', 'lifetime.cpp')

# A few chapters a file, so that they compile side by side.
entry_points = []
foreach name, chapters : {
  'messages': ['messages', 'requests', 'collectives'],
  'objects': ['attributes', 'communicators', 'datatypes', 'environment', 'operations'],
  'extensions': ['files', 'processes', 'tools', 'windows'],
}
  entry_points += custom_target(
    output: 'entry_points_@0@.cpp'.format(name),
    command: [generator, '--entry-points', '@OUTPUT@', '--chapters', chapters],
    depend_files: table_files,
  )
endforeach

exports = files('exports.map')
exports_path = meson.current_source_dir() / 'exports.map'
