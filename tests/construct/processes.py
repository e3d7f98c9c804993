"""Spawned processes, ports and names."""

from itertools import product

from scenario import COUNTED, Scenario, mpiexec, program, run, site, unsanitized

FAMILY = program("family")
CHILDREN = [
    "child 0 of 3, program 0, a b",
    "child 1 of 3, program 0, a b",
    "child 2 of 3, program 1, c",
]


class Spawning(Scenario):
    def test_children_join_their_parents(self):
        for flags in [], ["--check"], ["--seed", 3]:
            with self.subTest(flags):
                result = mpiexec(*flags, "-n", 2, FAMILY, "spawn", env=COUNTED)
                lines = self.succeeds(result).splitlines()
                self.assertEqual(sorted(lines), ["5 processes", *CHILDREN])

    def test_without_a_launcher(self):
        lines = self.succeeds(run(FAMILY, "spawn")).splitlines()
        self.assertEqual(sorted(lines), ["4 processes", *CHILDREN])

    @unsanitized
    def test_a_child_that_crashes_ends_the_job(self):
        self.fails(mpiexec(FAMILY, "crash"), 139, site("construct/family.c", "the crash"))

    def test_children_are_in_the_deadlock_report(self):
        place = site("construct/family.c", "the receive")
        self.fails(mpiexec(FAMILY, "stuck"), 1, "deadlock", place)

    def test_a_missing_program_is_named(self):
        self.fails(mpiexec("-n", 2, FAMILY, "missing"), None, "/no/such/program")

    def test_another_host_is_refused(self):
        self.fails(mpiexec(FAMILY, "elsewhere"), None, "elsewhere.invalid")


class Parting(Scenario):
    def test_every_way_of_ending_completes_freed_transfers(self):
        """One rank spawns its peer. Without attach, the data needs the help of both ends."""
        ways = (
            ("finalize", 2),
            ("finalize", 1),
            ("disconnect", 2),
            ("disconnect", 1),
            ("session", 2),
        )
        sends = "standard", "persistent", "buffered"
        for (way, ranks), send, env in product(ways, sends, [{}, {"MINIMPI_NO_ATTACH": "1"}]):
            with self.subTest(way, ranks=ranks, send=send, env=env):
                self.succeeds(mpiexec("-n", ranks, program("parting"), way, send, env=env))


class Ports(Scenario):
    def test_two_halves_meet_by_name(self):
        result = mpiexec("-n", 5, FAMILY, "port", env=COUNTED)
        self.assertEqual(self.succeeds(result), "5 processes\n")

    def test_an_unknown_name(self):
        self.fails(mpiexec("-n", 2, FAMILY, "unknown-name"), None, "MPI_ERR_NAME", "desert")

    def test_a_port_of_another_job(self):
        self.fails(mpiexec(FAMILY, "foreign-port"), None, "MPI_ERR_PORT", "mpiexec")
