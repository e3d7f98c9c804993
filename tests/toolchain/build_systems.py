"""CMake, Meson and pkg-config find an installed copy."""

import os
import shlex
import shutil

from scenario import EXAMPLES, Scenario, installed, needs, needs_fortran, run

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(user C CXX Fortran)
find_package(MPI 5.0 REQUIRED)
foreach(interface F77_HEADER F90_MODULE F08_MODULE)
  if(NOT MPI_Fortran_HAVE_${interface})
    message(FATAL_ERROR "${interface} is missing")
  endif()
endforeach()
set(languages C CXX Fortran)
set(suffixes c cpp f90)
foreach(language suffix IN ZIP_LISTS languages suffixes)
  add_executable(${suffix} hello.${suffix})
  target_link_libraries(${suffix} MPI::MPI_${language})
endforeach()
add_library(mixed OBJECT hello.c hello.f90)
target_compile_options(mixed PRIVATE -Werror)
target_link_libraries(mixed MPI::MPI_C MPI::MPI_Fortran)
file(WRITE ${CMAKE_BINARY_DIR}/launcher ${MPIEXEC_EXECUTABLE})
"""
MESON_PROJECT = """
project('user', 'c', 'cpp', 'fortran')
foreach language, suffix : {'c': 'c', 'cpp': 'cpp', 'fortran': 'f90'}
  executable(suffix, 'hello.' + suffix, dependencies: dependency('mpi', language: language))
endforeach
"""


@needs_fortran
class BuildSystems(Scenario):
    def setUp(self):
        self.project = self.folder()
        for suffix, original in ("c", "c"), ("cpp", "c"), ("f90", "f90"):
            shutil.copy(EXAMPLES / f"hello.{original}", self.project / f"hello.{suffix}")

    def step(self, *command, **variables):
        return self.succeeds(run(*command, cwd=self.project, env=variables))

    def build_and_greet(self):
        self.step("ninja", "-C", "build")
        for suffix in "c", "cpp", "f90":
            self.greets(self.project / "build" / suffix)

    @needs("cmake")
    def test_cmake(self):
        (self.project / "CMakeLists.txt").write_text(CMAKE_PROJECT)
        self.step("cmake", "-B", "build", "-G", "Ninja", f"-DMPI_HOME={installed()}")
        self.assertEqual(
            (self.project / "build/launcher").read_text(), f"{installed()}/bin/mpiexec"
        )
        self.build_and_greet()

    def test_meson(self):
        (self.project / "meson.build").write_text(MESON_PROJECT)
        path = f"{installed()}/bin:{os.environ['PATH']}"
        # Meson asks pkg-config for Open MPI before it asks the wrappers.
        self.step("meson", "setup", "build", PATH=path, PKG_CONFIG_LIBDIR="/nowhere")
        self.build_and_greet()

    def test_pkg_config(self):
        for name, compiler, source in (
            ("minimpi", "cc", "hello.c"),
            ("mpi-cxx", "c++", "hello.cpp"),
            ("mpi-fort", "gfortran", "hello.f90"),
        ):
            with self.subTest(name):
                search = f"{installed()}/lib/pkgconfig"
                flags = self.step("pkg-config", "--cflags", "--libs", name, PKG_CONFIG_PATH=search)
                self.step(compiler, source, *shlex.split(flags))
                self.greets(self.project / "a.out")
