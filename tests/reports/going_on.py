"""Reliance on buffering, ignoring findings, and writing them as SARIF."""

import json
from urllib.parse import unquote

from marks import WRAPPED, at, within
from scenario import SOURCE, Scenario, mpiexec, unsanitized


def checked(mode, *flags, ranks=2):
    return mpiexec("-n", ranks, "--check", *flags, WRAPPED, mode)


class Buffering(Scenario):
    def test_a_reliance_is_reported_once_and_the_job_goes_on(self):
        result = checked("careless", ranks=4)
        self.fails(result, 1, "relies on buffering", at("relies"), "found 1 error")
        self.assertEqual(result.stderr.count("[buffering]"), 1)
        self.assertEqual(result.stdout, "went on\n" * 4)

    def test_a_later_reliance_is_found_too(self):
        self.fails(checked("careless_twice"), 1, at("relies"), at("relies again"), "2 errors")

    def test_a_collective_need_not_be_buffered_either(self):
        self.fails(checked("broadcast_first"), 1, "[buffering]", "makes MPI_Bcast wait")

    def test_it_is_blamed_only_if_it_would_cure(self):
        for flags in ["--check"], ["--explore", 6]:
            for mode, call in ("broadcast_for_send", "Recv"), ("barrier_for_send", "Barrier"):
                with self.subTest(mode, flags=flags):
                    result = mpiexec("-n", 2, *flags, WRAPPED, mode)
                    self.fails(result, 1, "deadlock", f"MPI_{call}")
                    self.assertNotIn("buffering", result.stderr)

    def test_a_seed_fails_by_it_unless_told_not_to(self):
        job = "-n", 2, "--explore", 6
        self.fails(mpiexec(*job, WRAPPED, "broadcast_first"), 1, "deadlock", "rely on buffering")
        for rule in "buffering", "buffering:broadcast_first":
            self.succeeds(mpiexec(*job, "--ignore", rule, WRAPPED, "broadcast_first"))

    def test_a_send_that_is_kept_unbuffered_can_be_cancelled(self):
        self.assertEqual(self.succeeds(checked("cancelled")), "cancelled 1\n" * 2)

    def test_one_mistake_gets_one_finding(self):
        for flags in [], ["--check"]:
            result = mpiexec("-n", 8, *flags, WRAPPED, "other_collective")
            self.fails(result, None, "MPI_Barrier", "MPI_Allreduce")
            self.assertLessEqual(result.stderr.count("hint: "), 2, result.stderr)
            self.assertLessEqual(result.stderr.count("error: "), 1, result.stderr)


class Ignoring(Scenario):
    def test_by_function_file_line_or_program(self):
        for pattern in "careless_exchange", "careless_*", "wrappers.c", at("relies"), "wrapped":
            with self.subTest(pattern):
                result = checked("careless", "--ignore", f"buffering:{pattern}")
                self.fails(result, 0, "0 errors and 0 warnings, and ignored 1 buffering")

    def test_other_findings_stay(self):
        result = checked("careless_twice", "--ignore", "buffering:careless_exchange")
        self.fails(result, 1, at("relies again"), "1 error and 0 warnings, and ignored 1 buffering")
        for rule in "leak", "type-mismatch:send", "type-mismatch:reports":
            self.fails(checked("types", "--ignore", rule), 1, "2 errors")

    def test_a_file_as_users_type_it(self):
        file = self.folder() / "ignored"
        rule = f" Type_Mismatch : {at('the first floats')}  # known"
        file.write_bytes(f"\ufeff# ours\r\n\r\n{rule}\r\nleak".encode())
        self.fails(checked("types", "--ignore-file", file), 1, "1 error", "ignored 3 type-mismatch")
        file.write_text("leak\nbufering\n")
        self.fails(checked("types", "--ignore-file", file), 2, "ignored:2: ", "mean 'buffering'")

    def test_bad_rules(self):
        for rule, phrase in (
            ("leaks", "did you mean 'leak'"),
            ("deadlock", "cannot be ignored"),
            ("leak:", "has no pattern"),
        ):
            self.fails(checked("sums", "--ignore", rule), 2, phrase)


class Sarif(Scenario):
    def results(self, *job):
        file = self.folder() / "findings.sarif"
        mpiexec("--report", file, "-n", 2, *job, cwd=SOURCE)
        log = json.loads(file.read_text())
        self.assertEqual(log["version"], "2.1.0")
        (run,) = log["runs"]
        rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
        for result in run["results"]:
            self.assertIn(result["ruleId"], rules)
        return run["results"]

    def line(self, location):
        physical = location["physicalLocation"]
        path = SOURCE / unquote(physical["artifactLocation"]["uri"])
        self.assertTrue(path.is_file(), path)
        return f"{path.name}:{physical['region']['startLine']}"

    def test_a_clean_run_has_an_empty_list(self):
        self.assertEqual(self.results("--check", WRAPPED, "sums"), [])

    def test_a_deadlock_has_its_stack(self):
        (result,) = self.results(WRAPPED, "ring")
        self.assertEqual((result["ruleId"], result["level"]), ("deadlock", "error"))
        self.assertEqual(self.line(result["locations"][0]), within("the receive"))
        (stack,) = result["stacks"]
        self.assertEqual(stack["message"]["text"], "MPI_Recv on ranks 0-1")
        self.assertEqual(
            [self.line(frame["location"]) for frame in stack["frames"]],
            [within("the receive"), at("round the ring"), at("the mode")],
        )

    def test_errors_and_warnings(self):
        for mode, wanted in (
            ("bad_rank", [("mpi-error", "error")]),
            ("types", [("type-mismatch", "error")] * 2),
            ("swapped_lines", [("collective-order", "warning")]),
            ("other_collective", [("collective-mismatch", "error")]),
        ):
            results = self.results("--check", WRAPPED, mode)
            self.assertEqual([(one["ruleId"], one["level"]) for one in results], wanted)

    @unsanitized
    def test_a_crash(self):
        (result,) = self.results(WRAPPED, "crash")
        self.assertEqual(result["ruleId"], "crash")
        self.assertEqual(self.line(result["locations"][0]), at("the crash"))

    def test_a_file_that_cannot_be_written_is_refused_first(self):
        result = checked("careless", "--report", self.folder() / "none/x.sarif")
        self.fails(result, 2, "cannot write the report")
        self.assertEqual(result.stdout, "")
