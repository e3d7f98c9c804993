"""The library lives in the user's process, and that may live in a script or a container."""

import os
import socket
import sys

from scenario import BUILD, MPIEXEC, Scenario, mpiexec, program, run, site, unsanitized

TENANT = program("tenant")
OTHER = 16


def at(mark):
    return site("launcher/tenant.c", mark)


def script(text, *flags, ranks=3):
    """In the text, $0 is the program."""
    return mpiexec(*flags, "-n", ranks, "sh", "-c", text, TENANT)


class Scripts(Scenario):
    def test_programs_in_turn_have_the_same_world(self):
        for flags, mode in ([], "litter"), (["--seed", 1], "pass"), (["--check"], "pass"):
            with self.subTest(flags):
                result = script(f'for turn in 1 2 3; do "$0" {mode} $turn || exit; done', *flags)
                lines = [f"{turn} in a world of 3" for turn in (1, 2, 3)]
                self.assertEqual(self.succeeds(result).splitlines(), lines)

    def test_a_deadlock_in_the_second_program(self):
        result = script('"$0" pass 1 && "$0" timer', ranks=2)
        self.fails(result, 1, "deadlock", at("the wait"))

    def test_a_program_that_only_one_rank_runs(self):
        text = '"$0" pass 1; [ $PMI_RANK != 0 ] || {} "$0" pass 2'
        self.fails(script(text.format("")), OTHER, "program number 2", "unset MINIMPI_JOB")
        self.assertIn("2 in a world of 1", self.succeeds(script(text.format("env -u MINIMPI_JOB"))))

    def test_a_program_after_one_that_did_not_finalize(self):
        result = script('"$0" unfinished; "$0" pass 1')
        self.fails(result, None, "without calling MPI_Finalize")
        self.assertNotIn("run under mpiexec", result.stderr)

    def test_a_program_beside_the_rank_is_told_that_it_is_alone(self):
        fifo = self.folder() / "input"
        os.mkfifo(fifo)
        text = f'"$0" input 0<>{fifo} | (read -r up; "$0" pass 1; echo x >{fifo})'
        result = script(text, ranks=1)
        self.succeeds(result)
        self.assertIn("this one is a world of one", result.stderr)

    def test_a_profile_is_of_one_program(self):
        self.fails(script('"$0" pass 1; "$0" pass 2', "--profile"), OTHER, "record one program")

    def test_a_rank_outlives_the_thread_that_started_it(self):
        wrapper = """if True:
            import os, subprocess, sys, threading
            def start():
                global rank
                rank = subprocess.Popen(sys.argv[1:], stdin=-1, stdout=-1)
                rank.stdout.readline()
            thread = threading.Thread(target=start)
            thread.start()
            thread.join()
            while len(os.listdir("/proc/self/task")) > 1:
                os.sched_yield()
            rank.communicate(b"x")
            sys.exit(rank.returncode)
        """
        self.succeeds(mpiexec("-n", 2, sys.executable, "-c", wrapper, TENANT, "input"))

    def test_a_launcher_of_another_release(self):
        with os.fdopen(os.memfd_create("minimpi"), "wb", buffering=0) as segment:
            segment.write((1).to_bytes(4096, sys.byteorder))
            place = {"MINIMPI_JOB": f"{os.getpid()} {segment.fileno()} 0"}
            result = run(TENANT, "pass", env=place, pass_fds=[segment.fileno()])
        self.fails(result, OTHER, "different releases")


@unsanitized
class PidNamespaces(Scenario):
    INNER = "unshare", "--pid", "--fork", "--mount-proc"
    # It keeps any stray signal away from the machine's other processes.
    OUTER = *INNER, "--map-root-user", "--kill-child"
    # Each rank gets the same id in its namespace as the bystander has in the launcher's.
    RANK = *INNER, "sh", "-c", '"$@"; exit $?', "sh", TENANT
    BESIDE_BYSTANDER = 'sleep 600 & "$@"; code=$?; kill -KILL $!; wait $!; echo "$?"; exit $code'

    def job(self, *words):
        if run(*self.OUTER, *self.INNER, "true").returncode != 0:
            self.skipTest("needs namespaces")
        result = run(*self.OUTER, "sh", "-c", self.BESIDE_BYSTANDER, "sh", MPIEXEC, *words)
        self.assertEqual(result.stdout.split()[-1], "137", "the bystander got a signal")
        return result

    def test_data_arrives_where_only_some_ranks_have_one(self):
        result = self.job("-n", 2, *self.RANK, "pass", 1, ":", "-n", 2, TENANT, "pass", 1)
        self.assertIn("1 in a world of 4", self.succeeds(result))

    def test_a_deadlock_is_reported_and_ends_only_the_ranks(self):
        self.fails(self.job("-n", 2, *self.RANK, "timer"), 1, "deadlock", at("the wait"))


