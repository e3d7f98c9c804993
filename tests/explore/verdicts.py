"""What --explore all says: planted races, counts of runs, limits and replays."""

import json
import re
import shlex

from background import Terminal
from scenario import MPIEXEC, Scenario, mpiexec, needs_fortran, program, run, site, unsanitized

PLANTED = program("planted")
# Each mode, and what its explanation must say.
RACES = {
    "late_sender": r"rank 2  MPI_Recv\(source=MPI_ANY_SOURCE\)  \S+ < \S+  takes rank 1's message "
    rf"\({site('explore/planted.c', 'the late send */')}\), not rank 0's \(planted.c:\d+\)"
    r"\nto replay",
    "probe": "MPI_Probe.* finds rank 2's message .*, not rank 1's",
    "any": "MPI_Waitany.* completes request 1, of MPI_Irecv .*, not request 0",
    "some": "MPI_Waitsome.* (leaves out|completes) request 1",
    "polls": r"(  rank 0  MPI_Iprobe.* finds nothing.*\n){6}to replay",
    "buffering": r"rank 0  MPI_Send.* is not buffered\n  rank 1  MPI_Send.* is not buffered",
    "synchronising": r"when:\n  rank 1  MPI_Bcast.* waits for all ranks\nto replay",
    "locks": "MPI_Win_lock.* comes ",
    "atomics": "MPI_Fetch_and_op.* comes after rank",
    "shared_pointer": "MPI_File_write_shared.* comes after rank",
    "late_broadcast": r"when:\n  rank 1  MPI_Ibcast.* moves its data only when it is completed",
    "late_receive": r"when:\n  rank 1  MPI_Irecv.* moves its data only when it is completed"
    r"\nto replay",
    "late_put": "MPI_Put.* moves its data only when",
    "late_get": "MPI_Get.* moves its data only when",
    "late_accumulate": "MPI_Accumulate.* moves its data only when",
    "late_fetch": "MPI_Fetch_and_op.* moves its data only when",
    "late_request_get": "MPI_Rget.* moves its data only when",
    "late_persistent": r"when:\n  rank 1  MPI_Start.* moves its data only when",
    "late_partition": r"when:\n  rank 1  MPI_Start.* moves its data only when",
    "reused_put": "MPI_Put.* moves its data only when",
    "reused_send": r"changed the buffer of MPI_Isend[\s\S]*when:\n  rank 1  MPI_Isend",
    "reused_operand": r"changed the buffer of MPI_Iallreduce[\s\S]*when:\n  rank 1  MPI_Iallred",
    "reused_result": r"changed the buffer of MPI_Ibcast[\s\S]*when:\n  rank 1  MPI_Ibcast",
    "rival_puts": r"when:\n  rank \d  MPI_Put.* comes .*\nto replay",
    "own_puts": r"when:\n  rank 1  MPI_Put.* moves its data only when",
    "lost_update": r"when:\n  rank \d  MPI_(Get|Put).* comes .*\nto replay",
    "locked_atomics": r"when:\n(  rank \d  MPI_Fetch_and_op.* comes .*\n)+to replay",
    "early_atomic": r"when:\n(  rank \d  MPI_Fetch_and_op.* comes .*\n)+to replay",
    "cancel": "MPI_Irecv.* moves its data before it is completed",
}


