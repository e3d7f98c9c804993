"""What users of doctest, GoogleTest and pytest see."""

import unittest

from framework import Framework
from scenario import IS_SANITIZED, MPIEXEC, mpiexec, program, run, site

DOCTEST = program("doctest_cases")
GTEST = program("gtest_cases")


class Doctest(Framework):
    def test_one_summary_counts_each_case_once(self):
        output = self.succeeds(run(DOCTEST, "-tc=good*"))
        self.assertEqual(output.count("test cases:"), 1)
        self.assertRegex(output, r"test cases: +5 \| +5 passed \| 0 failed")
        self.assertRegex(output, r"assertions: +22 \| +22 passed")

    def test_each_failure_stays_in_its_case(self):
        def at(mark):
            return site("frameworks/doctest_cases.cpp", f"// {mark}")

        report = self.folder() / "report.xml"
        self.fails(run(DOCTEST, "-tc=good*,bad*", "-r=junit", f"-o={report}"), 1)
        crash = [] if IS_SANITIZED else ["SIGSEGV", at("the crash")]
        wanted = {
            "bad: check": ["on rank 1 of 3", "1 != 1", "test_nb_procs := 3", at("the check")],
            "bad: require": ["on rank 2 of 3", at("the requirement")],
            "bad: crash": ["rank 1", *crash],
            "bad: abort": ["rank 2 called MPI_Abort", at("the abort")],
            "bad: deadlock": ["deadlock", at("the receive")],
            "bad: throw": ["on rank 1 of 2", "out of luck"],
            "bad: no error": ["expected MPI_ERR_RANK"],
            "bad: other error": ["expected MPI_ERR_TAG", "MPI_ERR_RANK"],
            "bad: no deadlock": ["expected a deadlock"],
            "bad: no such rank": ["there is no rank 2"],
            "bad: endless": ["timed out"],
            "bad: subcases/second/inner": ["on rank 1 of 2", at("the subcase")],
        }
        self.assert_failures(report, wanted)

    def test_the_console_shows_a_failure_once(self):
        result = run(DOCTEST, "-tc=bad: check,bad: require,good: plain")
        self.assertEqual((result.returncode, result.stderr), (1, ""))
        self.assertEqual(result.stdout.count("ERROR:"), 2, result.stdout)
        self.assertRegex(result.stdout, r"test cases: +3 \| +1 passed \| +2 failed")

    def test_listing(self):
        self.assertEqual(self.succeeds(run(DOCTEST, "-ltc")).count("good: "), 5)

    def test_subcase_filters(self):
        self.succeeds(run(DOCTEST, "-tc=bad: subcases", "-sc=first"))
        self.succeeds(run(DOCTEST, "-tc=bad: subcases", "--subcase-exclude=inner"))
        self.fails(run(DOCTEST, "-tc=bad: subcases", "-sc=second,inner"), 1)

    def test_a_script_that_still_uses_a_launcher(self):
        output = self.succeeds(mpiexec("-n", 3, DOCTEST, "-tc=good*"))
        self.assertEqual(output.count("test cases:"), 1)

    def test_check_reaches_the_cases(self):
        self.succeeds(run(DOCTEST, "-tc=mismatch"))
        result = mpiexec("--check", DOCTEST, "-tc=mismatch")
        self.fails(result, 1)
        self.assertIn("MPI_FLOAT", result.stdout)

    @unittest.skipUnless(IS_SANITIZED, "needs LeakSanitizer")
    def test_a_leak_fails_its_case(self):
        self.fails(run(DOCTEST, "-tc=leak"), 1, "leaks")

    def test_explore(self):
        self.explores(DOCTEST, "-tc=race")

    def test_a_case_asks_for_tools(self):
        result = run(DOCTEST, "-tc=asks*")
        self.assertRegex(result.stdout, r"test cases: +2 \| +0 passed")
        self.assertIn("MPI_FLOAT", result.stdout)
        self.assertIn("it fails when", result.stdout)

    def test_trace_and_profile(self):
        self.assertEqual(self.records(DOCTEST, "-tc=traced"), {"1-traced-n1": 1, "2-traced-n2": 2})


@unittest.skipUnless(GTEST.exists(), "needs GoogleTest")
class GoogleTest(Framework):
    def test_one_summary(self):
        output = self.succeeds(run(GTEST, "--gtest_filter=Good*"))
        self.assertEqual(output.count("[  PASSED  ]"), 1)
        self.assertIn("[  PASSED  ] 3 tests", output)
        self.assertIn("[  SKIPPED ] 1 test", output)

    def test_each_failure_stays_in_its_test(self):
        def at(mark):
            return site("frameworks/gtest_cases.cpp", f"// {mark}")

        report = self.folder() / "report.xml"
        self.fails(run(GTEST, "--gtest_filter=Good*:Bad*", f"--gtest_output=xml:{report}"), 1)
        wanted = {
            "Expect": ["on rank 1 of 3", at("the expectation")],
            "Assert": ["on rank 2 of 3", at("the assertion")],
            "Crash": ["rank 1", *([] if IS_SANITIZED else [at("the crash")])],
            "Deadlock": ["deadlock", at("the probe")],
        }
        self.assert_failures(report, wanted)

    def test_explore(self):
        self.explores(GTEST, "--gtest_filter=Race*")


class Pytest(Framework):
    """The plug-in for MPI starts a launcher of its own for each test, as this script does."""

    def plugin(self, *command):
        script = 'PYTEST_CURRENT_TEST="a.py::test_b[x] (call)" "$0" -n 1 "$@" : -n 1 "$@"'
        return ["sh", "-c", script, MPIEXEC, *command]

    def test_the_tools_reach_its_jobs(self):
        self.assertEqual(self.records(*self.plugin(program("summing"))), {"1-test_b_x_-n2": 2})
        self.succeeds(mpiexec(*self.plugin(program("summing"), "wrongly")))
        self.fails(mpiexec("--check", *self.plugin(program("summing"), "wrongly")), 1, "MPI_MAX")

    def test_flags_from_the_environment(self):
        command = self.plugin(program("summing"), "wrongly")
        self.fails(run(*command, env={"MINIMPI_FLAGS": " --check  --seed 3 "}), 1, "MPI_MAX")
        self.fails(run(*command, env={"MINIMPI_FLAGS": "check"}), 2, "MINIMPI_FLAGS")
