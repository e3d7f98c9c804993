mpiexec = executable('mpiexec', 'main.cpp', dependencies: segment_dep, install: true)
