install_headers('buffers.h', 'catch2.hpp', 'check.h', 'doctest.hpp', 'gtest.hpp', 'layer.h', 'legacy.h', 'test_job.hpp', subdir: 'minimpi')
install_headers('testing/rank.hpp', 'testing/result.hpp', 'testing/settings.hpp', subdir: 'minimpi/testing')

prototypes = custom_target(
  output: 'functions.h',
  command: [generator, '--prototypes', '@OUTPUT@'],
  depend_files: table_files,
  install: true,
  install_dir: get_option('includedir') / 'minimpi',
)

checked_calls = custom_target(
  output: 'checked_calls.h',
  command: [check_generator, '@OUTPUT@'],
  depend_files: table_files,
  install: true,
  install_dir: get_option('includedir') / 'minimpi',
)
