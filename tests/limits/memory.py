"""Memory has bounds, is used again, and runs out with a message."""

from scenario import MPIEXEC, Scenario, mpiexec, program, run, site, under, unsanitized

APPETITES = program("appetites")
NO_MEM = 39
KINDS = "requests", "types", "comms", "hints", "messages"


class Bounds(Scenario):
    def test_boards_do_not_grow_with_the_communicators(self):
        self.succeeds(mpiexec("-n", 4, APPETITES, "communicators"))

    def test_a_deadlock_behind_held_messages_is_reported(self):
        place = site("limits/floods.c", "never sent")
        self.fails(mpiexec("-n", 3, program("floods"), "stuck"), 1, "deadlock", place)

    def test_children_in_turn_get_nothing_that_was_sent_to_an_earlier_one(self):
        for flags in [], ["--seed", 1], ["--profile"]:
            with self.subTest(flags):
                self.succeeds(mpiexec(*flags, APPETITES, "children", 20))


@unsanitized
class UnderLimits(Scenario):
    def test_four_ranks_fit_in_256_mib_of_address_space(self):
        self.succeeds(run(*under("ulimit -v 262144", MPIEXEC, "-n", 4, APPETITES, "communicators")))

    def test_freed_windows_make_room(self):
        self.succeeds(run(*under("ulimit -f 204800", MPIEXEC, "-n", 2, APPETITES, "windows")))

    def test_ended_children_make_room(self):
        limits = "ulimit -v 262144 -f 204800 -n 128"
        self.succeeds(run(*under(limits, MPIEXEC, APPETITES, "children", 600)))

    def test_a_window_that_does_not_fit_fails_on_all_ranks_and_they_go_on(self):
        for limit in "ulimit -v 262144", "ulimit -f 204800":
            with self.subTest(limit):
                self.succeeds(run(*under(limit, MPIEXEC, "-n", 3, APPETITES, "large-window")))

    def test_a_full_heap_is_an_error_of_the_call(self):
        # The size of the library depends on the build.
        limit = 16000 + next(
            limit
            for limit in range(16000, 1000000, 16000)
            if run(*under(f"ulimit -v {limit}", MPIEXEC, APPETITES, "nothing")).returncode == 0
        )
        for kind in KINDS:
            for launcher in [], [MPIEXEC]:
                with self.subTest(kind, launcher=launcher):
                    job = under(f"ulimit -v {limit}", *launcher, APPETITES)
                    self.fails(run(*job, "returned", kind), 42)
                    self.fails(run(*job, "fatal", kind), NO_MEM, f"ulimit -v is {limit}")

    def test_no_room_for_the_segment_without_a_launcher(self):
        self.fails(run(*under("ulimit -f 100", APPETITES, "windows")), NO_MEM, "ulimit -f")
