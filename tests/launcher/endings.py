"""However a rank ends, the job ends with it, says why, and leaves nothing behind."""

import os
import signal
import subprocess
from pathlib import Path

from background import Background, wait_until
from scenario import MPIEXEC, Scenario, mpiexec, needs, program, site, unsanitized

ENDINGS = program("endings")


def at(mark):
    return site("launcher/endings.c", mark)


class Failures(Scenario):
    def check(self, mode, code, *phrases, wrapper=()):
        result = mpiexec("-n", 3, *wrapper, ENDINGS, mode)
        self.fails(result, code, "mpiexec: rank 1 ", *phrases)
        self.assertEqual(result.stderr.count("mpiexec: "), 1, result.stderr)
        self.assertIn("last words", result.stdout)

    @unsanitized
    def test_crash(self):
        self.check("crash", 139, "SIGSEGV", at("the crash"), "write_through", at("the caller"))

    @unsanitized
    def test_crash_before_init(self):
        self.check("crash-before-init", 139, "SIGSEGV", at("the crash"))

    @unsanitized
    def test_stack_overflow(self):
        self.check("overflow", 139, "SIGSEGV", "in recurse")

    @unsanitized
    def test_crash_inside_mpi(self):
        self.check("crash-in-mpi", 139, f"in MPI_Send at {at('the bad buffer')}")

    def test_failed_assertion(self):
        self.check("assert", 134, "SIGABRT", at("the assertion"))

    def test_kill(self):
        self.check("kill", 137, "SIGKILL")

    def test_exit(self):
        self.check("exit", 3, "exited with code 3")

    def test_abort(self):
        self.check("abort", 7, "MPI_Abort with code 7", at("the abort"))

    def test_abort_with_a_code_that_a_shell_reads_as_zero(self):
        self.check("abort-256", 1, "MPI_Abort with code 256")

    def test_mpi_error(self):
        self.check("error", None, "MPI_Send", "MPI_ERR_RANK", "9", at("the bad rank"))

    def test_the_records_that_test_programs_read(self):
        """Built programs depend on these, and those of the first release on the phrases."""
        for name, mode, record, phrase in (
            ("endings", "error", "mpi-error 6", "MPI_ERR_RANK"),
            ("endings", "exit", "exit 3", "exited with code 3"),
            ("stuck", "ring", "deadlock 0", "mpiexec: deadlock: "),
        ):
            result = mpiexec("-n", 2, "--test-findings=2", "--test-reports=1", program(name), mode)
            self.assertEqual(result.stderr, record + "\n")
            self.assertIn(phrase, result.stdout)

    def test_no_finalize(self):
        self.check("return", 1, "without calling MPI_Finalize")

    def test_exit_before_init(self):
        self.check("exit-before-init", 1, "without calling MPI_Init")

    @unsanitized
    def test_crash_that_a_wrapper_hides(self):
        self.check("crash", 139, at("the crash"), wrapper=["sh", "-c", '"$@"; sleep 600', "sh"])

    def test_failure_after_finalize_lets_the_others_finish(self):
        result = mpiexec("-n", 2, ENDINGS, "exit-after-finalize")
        self.fails(result, 4, "rank 1 exited with code 4")
        self.assertIn("rank 0 goes on", result.stdout)

    def test_the_job_runs_on_after_a_failure_after_finalize(self):
        """The signal would draw no report if the job were ending already."""
        job = Background(self, MPIEXEC, "-n", 2, ENDINGS, "exit-after-finalize")
        job.expect("rank 0 goes on")
        job.process.terminate()
        self.assertEqual(job.finish(), 4)
        self.assertIn("ended by signal 15", job.unread)

    def test_timeout_says_where_each_rank_was(self):
        result = mpiexec("-n", 3, "--timeout", 2, ENDINGS, "spin")
        self.fails(result, 124, "timed out after 2 s")
        self.assertRegex(result.stderr, rf"ranks 0, 2 +MPI_Barrier.* {at('the barrier')}")
        self.assertRegex(result.stderr, rf"rank 1 +(computing +{at('the endless loop')}|running)")

    def test_timeout_from_the_environment(self):
        result = mpiexec("sleep", 600, env={"MPIEXEC_TIMEOUT": "1.5"})
        self.fails(result, 124, "timed out after 1.5 s", "sleeping")


