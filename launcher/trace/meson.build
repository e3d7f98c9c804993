launcher_sources += files(
  'amounts.cpp',
  'analysis.cpp',
  'blame.cpp',
  'history.cpp',
  'json.cpp',
  'profile.cpp',
  'recording.cpp',
)
page_script = ''
foreach part : ['model', 'details', 'timeline', 'gestures', 'panels']
  page_script += fs.read(part + '.js')
endforeach
configure_file(
  input: 'page_parts.hpp.in',
  output: 'page_parts.hpp',
  configuration: {
    'MARKUP': fs.read('page.html'),
    'SCRIPT': page_script,
  },
)
