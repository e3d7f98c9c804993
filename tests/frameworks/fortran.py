"""What users of the Fortran module minimpi_test see."""

from xml.etree import ElementTree

from framework import Framework
from scenario import IS_SANITIZED, mpiexec, needs_fortran, program, run, site

CASES = program("fortran_cases")


def at(mark):
    return site("frameworks/fortran_cases.f90", f"! {mark}")


@needs_fortran
class Cases(Framework):
    def test_the_output_comes_once_and_in_order(self):
        lines = ["before the cases", "summed 1", "summed 3", "passed  sums", "1 passed, 0 failed"]
        self.assertEqual(self.succeeds(run(CASES, "sums")).splitlines(), lines)
        self.assertEqual(self.succeeds(mpiexec("-n", 3, CASES, "sums")).count("1 passed"), 1)

    def test_each_failure_stays_in_its_case(self):
        report = self.folder() / "report.xml"
        result = run(CASES, "--junit", report)
        self.fails(result, 1)
        self.assertIn("7 passed, 8 failed", result.stdout)
        suite = ElementTree.parse(report).find("testsuite")
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("15", "8"))
        values = [
            f'{at("the array")}: on rank 1 of 2: <heat & "more">: got 1.5, expected 1 at (2, 2)',
            "1 of 6 elements differ",
            "on all 2 ranks: got 9223372036854775807, expected 9223372036854775806",
            "nan, expected",
            "got 1, expected inf",
            "the shape is [2, 3], expected [2]",
            "got 'a', expected 'b'",
            "cannot compare these types",
            "got (1, 2), expected (1, 3)",
            "a tolerance must be one number",
            f"{at('the condition')}: on rank 1 of 2: first: got .false.",
        ]
        wanted = {
            "bad: values": values,
            "bad: crash": ["rank 1", *([] if IS_SANITIZED else [at("the crash")])],
            "bad: stop": ["rank 1", "code 3"],
            "bad: twice": [at("the barrier")],
            "bad: checked": ["MPI_REAL"],
            "bad: seeds": ["got 2, expected 1", "--seed"],
            "bad: search": ["got 2, expected 1", "it fails when"],
            "bad: endless": ["timed out"],
        }
        self.assert_failures(report, wanted)

    def test_the_command_line(self):
        self.assertEqual(self.succeeds(run(CASES, "--list")).count("bad: "), 9)
        self.fails(run(CASES, "sum"), 2, "no case 'sum'")
        self.fails(run(CASES, "--junit"), 2, "--junit FILE")
        self.fails(run(CASES, "--junit=/no/such/folder"), 2, "/no/such/folder")

    def test_mistakes_that_would_hide_a_failure(self):
        self.fails(run(CASES, "sums", env={"MISTAKE": "outside"}), 2, "outside a case")
        self.fails(run(CASES, "sums", env={"MISTAKE": "unended"}), 2, "finish_tests")

    def test_the_tools_reach_the_cases(self):
        self.fails(mpiexec("--check", CASES, "mismatch"), 1)
        self.assertEqual(self.records(CASES, "sums"), {"1-sums-n1": 1, "2-sums-n3": 3})
