# cmake -B build && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(unit_tests CXX Fortran)
find_package(MPI REQUIRED)
find_package(doctest REQUIRED)
find_package(GTest REQUIRED)
include(doctest)
include(GoogleTest)
enable_testing()

add_executable(with_doctest with_doctest.cpp)
target_link_libraries(with_doctest MPI::MPI_CXX doctest::doctest)
doctest_discover_tests(with_doctest)

add_executable(with_gtest with_gtest.cpp)
target_link_libraries(with_gtest MPI::MPI_CXX GTest::gtest_main)
gtest_discover_tests(with_gtest)

add_executable(in_fortran in_fortran.f90)
target_link_libraries(in_fortran MPI::MPI_Fortran)
add_test(NAME in_fortran COMMAND in_fortran)