class Habits(Scenario):
    def test_a_timer_hides_no_deadlock(self):
        self.fails(mpiexec("-n", 2, TENANT, "timer"), 1, "deadlock", at("the wait"))

    def test_a_timer_does_not_break_a_join(self):
        one, other = socket.socketpair()
        with one, other:
            ends = one.fileno(), other.fileno()
            job = TENANT, "join", ends[0], ":", TENANT, "join", ends[1] - 1
            self.succeeds(mpiexec(*job, pass_fds=ends))

    @unsanitized
    def test_the_crash_after_handled_faults_is_the_one_shown(self):
        for mode in "faults", "jump":
            with self.subTest(mode):
                self.fails(mpiexec(TENANT, mode, 3), 139, at("the real fault"))

    @unsanitized
    def test_a_crash_that_was_not_seen_is_not_blamed_on_a_handled_fault(self):
        for words in ("faults", 100), ("jump", 100), ("handler-removed", 1):
            with self.subTest(words):
                result = mpiexec(TENANT, *words)
                self.fails(result, 139, "SIGSEGV")
                self.assertNotIn(at("the handled fault"), result.stderr)

    def test_a_buffer_that_the_program_asks_for(self):
        result = mpiexec(TENANT, "buffer")
        self.assertEqual(self.succeeds(result).count("\n"), 1000)
        if int(result.stderr) < 0:
            self.skipTest("the kernel does not count writes")
        self.assertLess(int(result.stderr), 10)

    @unsanitized
    def test_a_signal_after_the_library_was_closed(self):
        host = """if True:
            import _ctypes, os, sys
            _ctypes.dlclose(_ctypes.dlopen(sys.argv[1], os.RTLD_NOW))
            os.abort()
        """
        result = mpiexec(sys.executable, "-c", host, BUILD / "runtime/libmpi_abi.so")
        self.fails(result, 134, "SIGABRT")


class Launch(Scenario):
    FATAL = "mpi_errors_are_fatal, 0 return"

    def lines(self, *words):
        return sorted(self.succeeds(mpiexec(*words)).splitlines())

    def test_each_program_has_its_own_size_and_handler(self):
        second = "-n", 2, "-initial-errhandler", "MPI_ERRORS_RETURN", TENANT, "launch"
        self.assertEqual(
            self.lines(TENANT, "launch", ":", *second),
            [f"one of 1, {self.FATAL}"] + ["one of 2, mpi_errors_return, 2 return"] * 2,
        )

    def test_the_initial_handler_holds_before_init(self):
        job = TENANT, "early-error"
        self.assertEqual(self.lines("--initial-errhandler", "return", *job), ["got an error"])
        self.fails(mpiexec("--initial-errhandler", "abort", *job), OTHER, "MPI_Init must come")
        self.fails(mpiexec("--initial-errhandler", "ignore", *job), 2, "'ignore'")

    def test_a_parent_chooses_the_handler(self):
        self.assertEqual(
            self.lines(TENANT, "spawn", "mpi_initial_errhandler", "mpi_errors_return"),
            ["one of 4, mpi_errors_return, 3 return"] * 4 + ["started 1111"],
        )

    def test_a_soft_spawn_starts_the_most_that_is_allowed(self):
        for soft, count in ("1:9", 4), ("1, 2,8", 2), ("1:9:2", 3), ("10:0:-4", 2):
            with self.subTest(soft):
                self.assertEqual(
                    self.lines(TENANT, "spawn", "soft", soft),
                    [f"one of {count}, {self.FATAL}"] * count + [f"started {'1' * count:0<4}"],
                )
        self.fails(mpiexec(TENANT, "spawn", "soft", "5:9"), None, "no number from 1 to 4")
        self.fails(mpiexec(TENANT, "spawn", "soft", "1-3"), None, "MPI_ERR_INFO_VALUE")
