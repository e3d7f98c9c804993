"""Each program of the course does what examples/README.md says, in both languages."""

import math
import re
import shlex

from scenario import EXAMPLES, Scenario, needs_fortran, run, tool


class InC(Scenario):
    wrapper, suffix = "mpicc", ".c"

    def build(self, name, *mending):
        source = EXAMPLES / (name + self.suffix)
        if mending:
            mended, changes = re.subn(*mending, source.read_text())
            self.assertGreater(changes, 0)
            source = self.folder() / source.name
            source.write_text(mended)
        return self.compiled(self.wrapper, source, "-Wall", "-Werror", "-lm")

    def prints(self, executable, ranks, *lines):
        """Also when checked, and whoever wins the races."""
        for flags in [], ["--check=strict"], ["--seed", 5]:
            result = run(tool("mpiexec"), "-n", ranks, *flags, executable)
            self.assertEqual((self.succeeds(result).splitlines(), result.stderr), ([*lines], ""))

    def test_hello(self):
        self.greets(self.build("hello"))

    def test_ring(self):
        self.prints(self.build("ring"), 4, "the token made 12 hops")

    def test_pi(self):
        self.prints(self.build("pi"), 3, f"pi is about {math.pi:.10f}")

    def test_heat(self):
        # With this step, the heat spreads as the binomial distribution does.
        peaks = {step: 100 * math.comb(2 * step, step) / 4**step for step in (4, 8)}
        lines = [f"step {step}: the hottest point has {peak:.3f}" for step, peak in peaks.items()]
        heat = self.build("heat")
        for ranks in 1, 4, 7:
            self.prints(heat, ranks, *lines)

    def test_datatypes(self):
        full = [f"from rank {rank}: count 1, elements 2" for rank in range(3)]
        empty = "from rank 3: count 0, elements 0"
        self.prints(self.build("datatypes"), 4, *full, empty, "owners: 0 0 1 1 2 2")

    def test_in_place(self):
        digits = [number**2 % 10 for number in range(1000)]
        counts = " ".join(str(digits.count(digit)) for digit in range(10))
        self.prints(self.build("in_place"), 3, f"last digits of 1000 squares: {counts}")

    def test_workers(self):
        self.prints(self.build("workers"), 4, "17984 primes below 200000")

    def test_solver(self):
        result = run(tool("mpiexec"), "-n", 4, self.build("solver"))
        self.assertIn("converged", self.succeeds(result))

    def test_deadlock(self):
        result = run(tool("mpiexec"), "-n", 3, self.build("broken/deadlock"))
        self.fails(result, 1, "deadlock", "tag=7", f"tag 8 (deadlock{self.suffix}:13)")
        self.prints(self.build("broken/deadlock", ", 8,", ", 7,"), 3, "rank 0 got 42")

    def test_mismatch(self):
        broken = self.build("broken/mismatch")
        self.assertIn(" 0.0", self.succeeds(run(tool("mpiexec"), "-n", 2, broken)))
        result = run(tool("mpiexec"), "-n", 2, "--check", broken)
        self.fails(result, 1, "MPI_INT", f"mismatch{self.suffix}:15")
        real = {"int r": "float r", "MPI_INT,": "MPI_FLOAT,"}
        real |= {"integer :: re": "real :: re", "MPI_INTEGER": "MPI_REAL"}
        mending = r"int r(?=ea)|integer :: re|MPI_INT,|MPI_INTEGER", lambda found: real[found[0]]
        self.prints(self.build("broken/mismatch", *mending), 2, "the temperature is 21.0")

    def test_race(self):
        broken, mended = self.build("broken/race"), self.build(
            "broken/race", "MPI_ANY_SOURCE", "sender"
        )
        for how, passed in ("all", "all outcomes pass: 1,"), (100, "100 seeds passed"):
            found = run(tool("mpiexec"), "-n", 4, "--explore", how, broken)
            self.fails(found, 1, "it fails when:")
            replayed = run(*shlex.split(found.stderr.splitlines()[-1]))
            self.assertEqual((replayed.returncode, replayed.stdout), (1, found.stdout))
            self.fails(run(tool("mpiexec"), "-n", 4, "--explore", how, mended), 0, passed)


@needs_fortran
class InFortran(InC):
    wrapper, suffix = "mpifort", ".f90"
