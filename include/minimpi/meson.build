install_headers('legacy.h', subdir: 'minimpi')
