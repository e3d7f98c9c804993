launcher_sources += files('amounts.cpp', 'history.cpp', 'json.cpp', 'profile.cpp', 'recording.cpp')
configure_file(
  input: 'page_parts.hpp.in',
  output: 'page_parts.hpp',
  configuration: {
    'MARKUP': fs.read('page.html'),
    'SCRIPT': fs.read('model.js') + fs.read('timeline.js') + fs.read('panels.js'),
  },
)
