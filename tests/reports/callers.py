"""Reports, profiles and traces reach past wrappers, to the user's own lines."""

import json
import re
import sys
from collections import Counter

from marks import WRAPPED, at, lines_of, within
from scenario import BUILD, SOURCE, Scenario, mpiexec, needs_fortran, program, site, unsanitized


class Traced(Scenario):
    def calls(self, *job):
        trace = self.folder() / "trace.json"
        mpiexec("--trace", trace, *job)
        events = json.loads(trace.read_text())["traceEvents"]
        return [
            {"name": e["name"], **e["args"]} for e in events if e["ph"] == "X" and e["pid"] == 1
        ]


class InC(Traced):
    def test_ranks_with_one_stack_share_it(self):
        result = mpiexec("-n", 3, WRAPPED, "ring")
        receive = "MPI_Recv(count=1, MPI_INT, source={}, tag=0, MPI_COMM_WORLD) "
        self.assertEqual(
            lines_of(result.stderr)[1:7],
            [f"rank {n} {receive.format((n + 1) % 3)}{within('the receive')}" for n in range(3)]
            + [
                "ranks 0-2 in receive_from",
                f"called from ring {at('round the ring')}",
                f"called from main {at('the mode')}",
            ],
        )

    @unsanitized
    def test_many_ranks_stay_readable(self):
        result = mpiexec("-n", 128, WRAPPED, "ring")
        self.fails(result, 1, "source=rank+1", at("round the ring"))
        self.assertEqual(len(lines_of(result.stderr)), 6)

    def test_a_fatal_error(self):
        self.fails(
            mpiexec(WRAPPED, "bad_rank"), 6, f"called from bad_rank  {at('beyond the last')}"
        )

    def test_a_time_out_shows_the_stack_of_a_rank_that_computes(self):
        result = mpiexec("-n", 2, "--timeout", 2, WRAPPED, "computes")
        self.fails(result, 124, at("for ever"), at("one computes"), at("round the ring"))

    def test_each_caller_of_a_wrapper_gets_its_own_finding(self):
        result = mpiexec("-n", 2, "--check", WRAPPED, "types")
        self.fails(result, 1, at("the first floats"), at("the second floats"), "2 errors")
        self.assertEqual(result.stderr.count("[type-mismatch]"), 2)

    def test_an_unnamed_communicator_is_described_by_its_line(self):
        made = f"an unnamed communicator from {within('the copy')} < {at('on a copy')})"
        self.fails(mpiexec("-n", 2, WRAPPED, "unnamed"), 1, made)
        self.assertIn(made[:-1], self.calls("-n", 2, WRAPPED, "unnamed")[-1]["arguments"])

    def test_constants_have_their_names(self):
        self.fails(mpiexec("-n", 2, WRAPPED, "locks"), 1, "lock_type=MPI_LOCK_EXCLUSIVE, ")
        self.fails(mpiexec(WRAPPED, "modes"), None, "amode=MPI_MODE_CREATE|MPI_MODE_RDONLY")

    def test_a_profile_tells_the_callers_of_a_wrapper_apart(self):
        report = mpiexec("-n", 2, "--profile", WRAPPED, "sums").stderr
        self.assertRegex(report, rf"MPI_Allreduce +{within('the sum')} < {at('of energy')} +10 ")
        rows = re.findall(rf"{within('the sum')} < {at('of mass')} < wrapped.c:(\d+) +10 ", report)
        self.assertEqual(len(set(rows)), 2, report)

    def test_remembered_stacks_are_not_mistaken_for_each_other(self):
        sums = [call for call in self.calls(WRAPPED, "depths") if call["name"] == "MPI_Allreduce"]
        depths = [call["callers"].count(at("one deeper")) for call in sums]
        self.assertEqual(depths, [step % 3 for step in range(600)])
        self.assertEqual({call["source"] for call in sums}, {within("the sum")})

    def test_reductions_in_opposite_orders(self):
        for mode in "swapped_callers", "swapped_lines":
            with self.subTest(mode):
                result = mpiexec("-n", 3, "--check", WRAPPED, mode)
                self.fails(result, 0, "warning: ", "opposite order", "[collective-order]")
        result = mpiexec("-n", 2, "--check", "--explore", 6, WRAPPED, "swapped_lines")
        self.assertEqual((result.returncode, result.stderr.count("[collective-order]")), (0, 1))

    @unsanitized
    def test_blocks_of_the_heap_go_by_the_lines_that_allocated_them(self):
        self.fails(mpiexec("-n", 2, "--check", WRAPPED, "swapped_blocks"), 0, "opposite order")
        result = mpiexec("-n", 2, "--check", WRAPPED, "like_blocks")
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_ranks_may_use_lines_of_their_own(self):
        for mode in "own_lines", "taking_turns", "duplicated":
            result = mpiexec("-n", 3, "--check", WRAPPED, mode)
            self.assertEqual((result.returncode, result.stderr), (0, ""))


