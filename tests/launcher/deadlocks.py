"""A job that can never go on is explained, and no other is disturbed."""

import shutil

from scenario import Scenario, mpiexec, needs, needs_fortran, program, run, site, unsanitized

STUCK = program("stuck")


def at(mark):
    return site("launcher/stuck.c", f"/* {mark} */")


class Deadlocks(Scenario):
    def report(self, ranks, mode, *phrases):
        result = mpiexec("-n", ranks, STUCK, mode)
        self.fails(result, 1, "mpiexec: deadlock: ", *phrases)
        return result.stderr

    def test_wrong_tag(self):
        lines = [" ".join(line.split()) for line in self.report(3, "tag").splitlines()]
        wanted = [
            "mpiexec: deadlock: all 3 ranks are waiting, and no message can arrive",
            "rank 0 MPI_Recv(count=1, MPI_INT, source=1, tag=7, MPI_COMM_WORLD) "
            + at("the receive"),
            "in receive",
            f"called from main {at('the wrong tag')}",
            f"ranks 1-2 MPI_Finalize() {at('the end')}",
            "cycle of waits: rank 0 -> rank 1 -> rank 0",
            f"hint: rank 1 sent rank 0 a message with tag 8 ({at('the send')}) "
            "that nobody received",
        ]
        self.assertEqual(lines, wanted)

    def test_wrong_communicator(self):
        self.report(2, "communicator", "tag=7, copy)", "hint: rank 1 sent", "MPI_COMM_WORLD")

    def test_spawned_ranks_are_named_by_their_world(self):
        self.report(1, "spawned", "rank 1.0 -> rank 1.1", "hint: rank 1.1 sent rank 1.0 a message")

    def test_cycle(self):
        self.report(3, "ring", "rank 0 -> rank 1 -> rank 2 -> rank 0")

    def test_a_cycle_leaves_out_a_rank_that_came_late(self):
        self.report(3, "latecomer", "rank 0 -> rank 2 -> rank 0")

    @unsanitized
    def test_many_ranks_stay_readable(self):
        report = self.report(128, "ring", "ranks 0-127", "source=rank+1")
        self.assertLess(report.count("\n"), 6)

    def test_sends_that_face_each_other(self):
        self.report(2, "sends", "MPI_Send(count=4194304", "use MPI_Sendrecv")

    def test_a_wait_shows_its_requests(self):
        report = self.report(2, "requests")
        self.assertRegex(report, rf"MPI_Waitall.* {at('the wait')}")
        self.assertRegex(report, rf"for MPI_Irecv.*tag=4.* {at('the first request')}")
        self.assertRegex(report, rf"for MPI_Issend.*tag=5.* {at('the second request')}")
        self.assertIn("for MPI_Ibcast(count=7, MPI_CHAR, root=1, MPI_COMM_WORLD)", report)

    def test_a_rank_that_skips_a_collective(self):
        self.assertRegex(self.report(4, "missing"), rf"ranks 1-3 +MPI_Allreduce.* {at('the sum')}")

    def test_different_collectives(self):
        for ranks in 2, 5:
            self.fails(mpiexec("-n", ranks, STUCK, "collectives"), None, "MPI_Bcast", "MPI_Barrier")

    @unsanitized
    def test_all_threads_wait(self):
        self.report(2, "threads", "tag=1", "tag=2")

    def test_alone_without_a_launcher(self):
        self.fails(run(STUCK, "ring"), 1, "deadlock", "MPI_Recv")

    @needs("objcopy")
    def test_without_debugging_information_the_function_is_named(self):
        stripped = shutil.copy(STUCK, self.folder())
        self.succeeds(run("objcopy", "--strip-debug", stripped))
        libraries = {"LD_LIBRARY_PATH": str(program("../runtime"))}
        self.fails(mpiexec("-n", 2, stripped, "ring", env=libraries), 1, "in receive")
        self.fails(mpiexec(stripped, "sends", env=libraries), None, "MPI_COMM_WORLD) in main\n")

    def test_what_is_only_slow_is_left_alone(self):
        for mode in "computes", "sleeps", "late-thread":
            with self.subTest(mode):
                result = mpiexec("-n", 2, STUCK, mode)
                self.assertEqual((result.returncode, result.stderr), (0, ""))


@needs_fortran
class Fortran(Scenario):
    def check(self, mode, code, *marks):
        result = mpiexec("-n", 2, program("stuck_fortran"), mode)
        self.fails(result, code, *(site("launcher/stuck.f90", mark) for mark in marks))
        self.assertIn("last words", result.stdout)

    def test_deadlock(self):
        self.check("tag", 1, "the receive", "the send")

    @unsanitized
    def test_crash(self):
        self.check("crash", 139, "the crash")

    def test_error_stop(self):
        self.check("stop", 5)
