"""--explore all finds just the outcomes that a brute-force model of the standard allows."""

import os
import re
from collections import defaultdict
from random import Random

from model import judge, random_program
from scenario import IS_SANITIZED, Scenario, mpiexec, program

FIRST = int(os.environ.get("MINIMPI_FIRST_PROGRAM", 0))
COUNT = int(os.environ.get("MINIMPI_PROGRAMS", 8 if IS_SANITIZED else 60))
MOST_OUTCOMES = 60


class AgainstModel(Scenario):
    def outcomes(self, steps, *flags):
        log = self.folder() / "log"
        log.touch()
        words = [" ".join(str(word) for step in own for word in step) for own in steps]
        result = mpiexec("-n", len(steps), *flags, program("interpreter"), log, *words)
        runs = defaultdict(dict)
        for run, rank, seen in re.findall(r"(\d+) (\d+):(.*)", log.read_text()):
            runs[run][int(rank)] = tuple(map(int, seen.split()))
        return result, {tuple(seen for _, seen in sorted(run.items())) for run in runs.values()}

    def verifies(self, steps, wanted, *flags):
        result, found = self.outcomes(steps, "--explore", "all", *flags)
        self.assertEqual(found, wanted, result.stderr)
        self.succeeds(result)
        # Two ways of buffering may now and then lead to one outcome.
        self.assertLessEqual(int(re.search(r"pass: (\d+),", result.stderr)[1]), 2 * len(wanted))

    def test_random_programs(self):
        for seed in range(FIRST, FIRST + COUNT):
            steps = random_program(Random(seed))
            model = judge(steps)
            if len(model.outcomes) > MOST_OUTCOMES:
                continue
            with self.subTest(seed=seed, steps=steps):
                if model.can_deadlock:
                    self.fails(self.outcomes(steps, "--explore", "all")[0], 1, "deadlock")
                else:
                    self.verifies(steps, model.outcomes)
                if model.can_deadlock and not model.can_deadlock_buffered:
                    self.verifies(steps, model.outcomes, "--ignore", "buffering")
                if not model.can_deadlock_buffered:
                    for flags in [], ["--explore", 4, "--ignore", "buffering"]:
                        result, found = self.outcomes(steps, *flags)
                        self.succeeds(result)
                        self.assertLessEqual(found, model.outcomes)
