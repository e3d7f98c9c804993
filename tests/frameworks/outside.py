"""Catch2 3 and test-drive, which Debian 12 lacks."""

from xml.etree import ElementTree

from framework import Framework
from peers import extra
from scenario import SOURCE, needs_fortran, run, site, tool

HERE = SOURCE / "tests/frameworks"


def linking(tools, *libraries):
    """Those libraries were built with a newer compiler, and find its own beside them."""
    files = [tools / f"lib/lib{name}.so" for name in libraries]
    return [*files, f"-Wl,-rpath,{tools}/lib", "-Wl,--allow-shlib-undefined"]


class Catch2(Framework):
    def test_cases(self):
        def at(mark):
            return site("frameworks/catch2_cases.cpp", f"// {mark}")

        tools = extra("tools", "lib/libCatch2.so")
        flags = ["-std=c++14", "-Wall", "-Wextra", "-Werror", "-isystem", tools / "include"]
        flags += linking(tools, "Catch2Main", "Catch2")
        tests = self.compiled("mpicxx", HERE / "catch2_cases.cpp", *flags)

        output = self.succeeds(run(tests, "*good*"))
        self.assertEqual(output.count("the plain case ran"), 1)
        self.assertRegex(output, r"test cases: 3 \| 2 passed \| 1 skipped\nassertions: 5 \| 5")
        self.succeeds(run(tests, "bad: sections", "-c", "first"))
        self.assertEqual(
            sorted(self.records(tests, "[good]", launcher=self.launch).values()), [1, 3]
        )

        report = self.folder() / "report.xml"
        self.fails(run(tests, "--reporter", f"junit::out={report}"), None)
        self.assertGreaterEqual(int(ElementTree.parse(report).find("testsuite").get("failures")), 7)
        wanted = {
            "bad: check": ["on rank 1 of 3", "1 != 1", "test_nb_procs := 3", at("the check")],
            "bad: require": ["on rank 2 of 3", at("the requirement")],
            "bad: throw": ["on rank 1 of 2", "out of luck"],
            "bad: crash": ["rank 1", "SIGSEGV", at("the crash")],
            "bad: deadlock": ["deadlock", at("the probe")],
            "bad: sections": ["on rank 1 of 2", "in the section: second"],
            "bad: race": ["2 == 1", "it fails when"],
        }
        self.assert_failures(report, wanted)
        self.assertNotIn("deadlock", self.failures_in(report)["bad: require"])

    def launch(self, *arguments, **options):
        return run(tool("mpiexec"), *arguments, **options)


@needs_fortran
class Drive(Framework):
    def test_a_rank_that_returns_early_leaves_nobody_waiting(self):
        tools = extra("tools", "lib/libtest-drive.so")
        (module,) = tools.glob("include/test-drive/*/testdrive.mod")
        flags = [f"-I{module.parent}", *linking(tools, "test-drive")]
        result = run(self.compiled("mpifort", HERE / "driven.f90", *flags))
        self.assertEqual(self.succeeds(result), "3 failed\n")
        for mark, words in {
            "the return": "on rank 2 of 3: not the last",
            "the body": "on rank 1 of 2: not the first",
            "the check": "on rank 1",
        }.items():
            self.assertIn(f"{site('frameworks/driven.f90', f'! {mark}')}: {words}", result.stderr)
        self.assertNotIn("deadlock", result.stderr)
        self.assertEqual(result.stderr.count("Starting returns"), 1)
