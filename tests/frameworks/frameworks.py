"""What users of minimpi/doctest.hpp and minimpi/gtest.hpp see."""

import shlex
import unittest
from xml.etree import ElementTree

from scenario import IS_SANITIZED, Scenario, mpiexec, program, run, site

DOCTEST = program("doctest_cases")
GTEST = program("gtest_cases")


class Framework(Scenario):
    def failures_in(self, report):
        """{case: all that it says}, from a JUnit file."""
        found = {}
        for case in ElementTree.parse(report).iter("testcase"):
            said = "".join(case.itertext()) if case.find("failure") is not None else ""
            found[case.get("name")] = found.get(case.get("name"), "") + said
        return {name: said for name, said in found.items() if said}

    def assert_failures(self, report, wanted):
        found = self.failures_in(report)
        self.assertEqual(sorted(found), sorted(wanted))
        for name, phrases in wanted.items():
            for phrase in phrases:
                self.assertIn(phrase, found[name])

    def explores(self, *command):
        found = mpiexec("--explore", 50, *command)
        self.fails(found, 1, "--seed")
        for _ in range(3):
            replayed = run(*shlex.split(found.stderr.splitlines()[-1]))
            self.assertEqual(replayed.returncode, 1)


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
