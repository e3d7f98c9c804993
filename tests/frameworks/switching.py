"""Tests that were written for doctest's own MPI extension, in C++14, keep working."""

from scenario import SOURCE, Scenario, run, tool


class Switching(Scenario):
    def test_with_and_without_a_launcher(self):
        tests = self.compiled("mpicxx", SOURCE / "tests/frameworks/own_main.cpp", "-std=c++14")
        for launcher in [], [tool("mpiexec"), "-n", 3]:
            result = run(*launcher, tests)
            self.fails(result, 1)
            self.assertIn("on rank 2 of 3", result.stdout)
            self.assertEqual(result.stdout.count("test cases: 2 | 1 passed | 1 failed"), 1)
