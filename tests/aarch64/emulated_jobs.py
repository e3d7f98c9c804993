"""Whole jobs on AArch64: this machine's launcher starts ranks under emulation."""

import platform
import unittest

from scenario import BUILD, EXAMPLES, SOURCE, Scenario, mpiexec, needs, run, site

HERE = SOURCE / "tests/aarch64"
CROSS_BUILD = BUILD / "tests/aarch64/build"
# QEMU's own way of signing addresses is much quicker than the architecture's.
EMULATOR = ["qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu"]
# The launcher's libraries for stand-ins and for the heap are this machine's code.
EMULATOR += ["-U", "LD_AUDIT", "-U", "LD_PRELOAD"]
QUICK = ["--buildtype=plain", "-Dwerror=true"]
LIBRARIES = {"fortran": "fortran/libmpifort_abi.so.1", "c": "runtime/libmpi_abi.so.1"}


@unittest.skipUnless(platform.machine() == "x86_64", "emulates AArch64 on x86-64")
@needs("aarch64-linux-gnu-g++", "aarch64-linux-gnu-gfortran", "qemu-aarch64")
class EmulatedJobs(Scenario):
    @classmethod
    def setUpClass(cls):
        cross_file = ["--cross-file", HERE / "cross.ini"]
        setup = ["meson", "setup", CROSS_BUILD, SOURCE, *cross_file, *QUICK]
        if not (CROSS_BUILD / "build.ninja").exists():
            cls().succeeds(run(*setup, "-Dtests=disabled"))
        cls().succeeds(run("ninja", "-C", CROSS_BUILD, *LIBRARIES.values(), timeout=800))

    def emulated(self, *sources, flags=()):
        """The command that runs a program in C or in Fortran."""
        folder = self.folder()
        is_c = sources[0].suffix == ".c"
        includes = [SOURCE / "include", SOURCE / "tests"]
        includes += [CROSS_BUILD / "include", CROSS_BUILD / "fortran"]
        flags = [*flags, "-g", "-O1", "-mbranch-protection=standard"]
        flags += [f"-I{each}" for each in includes] + ([] if is_c else ["-J", folder])
        for library in [LIBRARIES["c"]] if is_c else LIBRARIES.values():
            flags += [CROSS_BUILD / library, f"-Wl,-rpath,{(CROSS_BUILD / library).parent}"]
        compiler = "aarch64-linux-gnu-gcc" if is_c else "aarch64-linux-gnu-gfortran"
        self.succeeds(run(compiler, *sources, *flags, "-o", folder / "program"))
        return [*EMULATOR, folder / "program"]

    def test_random_programs(self):
        command = self.emulated(SOURCE / "tests/generated/program.c")
        for seed, flags in enumerate([[], [], ["--check=strict"], ["--seed", 1]]):
            result = mpiexec(*flags, "-n", 2 + seed % 2, *command, seed)
            self.assertEqual(self.succeeds(result) + result.stderr, "", result.args)

    def test_the_forms_of_the_calls(self):
        for folder in "collective", "datatype", "io", "message", "rma":
            with self.subTest(folder):
                command = self.emulated(SOURCE / "tests" / folder / "forms.c")
                self.succeeds(mpiexec("-n", 3, *command))

    def test_fortran(self):
        """Its kinds differ here: there is no real(10), and real(16) is C's long double."""
        tests = SOURCE / "tests"
        for name in "fortran/every_kind.F90", "fortran/sections.f90", "cases/quadruple_sum.f90":
            with self.subTest(name):
                sources = [tests / "fortran/checks.f90", tests / name]
                command = self.emulated(*sources, flags=["-ffree-line-length-none"])
                self.succeeds(mpiexec("-n", 2, *command))

    def test_a_deadlock_report_names_the_lines(self):
        for source in EXAMPLES / "broken/deadlock.c", EXAMPLES / "broken/deadlock.f90":
            lines = [site(source, call) for call in ("MPI_Recv", "MPI_Send", "MPI_Finalize")]
            self.fails(mpiexec("-n", 3, *self.emulated(source)), 1, "deadlock:", *lines)

    def test_a_finding_names_the_lines(self):
        source = EXAMPLES / "broken/mismatch.c"
        lines = [site(source, call) for call in ("MPI_Recv", "MPI_Send")]
        self.fails(mpiexec("--check", "-n", 2, *self.emulated(source)), 1, "MPI_FLOAT", *lines)
