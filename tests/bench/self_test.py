"""The benchmark runs, and compares like with like. No figure's size is judged here."""

import json

from figures import Batch, summarize
from scenario import SOURCE, Scenario, installed, run


class Benchmark(Scenario):
    def test_each_kind_of_row_gives_a_figure(self):
        rows = ["allreduce-1KiB-n2", "launch-n4", "unexpected-20000-n2", "trace-cost-200000-n1"]
        rows += ["reduce-8B-n2+unwritten", "pingpong-1MiB-n2+mapped"]
        report = self.folder() / "report.json"
        command = ["python3", "-B", SOURCE / "tests/bench/bench.py", "--prefix", installed()]
        self.succeeds(
            run("env", "-u", "MPI_PEERS", *command, "--rounds=1", "--json", report, *rows)
        )
        figures = json.loads(report.read_text())
        self.assertEqual([row for row in figures if "minimpi" in figures[row]["values"]], rows)

    def test_a_library_that_was_mostly_near_gains_nothing_by_it(self):
        near, far = Batch(1, 0.05, 0.05), Batch(4, 0.25, 0.25)
        figures = summarize({"minimpi": [near] * 9 + [far] * 3, "peer": [near] * 3 + [far] * 9})
        self.assertAlmostEqual(figures.speed_up, 1)
