"""mpifort with a newer gfortran than the one that built its modules."""

from concurrent.futures import ThreadPoolExecutor

from peers import extra
from scenario import EXAMPLES, SOURCE, Scenario, needs_fortran, run, tool


@needs_fortran
class OtherGfortran(Scenario):
    def setUp(self):
        self.cache = self.folder() / "my cache"
        newer = extra("tools", "bin/gfortran") / "bin/gfortran"
        self.variables = {"MINIMPI_FC": str(newer), "XDG_CACHE_HOME": str(self.cache)}

    def built(self, name, *flags):
        folder = self.folder()
        # That compiler links against an older C library of its own, which then does not run.
        flags = [*flags, "-Wl,--allow-shlib-undefined"]
        self.succeeds(run(tool("mpifort"), EXAMPLES / name, *flags, cwd=folder, env=self.variables))
        return folder / "a.out"

    def test_the_modules_are_built_once(self):
        with ThreadPoolExecutor() as pool:
            hello, solver = pool.map(self.built, ["hello.f90", "solver.f90"])
        self.greets(hello)
        self.assertIn("converged", self.succeeds(run(tool("mpiexec"), "-n", 4, solver)))
        (module,) = self.cache.glob("minimpi/*/mpi_f08.mod")
        made_at = module.stat().st_mtime_ns
        shown = self.succeeds(run(tool("mpifort"), "--showme:compile", env=self.variables))
        self.assertIn(str(module.parent), shown)
        self.assertEqual(module.stat().st_mtime_ns, made_at)
        self.succeeds(run(self.built("unit_tests/in_fortran.f90")))
        self.succeeds(run(self.built(SOURCE / "tests/toolchain/expressions.f90")))
        self.greets(self.built("hello.f90", "--check"))
        self.assertTrue((module.parent / "minimpi/checked/mpi.mod").exists())

    def test_our_own_compiler_needs_no_cache(self):
        del self.variables["MINIMPI_FC"]
        self.greets(self.built("hello.f90"))
        self.assertFalse(self.cache.exists())

    def test_a_cache_that_cannot_be_written(self):
        self.cache.write_text("")
        result = run(tool("mpifort"), EXAMPLES / "hello.f90", env=self.variables)
        self.fails(result, 1, "XDG_CACHE_HOME")