class Signals(Scenario):
    def lingering_job(self, *wrapper):
        """Each rank has started a daemon."""
        job = Background(self, MPIEXEC, "-n", 2, *wrapper, ENDINGS, "linger")
        return job, [int(job.expect(r"pid (\d+)\n")[1]) for _ in range(2)]

    def test_signals_end_everything(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            with self.subTest(number.name):
                job, _ = self.lingering_job()
                job.process.send_signal(number)
                self.assertEqual(job.finish(), 128 + number)
                self.assertIn(number.name, job.unread)

    @needs("nohup")
    def test_a_job_under_nohup_outlives_a_hangup(self):
        job = Background(self, "nohup", MPIEXEC, ENDINGS, "linger")
        job.expect("pid")
        job.process.send_signal(signal.SIGHUP)
        job.process.terminate()
        self.assertEqual(job.finish(), 143)

    def test_ranks_that_ignore_sigterm_are_killed(self):
        job, _ = self.lingering_job("sh", "-c", 'trap "" TERM; "$@"', "sh")
        job.process.terminate()
        self.assertEqual(job.finish(), 143)
        self.assertNotIn("5 s", job.unread)

    def saving_job(self, *wrapper):
        """After SIGTERM, rank 0 waits for a line of input, and all then save their work."""
        job = Background(self, MPIEXEC, "-n", 2, *wrapper, ENDINGS, "save")
        job.expect("ready")
        job.process.terminate()
        job.expect("saving")
        return job

    def test_ranks_that_handle_sigterm_get_time(self):
        for wrapper in [], ["sh", "-c", '"$@"; echo next step', "sh"]:
            job = self.saving_job(*wrapper)
            with self.assertRaises(subprocess.TimeoutExpired):
                job.process.wait(1)
            job.type("\n")
            self.assertEqual(job.finish(), 143)
            self.assertEqual(job.unread.count("saved"), 2)
            self.assertNotRegex(job.unread, "next step|5 s")

    def test_that_time_has_an_end(self):
        job = self.saving_job()
        self.assertEqual(job.finish(), 143)
        self.assertIn("not ended 5 s after SIGTERM", job.unread)

    def test_a_second_signal_ends_them_at_once(self):
        job = self.saving_job()
        wait_until(lambda: job.process.send_signal(signal.SIGINT) or job.process.poll())
        self.assertEqual(job.finish(), 143)
        self.assertNotIn("5 s", job.unread)

    def test_nothing_outlives_a_killed_launcher(self):
        job, _ = self.lingering_job()
        job.process.kill()
        self.assertEqual(job.finish(), -signal.SIGKILL)

    def test_nothing_outlives_a_killed_supervisor(self):
        job, ranks = self.lingering_job()
        parent = Path(f"/proc/{ranks[0]}/stat").read_text().split()[3]
        os.kill(int(parent), signal.SIGKILL)
        self.assertEqual(job.finish(), 137)

    def test_a_rank_holds_no_socket_and_shares_nothing_with_a_name(self):
        job, ranks = self.lingering_job()
        process = Path(f"/proc/{ranks[1]}")
        shared = [line for line in (process / "maps").read_text().splitlines() if " rw-s " in line]
        self.assertTrue(shared)
        for line in shared:
            self.assertIn("/memfd:", line)
        for descriptor in (process / "fd").iterdir():
            self.assertRegex(os.readlink(descriptor), "^(pipe:|/memfd:|/dev/null)")
        job.process.terminate()
        job.finish()


class OtherPrograms(Scenario):
    def test_without_mpi(self):
        self.assertEqual(self.succeeds(mpiexec("-n", 3, "uname")), "Linux\n" * 3)

    def test_wrapper_that_closes_descriptors(self):
        wrapper = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"
        result = mpiexec("-n", 2, "python3", "-c", wrapper, ENDINGS, "size")
        self.assertEqual(self.succeeds(result), "a world of 2\n" * 2)

    def test_children_of_a_rank_are_no_ranks(self):
        result = mpiexec("-n", 2, ENDINGS, "children")
        self.assertEqual((self.succeeds(result), result.stderr), ("a world of 1\n" * 2, ""))

    @unsanitized
    @needs("valgrind")
    def test_valgrind(self):
        valgrind = ["valgrind", "-q", "--leak-check=full", "--error-exitcode=9"]
        for mode in "exchange", "late":
            result = mpiexec("-n", 2, *valgrind, program("places"), mode)
            self.assertEqual((self.succeeds(result), result.stderr), ("2 ranks agree\n", ""))

    @unsanitized
    @needs("valgrind")
    def test_valgrinds_search_for_leaks_takes_little_memory(self):
        quiet = dict(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=self.folder())
        endings = ([], "small", 0), ([], "abort", 3), ([MPIEXEC, "-n", "1"], "crash", 134)
        for launcher, mode, code in endings:
            command = [*launcher, "valgrind", program("places"), mode]
            with self.subTest(mode), subprocess.Popen(command, **quiet) as job:
                _, status, usage = os.wait4(job.pid, 0)
                self.assertEqual(os.waitstatus_to_exitcode(status), code)
                self.assertLess(usage.ru_maxrss, 200 * 1024)