class Verdicts(Scenario):
    def explore(self, ranks, *words, how="all"):
        return mpiexec("-n", ranks, "--explore", how, *words, cwd=self.folder())

    def counts(self, ranks, *words):
        result = self.explore(ranks, *words)
        self.assertEqual(self.succeeds(result), "")
        said = re.match(r"mpiexec: all outcomes pass: (\d+), in (\d+) runs", result.stderr)
        return int(said[1]), int(said[2])

    def test_each_race_is_found_explained_and_replayed(self):
        for mode, explanation in RACES.items():
            with self.subTest(mode):
                result = self.explore(3, PLANTED, mode)
                self.fails(result, 1, "an outcome fails", "it fails when:")
                self.assertRegex(result.stderr, explanation)
                replay = shlex.split(result.stderr.splitlines()[-1])
                self.fails(run(*replay, cwd=self.folder()), None, result.stderr.splitlines()[0])

    def test_each_mended_twin_is_verified(self):
        for mode in RACES:
            with self.subTest(mode):
                self.counts(3, PLANTED, mode, "mended")

    @unsanitized
    def test_seeds_find_and_explain_them_too(self):
        for mode in list(RACES)[:15] + ["reused_send", "rival_puts", "cancel"]:
            with self.subTest(mode):
                result = self.explore(3, PLANTED, mode, how=300)
                self.fails(result, None, "it fails when:\n  rank ", "--seed")

    @unsanitized
    def test_runs_that_differ_in_nothing_are_skipped(self):
        self.assertEqual(self.counts(8, PLANTED, "halo"), (1, 4))
        self.assertEqual(self.counts(6, PLANTED, "senders"), (120, 121))
        self.assertEqual(self.counts(8, PLANTED, "groups"), (36, 37))
        self.assertEqual(self.counts(4, PLANTED, "columns"), (1, 4))
        self.assertEqual(self.counts(3, PLANTED, "cancel", "mended")[0], 2)

    def test_each_run_is_like_a_fresh_start(self):
        text = self.folder() / "input"
        text.write_text("input\n")
        with text.open() as file:
            for source in {"input": "input\n"}, {"stdin": file}:
                result = mpiexec("-n", 4, "--explore", "all", PLANTED, "fresh_start", **source)
                self.fails(result, 0, "all outcomes pass: 6,")

    def test_the_verdict_names_what_was_not_varied(self):
        self.assertNotIn("bound", self.explore(3, PLANTED, "senders").stderr)
        self.fails(self.explore(3, PLANTED, "late_receive", "mended"), 0, "every run but one")
        result = self.explore(3, PLANTED, "early_atomic", "mended")
        self.fails(result, 0, "pass: 6,", "all late or all early", "loads and stores in a window")

    def test_a_report_has_the_explanation(self):
        report = self.folder() / "report.sarif"
        for how in "all", 300:
            self.explore(3, "--report", report, PLANTED, "probe", how=how)
            (result,) = json.loads(report.read_text())["runs"][0]["results"]
            self.assertRegex(result["message"]["text"], r"fails when:\n.*MPI_Probe.*\nto replay")

    def test_a_trace_has_it_too(self):
        trace = self.folder() / "run.json"
        for mode in "probe", "buffering":
            self.explore(3, "--trace", trace, PLANTED, mode)
            self.assertIn("it fails when:", trace.read_text())

    @unsanitized
    def test_a_handle_that_comes_again_inherits_no_buffer(self):
        self.assertEqual(self.counts(1, PLANTED, "same_handle")[0], 1)

    @unsanitized
    def test_many_waiting_messages(self):
        self.assertEqual(self.counts(2, PLANTED, "flood")[0], 1)

    def test_the_bound_on_polls_is_stated(self):
        result = self.explore(3, "--explore-polls", 5, PLANTED, "polls")
        self.fails(result, 0, "all outcomes pass: 6,", "more than 5 times in a row")

    def test_limits(self):
        self.fails(
            self.explore(6, "--explore-limit", 10, PLANTED, "senders"), 3, "incomplete: 10 outcomes"
        )
        self.fails(
            self.explore(12, "--explore-limit", "0.3s", PLANTED, "senders"), 3, "by --explore-limit"
        )
        result = self.explore(8, "--explore-limit", 10, PLANTED, "atomics", "mended")
        self.assertRegex(result.stderr, r"at (less than 1%|about \d%|an unknown part) of all")
        self.fails(self.explore(2, "--explore-limit", "soon", PLANTED), 2, "such as 30s")
        self.fails(self.explore(65, PLANTED), 2, "limit of --explore all is 64")

    def test_a_replay_says_when_it_does_not_fit(self):
        result = mpiexec("-n", 3, "--replay", "0.99:1", PLANTED, "senders")
        self.fails(result, 0, "never came up")
        self.assertEqual(mpiexec("-n", 3, "--replay", "0.1:2", PLANTED, "senders").stderr, "")

    def test_the_limit_ends_a_first_run_that_is_endless(self):
        for how in "all", 5:
            result = mpiexec("--explore", how, "--explore-limit", "0.2s", "sleep", 1000)
            self.fails(result, 3, "incomplete")

    def test_progress_and_ctrl_c(self):
        terminal = Terminal(self)
        terminal.start(MPIEXEC, "--explore", "all", "-n", 12, PLANTED, "senders")
        terminal.expect(r"\d+ outcomes so far, .* to go")
        terminal.type("\x03")
        terminal.expect(r"incomplete: \d+ outcomes passed, but stopped by a signal")
        self.assertEqual(terminal.exit_code(), 3)

    def test_a_program_that_does_not_repeat_itself_is_not_verified(self):
        self.fails(self.explore(1, PLANTED, "changeable"), 3, "not repeat itself", "other calls")
        self.fails(self.explore(1, PLANTED, "changeable", "data"), 3, "sent other data")

    @unsanitized
    def test_nor_is_one_with_threads(self):
        self.fails(self.explore(2, program("racing"), "threads"), 3, "incomplete", "threads")

    def test_the_checker_hides_no_race_and_loses_no_warning(self):
        for how in "all", 300:
            self.fails(
                self.explore(3, "--check", PLANTED, "late_sender", how=how), None, "takes rank 1's"
            )
        for mode in RACES:
            with self.subTest(mode):
                self.fails(self.explore(3, "--check", PLANTED, mode), 1, "an outcome fails")
        self.counts(3, "--check", PLANTED, "late_fetch", "mended")
        for how in "all", 3:
            result = self.explore(3, "--check", PLANTED, "leaks", how=how)
            self.assertEqual((result.returncode, result.stderr.count("[leak]")), (0, 1))

    def test_a_replay_can_be_traced(self):
        replay = shlex.split(self.explore(3, PLANTED, "probe").stderr.splitlines()[-1])
        trace = self.folder() / "trace.json"
        self.fails(run(replay[0], "--trace", trace, *replay[1:]), 7)
        self.assertIn(
            "MPI_Probe", [event["name"] for event in json.loads(trace.read_text())["traceEvents"]]
        )
        self.fails(mpiexec("--replay", "1.x", PLANTED), 2, "cannot read '1.x'")

    @needs_fortran
    def test_fortran(self):
        self.assertEqual(self.counts(4, program("racing_fortran"))[0], 1)

    def test_each_case_of_a_unit_test_has_its_own_search(self):
        for cases, chosen in ("doctest_cases", "-tc=race"), ("gtest_cases", "--gtest_filter=Race*"):
            for how, replay in ("all", "--replay"), (50, "--seed"):
                if program(cases).exists():
                    result = self.explore(1, program(cases), chosen, how=how)
                    self.fails(result, 1)
                    self.assertRegex(
                        result.stdout + result.stderr, rf"it fails when:[\s\S]*{replay}"
                    )
