test_module = custom_target(
  input: 'minimpi_test.f90',
  output: ['minimpi_test.o', 'minimpi_test.mod'],
  command: [fc.cmd_array(), '-O1', '-fPIC', '-fno-omit-frame-pointer', '-J', '@OUTDIR@', '-c', '@INPUT@', '-o', '@OUTPUT0@'],
  install: true,
  install_dir: [false, get_option('includedir')],
)
install_data('minimpi_test.f90', install_dir: module_sources)
install_headers('test_drive.f90', subdir: 'minimpi')
testing_sources = [test_module[0], files('cases.cpp', 'checks.cpp')]
