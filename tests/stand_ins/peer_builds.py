"""Our own tests, built with each peer's wrappers, pass under our launcher."""

import unittest

from peers import for_each_peer
from scenario import EXAMPLES, SOURCE, mpiexec, needs_fortran

TESTS = SOURCE / "tests"
C_PROGRAMS = "message/forms.c collective/forms.c rma/forms.c datatype/forms.c io/forms.c".split()
# The ranks, and the sources and flags. The other Fortran tests need MPI-4 or array sections.
USE_MPI = [(2, "fortran/fixed_form.f"), (2, "cases/default_real8.f90 -fdefault-real-8")]
USE_MPI_F08 = [
    (3, "fortran/callbacks.f90"),
    (2, "fortran/spawning.f90"),
    (3, "fortran/windows.f90"),
    (2, "fortran/with_c.f90 fortran/with_c_side.c"),
    (3, "cases/in_place_everywhere.f90"),
    (3, "cases/logical_operations.f90"),
]


def in_tests(words):
    return [word if word.startswith("-") else TESTS / word for word in words.split()]


class Builds:
    def test_c(self):
        forms = [[], ["-DLARGE_COUNTS"]] if self.peer == "mpich" else [[]]
        for source, flags in ((source, flags) for source in C_PROGRAMS for flags in forms):
            with self.subTest(source=source, flags=flags):
                self.passes("-n", 3, self.built("mpicc", TESTS / source, *flags))

    def test_what_needs_converting(self):
        crossing = self.built("mpicc", TESTS / "stand_ins/crossing.c")
        self.passes("-n", 2, crossing)

    def test_cpp(self):
        """Debian's mpicxx also links the C++ bindings, and its mpi.h makes programs import some."""
        if self.peer.startswith("debian"):
            sources = in_tests("-xc++ stand_ins/member.c")
            self.passes("-n", 3, self.built("mpicxx", *sources))
            return
        parts = "support/doctest support/ranks_main message/matching collective/definitions"
        parts += " rma/windows" + " message/requests message/transfers" * (self.abi == "mpich")
        whole = self.folder() / "whole.cpp"
        whole.write_text("".join(f'#include "{part}.cpp"\n' for part in parts.split()))
        flags = ["-std=c++20", "-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS", "-pthread"]
        self.passes("-n", 3, self.built("mpicxx", whole, *flags))

    @needs_fortran
    def test_fortran_header(self):
        source = TESTS / "stand_ins/header.f90"
        self.passes("-n", 2, self.built("mpifort", source, "-fallow-argument-mismatch"))

    @needs_fortran
    def test_fortran_modules(self):
        if self.peer == "mpich":
            raise unittest.SkipTest("its modules are for a newer gfortran")
        for ranks, words in USE_MPI + USE_MPI_F08 * (self.abi == "openmpi"):
            with self.subTest(words):
                sources = in_tests(f"fortran/checks.f90 {words} -fallow-argument-mismatch")
                self.passes("-n", ranks, self.built("mpifort", *sources))
        stuck = self.built("mpifort", EXAMPLES / "broken/deadlock.f90")
        is_served = self.abi == "openmpi"
        said = "deadlock.f90:10" if is_served else "built for MPICH and needs its module mpi_f08"
        self.fails(mpiexec("-n", 2, stuck), 1, said)


load_tests = for_each_peer(Builds)
