public_includes = include_directories('.')

install_headers('mpi.h')
subdir('minimpi')
