"""The tests of MPI's semantics also hold on the paths that tools and tight places choose."""

from scenario import Scenario, mpiexec, program


class OtherPaths(Scenario):
    def test_without_cross_memory_attach(self):
        for name in "messages", "collectives", "one_sided":
            with self.subTest(name):
                self.succeeds(mpiexec("-n", 3, program(name), env={"MINIMPI_NO_ATTACH": "1"}))

    def test_correct_programs_draw_no_finding(self):
        for name in "collectives", "one_sided", "local_objects":
            with self.subTest(name):
                result = mpiexec("--check=strict", "-n", 3, program(name))
                self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_under_a_seed(self):
        for seed, name in enumerate(["collectives", "one_sided"]):
            with self.subTest(name):
                self.succeeds(mpiexec("--seed", seed, "-n", 3, program(name)))
