"""Fortran libraries that a C program loads with RTLD_LOCAL."""

from scenario import SOURCE, Scenario, needs_fortran, run, tool

HERE = SOURCE / "tests/fortran"


@needs_fortran
class Plugins(Scenario):
    def test_each_library_has_its_sentinels_recognised(self):
        host = self.compiled("mpicc", HERE / "plugin_host.c")
        plugins = [
            self.compiled("mpifort", HERE / "plugin.F90", "-shared", "-fPIC", "-w", *flags)
            for flags in ([], [], [], ["-DUSE_MPI"], ["-DUSE_MPI"])
        ]
        for order in plugins, plugins[::-1]:
            self.succeeds(run(tool("mpiexec"), "-n", 2, host, *order))
