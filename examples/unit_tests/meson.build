# meson setup build && meson test -C build
project('unit_tests', 'cpp', 'fortran')
mpi = dependency('mpi', language: 'cpp')

test(
  'with_doctest',
  executable('with_doctest', 'with_doctest.cpp', dependencies: [mpi, dependency('doctest')]),
)

gtest = dependency('gtest', main: true)
test('with_gtest', executable('with_gtest', 'with_gtest.cpp', dependencies: [mpi, gtest]))

mpi_fortran = dependency('mpi', language: 'fortran')
test('in_fortran', executable('in_fortran', 'in_fortran.f90', dependencies: mpi_fortran))
