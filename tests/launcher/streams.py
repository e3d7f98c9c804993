"""Standard input, output and error."""

import contextlib
import random
import select
import subprocess

from background import Background, children_of, wait_until
from scenario import MPIEXEC, PATIENCE, Scenario, mpiexec, program, run

TALK = program("talk")


class Output(Scenario):
    def check_lines(self, output, numbers, tag=""):
        lines = output.splitlines()
        self.assertEqual(len(lines), 6 * len(numbers))
        for rank, letter in enumerate("abcdef"):
            start = tag.format(rank) + f"{rank} "
            wanted = [f"{start}{n} {letter * (20 if n % 100 else 100000)} end" for n in numbers]
            self.assertTrue([line for line in lines if line.startswith(start)] == wanted, rank)

    def test_lines_are_whole_and_in_order(self):
        result = mpiexec("-n", 6, TALK, "lines")
        self.check_lines(self.succeeds(result), range(0, 500, 2))
        self.check_lines(result.stderr, range(1, 500, 2))

    def test_output_and_errors_in_one_file_keep_their_order(self):
        path = self.folder() / "log"
        with path.open("w") as log:
            result = mpiexec("-n", 6, "--tag-output", TALK, "lines", stdout=log, stderr=log)
        self.succeeds(result)
        self.check_lines(path.read_text(), range(500), "[{}] ")

    def test_a_write_that_begins_while_the_launcher_reads(self):
        self.succeeds(mpiexec("-n", 1, TALK, "bursts", stdout=subprocess.DEVNULL))

    def test_lines_longer_than_the_launcher_holds(self):
        script = "head -c 40000000 /dev/zero | tr '\\0' $PMI_RANK; echo"
        lines = self.succeeds(mpiexec("-n", 3, "sh", "-c", script)).splitlines()
        self.assertTrue(sorted(lines) == [digit * 40_000_000 for digit in "012"])

    def test_an_endless_line_cannot_hold_up_the_rank_that_it_waits_for(self):
        dots = "until [ -e done ]; do printf .; sleep 0.1; done"
        flood = "until [ -e shown ]; do sleep 0.1; done; head -c 20000000 /dev/zero; touch done"
        folder = self.folder()
        programs = ["-wdir", folder, "sh", "-c", dots, ":", "-wdir", folder, "sh", "-c", flood]
        job = Background(self, MPIEXEC, *programs)
        job.expect(r"\.")
        (folder / "shown").touch()
        self.assertEqual(job.process.communicate(timeout=PATIENCE)[0].count(0), 20_000_000)

    def test_the_report_of_a_timeout_waits_for_a_slow_reader(self):
        """The second job has more unread output than a pipe can be made to hold."""
        for ranks in 2, 40:
            job = Background(self, MPIEXEC, "-n", ranks, "--timeout", 1, "yes", "x" * 99)
            # Unlike the ranks, their output is still there if we come late.
            self.assertTrue(select.select([job.reader], [], [], PATIENCE)[0])
            supervisors = children_of(job.process.pid)
            wait_until(lambda: not any(map(children_of, supervisors)))
            with contextlib.suppress(subprocess.TimeoutExpired):
                job.process.wait(1)
            self.assertIn(b"timed out", job.process.communicate(timeout=PATIENCE)[0][-2000:])
            self.assertEqual(job.process.returncode, 124)

    def test_tags_end_an_unfinished_line(self):
        result = mpiexec("-n", 2, "--tag-output", TALK, "greet")
        wanted = ["[0] hello from 0", "[0] no line end", "[1] hello from 1", "[1] no line end"]
        self.assertEqual(sorted(self.succeeds(result).splitlines()), wanted)

    def test_a_file_for_each_rank(self):
        folder = self.folder() / "new" / "logs"
        for _ in range(2):
            self.succeeds(mpiexec("-n", 2, "--output-dir", folder, TALK, "greet"))
        for rank in range(2):
            log = (folder / f"rank-{rank}.log").read_text()
            self.assertEqual(
                log.replace(f"error from {rank}\n", "", 1), f"hello from {rank}\nno line end"
            )
            self.assertIn("error", log)

    def test_output_directory_that_cannot_be(self):
        self.fails(mpiexec("--output-dir", "/dev/null/logs", "true"), 2, "/dev/null/logs")

    def test_a_prompt_shows_before_its_answer(self):
        job = Background(self, MPIEXEC, "-n", 3, TALK, "ask")
        job.expect(r"How many\? ")
        job.type("12\n")
        job.expect("rank 2 got 12\n")
        self.assertEqual(job.finish(), 0)

    def test_a_reader_that_leaves_ends_the_job(self):
        pipeline = '"$@" | head -n 2; echo ${PIPESTATUS[0]}'
        job = Background(self, "bash", "-c", pipeline, "bash", MPIEXEC, "-n", 3, TALK, "chatter")
        self.assertEqual((job.finish(), job.unread), (0, "more\nmore\n141\n"))

    def test_a_reader_that_stalls_cannot_keep_the_job(self):
        job = Background(self, MPIEXEC, "-n", 2, TALK, "chatter")
        job.expect("more")
        job.process.terminate()
        self.assertEqual(job.process.wait(60), 143)

    def test_a_full_disk_is_reported(self):
        with open("/dev/full", "w") as full:
            self.fails(mpiexec(TALK, "greet", stdout=full), 1, "No space left")

    def test_closed_streams(self):
        self.succeeds(run("sh", "-c", '"$@" <&- >&- 2>&-', "sh", MPIEXEC, "-n", 2, TALK, "greet"))


class Input(Scenario):
    """Every rank copies its input to its output."""

    DATA = random.Random(1).randbytes(5_000_000)

    def copies(self, **options):
        result = mpiexec("-n", 3, TALK, "copy", text=False, **options)
        self.assertEqual(result.returncode, 0)
        return result.stdout

    def test_binary_from_a_pipe(self):
        self.assertTrue(self.copies(input=self.DATA) == self.DATA)

    def test_binary_from_a_file(self):
        path = self.folder() / "input"
        path.write_bytes(self.DATA)
        with path.open("rb") as file:
            self.assertTrue(self.copies(stdin=file) == self.DATA)

    def test_to_another_rank_or_to_none(self):
        for choice, wanted in ("2", "[2] word\n"), ("none", ""):
            result = mpiexec("-n", 3, "-l", "--stdin", choice, TALK, "copy", input="word\n")
            self.assertEqual(self.succeeds(result), wanted)

    def test_none(self):
        self.assertEqual(self.copies(stdin=subprocess.DEVNULL), b"")
