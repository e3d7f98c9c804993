"""--seed and --explore."""

import re
import shlex
import subprocess

from background import Background, Terminal, wait_until
from scenario import MPIEXEC, Scenario, mpiexec, needs_fortran, program, run, unsanitized

RACING = program("racing")
MODES = "wildcard", "probe", "waitany", "polls", "tickets", "stream", "spawn"


def execution(seed, *command):
    """The exit code, and all that was written to either stream."""
    result = mpiexec("--seed", seed, *command, stderr=subprocess.STDOUT)
    return result.returncode, result.stdout


class Seeds(Scenario):
    def executions(self, *command):
        """Of a few seeds, each of which must repeat itself."""
        found = set()
        for seed in range(5):
            first = execution(seed, *command)
            for _ in range(2):
                self.assertEqual(execution(seed, *command), first)
            found.add(first)
        return found

    def test_each_kind_of_race_ends_well(self):
        for seed, mode in enumerate(MODES):
            self.succeeds(mpiexec("--seed", seed, "-n", 2, RACING, mode))

    @unsanitized
    def test_one_seed_gives_one_execution(self):
        for mode in MODES:
            with self.subTest(mode):
                found = self.executions("-n", 4, RACING, mode)
                self.assertEqual({code for code, _ in found}, {0}, found)
                self.assertGreater(len(found), 3)

    @unsanitized
    def test_failures_repeat_too(self):
        self.assertGreater(len({code for code, _ in self.executions("-n", 4, RACING, "abort")}), 1)
        self.assertEqual({code for code, _ in self.executions("-n", 4, RACING, "fail")}, {10})

    @unsanitized
    @needs_fortran
    def test_fortran_output_keeps_its_place(self):
        found = self.executions("-n", 4, program("racing_fortran"))
        self.assertGreater(len(found), 3)
        for code, output in found:
            self.assertEqual((code, output.split()[::3]), (0, ["before"] * 4 + ["after"] * 4))

    @unsanitized
    def test_seeds_spread_over_the_orders(self):
        for mode in "wildcard", "probe", "waitany":
            with self.subTest(mode):
                outputs = (execution(seed, "-n", 5, RACING, mode)[1] for seed in range(1, 201))
                orders = {re.search("order:.*", output)[0] for output in outputs}
                self.assertGreaterEqual(len(orders), 22)

    def test_a_send_may_or_may_not_be_buffered(self):
        outputs = dict(execution(seed, "-n", 2, RACING, "buffered") for seed in range(6))
        self.assertEqual(sorted(outputs), [0, 1])
        self.assertIn("this seed makes MPI_Send wait for its receiver", outputs[1])

    @unsanitized
    def test_threads_get_on(self):
        self.fails(mpiexec("--explore", 20, "-n", 4, RACING, "threads"), 0, "20 seeds passed")


class Explore(Scenario):
    @unsanitized
    def test_executions_are_counted(self):
        for ranks, mode, distinct in (4, "wildcard", 6), (4, "sum", 1), (3, "tickets", None):
            result = mpiexec("--explore", 40, "-n", ranks, RACING, mode)
            self.assertEqual(self.succeeds(result), "")
            said = re.fullmatch(r"mpiexec: 40 seeds passed, with (\d+) .*\n", result.stderr)
            if distinct is None:
                self.assertGreater(int(said[1]), 5)
            else:
                self.assertEqual(int(said[1]), distinct)

    def test_a_finding_ends_the_search(self):
        result = mpiexec("--explore", 9, "--check", program("doctest_cases"), "-tc=mismatch")
        self.fails(result, 1, "seed 1 failed", "--seed 1 --check")

    def test_a_deadlock_comes_with_its_replay(self):
        command = ["-n", 2, "-x", "A=it's so", program("stuck"), "tag"]
        found = mpiexec("--explore", 9, "--seed", 40, *command)
        self.fails(found, 1, "deadlock", "seed 40 failed")
        replay = shlex.split(found.stderr.splitlines()[-1])
        self.assertEqual(replay, [str(word) for word in (MPIEXEC, "--seed", 40, *command)])
        self.fails(run(*replay), 1, "deadlock")

    def test_every_run_gets_the_input(self):
        result = mpiexec("--explore", 3, "-n", 2, program("talk"), "ask", input="4\n")
        self.fails(result, 0, "3 seeds passed")

    def test_every_run_gets_input_that_comes_slowly(self):
        folder = self.folder()
        script = 'read a; touch first; read b; [ "$a $b" = "1 2" ]'
        job = Background(self, MPIEXEC, "--explore", 3, "-wdir", folder, "sh", "-c", script)
        job.type("1\n")
        wait_until((folder / "first").exists)
        job.type("2\n")
        self.assertEqual(job.finish(), 0, job.unread)

    def test_endless_input(self):
        pipeline = ["sh", "-c", 'yes | "$@"', "sh", MPIEXEC, "--explore", 2]
        self.fails(run(*pipeline, "head", "-c", 1000000), 0, "2 seeds passed")
        self.fails(run(*pipeline, "wc", "-c"), 2, "keeps at most")

    def test_progress_in_a_terminal(self):
        terminal = Terminal(self)
        terminal.start(MPIEXEC, "--explore", 1000000, "-n", 2, RACING, "wildcard")
        terminal.expect(r"run \d\d+ of 1000000")
        terminal.type("\x03")
        terminal.expect("interrupted")
        self.assertEqual(terminal.exit_code(), 130)
