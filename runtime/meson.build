runtime_includes = [public_includes, include_directories('.')]
