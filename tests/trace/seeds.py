"""The launcher's part of --seed and --explore."""

import re
import shlex

from background import Terminal
from scenario import MPIEXEC, Scenario, mpiexec, program, run

RACE = [program("traced"), "race"]


class Seeds(Scenario):
    def test_a_seed_fixes_all_output(self):
        outputs = [
            {self.succeeds(mpiexec("-n", 5, "--seed", seed, *RACE)) for _ in range(4)}
            for seed in range(6)
        ]
        self.assertEqual([len(each) for each in outputs], [1] * 6)
        self.assertGreater(len(set.union(*outputs)), 3)

    def test_explore_counts_executions(self):
        for command, least, most in (["-n", 4, *RACE], 6, 30), (["-n", 1, *RACE], 1, 1):
            result = mpiexec("--explore", 30, *command)
            self.assertEqual(self.succeeds(result), "")
            distinct = re.fullmatch(r"mpiexec: 30 seeds passed, with (\d+) .*\n", result.stderr)
            self.assertIn(int(distinct[1]), range(least, most + 1))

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

    def test_progress_in_a_terminal(self):
        terminal = Terminal(self)
        terminal.start(MPIEXEC, "--explore", 1000000, "-n", 2, *RACE)
        terminal.expect("run 3 of 1000000")
        terminal.type("\x03")
        terminal.expect("interrupted")
        self.assertEqual(terminal.exit_code(), 130)
