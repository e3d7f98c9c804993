"""Correct programs give right results on every path, and draw no report.

MINIMPI_TEST_SEEDS=1000 tries more of them.
"""

import os

from scenario import Scenario, mpiexec, program

SEEDS = range(int(os.environ.get("MINIMPI_TEST_SEEDS", 8)))
RANK_COUNTS = [2, 3, 4, 1, 5, 2, 7, 20]


class RandomPrograms(Scenario):
    def check(self, flags=lambda seed: [], env=None):
        for seed in SEEDS:
            ranks = RANK_COUNTS[seed % len(RANK_COUNTS)]
            result = mpiexec(*flags(seed), "-n", ranks, program("random_program"), seed, env=env)
            self.assertEqual(self.succeeds(result) + result.stderr, "", result.args)

    def test_plain(self):
        self.check()

    def test_without_attach(self):
        self.check(env={"MINIMPI_NO_ATTACH": "1"})

    def test_checked(self):
        self.check(lambda seed: ["--check=strict"])

    def test_seeded(self):
        self.check(lambda seed: ["--seed", seed])