class InCpp(Scenario):
    def test_inlined_reductions_in_opposite_orders(self):
        result = mpiexec("-n", 2, "--check", program("inlined"), "sums")
        self.fails(result, 0, "[collective-order]", "solver::energy()", "solver::mass()")

    def test_inlined_frames_count(self):
        receive, exchange, step = (
            site("reports/inlined.cpp", f"// the {mark}")
            for mark in ("receive", "exchange", "step")
        )
        lines = lines_of(mpiexec(program("inlined")).stderr)
        self.assertTrue(lines[1].endswith(receive), lines)
        self.assertEqual(
            lines[2:5],
            [
                "in solver::receive(int)",
                f"called from solver::Grid::exchange() const {exchange}",
                f"called from main {step}",
            ],
        )


@needs_fortran
class InFortran(Traced):
    STUCK = "-n", 2, program("wrapped_fortran"), "stuck"

    def test_a_deadlock_has_the_programs_names_lines_and_arguments(self):
        def line(mark):
            return site("reports/wrapped.f90", f"! the {mark}")

        self.assertEqual(
            lines_of(mpiexec(*self.STUCK).stderr)[1:7],
            [
                f"rank 0 MPI_Wait() {line('wait')}",
                "for MPI_Irecv(count=5, MPI_INTEGER, source=1, tag=0, MPI_COMM_WORLD) "
                + line("receive"),
                "in mp::receive",
                f"called from step {line('section')}",
                f"called from plasma {line('step')}",
                f"rank 1 MPI_Finalize() {line('end')}",
            ],
        )

    def test_a_trace_has_only_the_calls_that_the_program_made(self):
        calls = self.calls(*self.STUCK)
        names = [call["name"] for call in calls]
        self.assertEqual(names, ["MPI_Init", "MPI_Comm_rank", "MPI_Irecv", "MPI_Wait"])
        self.assertIn("count=5, MPI_INTEGER, ", calls[2]["arguments"])

    def test_reductions_in_opposite_orders(self):
        result = mpiexec("-n", 2, "--check", program("wrapped_fortran"), "swapped")
        self.fails(result, 0, "[collective-order]", "in mp::total")


@unsanitized
class InPython(Traced):
    JOB = (
        "-n",
        2,
        sys.executable,
        SOURCE / "tests/reports/script.py",
        BUILD / "runtime/libmpi_abi.so",
    )

    @staticmethod
    def line(mark):
        return site("reports/script.py", f"# the {mark}")

    def test_a_deadlock_has_pythons_lines(self):
        lines = lines_of(mpiexec(*self.JOB, "ends").stderr)
        self.assertTrue(lines[1].endswith(self.line("receive")), lines)
        self.assertEqual(lines[2:4], ["in receive", f"called from <module> {self.line('caller')}"])

    def test_a_rank_that_raised_is_the_cause(self):
        cause = f"rank 1 raised KeyError: 'missing' ({self.line('mistake')}), and the others wait"
        self.fails(mpiexec(*self.JOB, "raises"), 1, "mpiexec: deadlock", cause)

    def test_a_report_is_placed_at_a_line_and_not_at_pythons_exit(self):
        report = self.folder() / "report.sarif"
        mpiexec("--report", report, *self.JOB, "first_raises")
        (result,) = json.loads(report.read_text())["runs"][0]["results"]
        line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
        self.assertEqual(f"script.py:{line}", self.line("receive"))

    def test_a_crash_has_pythons_lines(self):
        for how, code in ("abort", 134), ("crash", 139):
            result = mpiexec(*self.JOB[2:], "crashes", how)
            self.fails(result, code, f" at {self.line(how)}\n", self.line("way to it"))
            self.assertNotIn("PyEval", result.stderr)

    def test_a_later_program_does_not_inherit_a_scripts_crash(self):
        steps = '"$@" crashes abort finalized; exec "$0" crash'
        result = mpiexec("-n", 1, "sh", "-c", steps, WRAPPED, *self.JOB[2:])
        self.fails(result, 139, at("the crash"))

    def test_a_time_out_finds_a_script_outside_mpi(self):
        self.fails(mpiexec("--timeout", 4, *self.JOB, "sleeps"), 124, self.line("sleep"))

    def test_a_trace_has_pythons_lines(self):
        chains = Counter(call.get("callers") for call in self.calls(*self.JOB, "barriers"))
        for mark in "first", "second":
            self.assertEqual(chains[f"{self.line('barrier')} < {self.line(mark)}"], 1, chains)
