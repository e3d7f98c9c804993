"""--simulate, --nodes and --scaling, and what the profile says about why a job is slow.

The times are simulated ones, of a program that supplies its own processor clock. So they do not
depend on how fast or how busy the machine is.
"""

import json
import re

from scenario import Scenario, mpiexec, needs_fortran, program, site, unsanitized

WORK = program("known_work")
EXACT = "-x", "EXACT=1"
NETWORK = "--network", "1ms,10MB/s"


@unsanitized
class Formulas(Scenario):
    def predicts(self, milliseconds, ranks, mode, *flags):
        with self.subTest(mode, ranks=ranks):
            result = mpiexec("--simulate", "-n", ranks, *flags, *EXACT, WORK, mode)
            self.assertAlmostEqual(float(self.succeeds(result)) / milliseconds, 1, delta=0.05)
            self.assertIn("simulated time", result.stderr)

    def test_amdahls_law(self):
        for ranks in 1, 4, 256:
            self.predicts(20 + 180 / ranks, ranks, "amdahl")

    def test_a_pipeline(self):
        for ranks, stage in (1, 8), (8, 1), (64, 0.5):
            self.predicts((20 + ranks - 1) * stage, ranks, "pipeline")

    def test_a_halo_exchange(self):
        for ranks in 2, 16, 256:
            self.predicts(10 * (20 / ranks + 1 + 1), ranks, "halo", *NETWORK)

    def test_wildcards_match_in_simulated_order(self):
        for ranks in 3, 32:
            self.predicts(9, ranks, "manager")

    def test_a_long_message_takes_the_link_between_its_ranks(self):
        self.predicts(2 + 104.86, 4, "long", "--nodes", 2, *NETWORK)
        self.assertLess(
            float(
                self.succeeds(
                    mpiexec("--simulate", "-n", 2, "--nodes", 1, *NETWORK, *EXACT, WORK, "long")
                )
            ),
            5,
        )

    def test_polls_and_probes_wait_as_long_as_a_receive(self):
        for mode in "test", "probe", "ibarrier":
            self.predicts(50, 2, mode)

    def test_several_ranks_poll_in_long_steps(self):
        result = mpiexec("--simulate", "-n", 8, *EXACT, WORK, "pollers")
        self.assertGreater(float(self.succeeds(result)), 49)

    def test_the_request_of_a_get_waits_for_its_data(self):
        self.predicts(2 + 104.86 + 1000, 2, "rget", *NETWORK)

    def test_work_on_own_data_counts(self):
        self.predicts(30, 1, "local")

    def test_real_processor_time_counts(self):
        self.assertGreater(float(self.succeeds(mpiexec("--simulate", "-n", 2, WORK, "test"))), 49)

    def test_starting_takes_no_simulated_time(self):
        trace = self.folder() / "run.json"
        self.succeeds(mpiexec("--simulate", "--trace", trace, "-n", 16, WORK, "nodes"))
        events = json.loads(trace.read_text())["traceEvents"]
        starts = [event["ts"] for event in events if event["name"] == "MPI_Init_thread"]
        self.assertEqual(starts, [0] * 16)

    def test_a_sleep_counts(self):
        self.assertGreater(float(self.succeeds(mpiexec("--simulate", "-n", 2, WORK, "sleep"))), 50)

    def test_scaling(self):
        result = mpiexec("--scaling", "1, 2,4,...,16", *EXACT, WORK, "amdahl")
        self.fails(result, 0, "scaling, in simulated time")
        rows = re.findall(r"\n +(\d+) +[\d.]+ ms +([\d.]+) +\d+%", result.stderr)
        self.assertEqual([int(ranks) for ranks, _ in rows], [1, 2, 4, 8, 16])
        for ranks, speed_up in rows:
            self.assertAlmostEqual(float(speed_up) * (0.1 + 0.9 / int(ranks)), 1, delta=0.05)


class Nodes(Scenario):
    def test_ranks_are_dealt_in_blocks(self):
        for flags in [], ["--simulate"]:
            lines = self.succeeds(
                mpiexec("-n", 5, "--nodes", 2, *flags, WORK, "nodes")
            ).splitlines()
            found = sorted(line.split() for line in lines if " " in line)
            self.assertEqual(
                [(name[-5:], n) for _, name, n in found],
                [("node0", "3")] * 3 + [("node1", "2")] * 2,
            )

    def test_a_shared_window_across_nodes_is_an_error(self):
        self.fails(
            mpiexec("-n", 4, "--nodes", 2, WORK, "across"),
            None,
            "MPI_ERR_RMA_SHARED",
            "several nodes",
        )

    @needs_fortran
    def test_fortran(self):
        self.fails(
            mpiexec("-n", 4, "--nodes", 2, "--simulate", program("racing_fortran")),
            0,
            "simulated time",
        )

    def test_bad_flags(self):
        for flags, phrase in (
            (["--simulate", "--network", "2us,10Gb/s"], "1Gbit/s (bits)"),
            (NETWORK, "needs --simulate"),
            (["--scaling", "1,2,...,8"], "three counts"),
            (["--scaling", "4,2"], "must ascend"),
            (["--nodes", 2], "only 1 rank"),
            (["--simulate", "--seed", 1], "cannot go with"),
        ):
            self.fails(mpiexec(*flags, WORK), 2, phrase)


@unsanitized
class Why(Scenario):
    def factors(self, report):
        said = re.search(
            r"efficiency (\d+)% = load balance (\d+)% x serialisation (\d+)% x transfer (\d+)%",
            report,
        )
        return [int(number) for number in said.groups()]

    def has_factors(self, wanted, *job):
        report = mpiexec("--simulate", "--profile", *EXACT, *job).stderr
        for found, factor in zip(self.factors(report), wanted):
            self.assertAlmostEqual(found, factor, delta=5, msg=report)
        return report

    def test_load_balance_and_the_critical_path(self):
        report = self.has_factors([50, 50, 100, 100], "-n", 4, WORK, "uneven")
        where = site("trace/known_work.c", "the sum")
        self.assertRegex(
            report, rf"share\n +computing before MPI_Allreduce +{where} .* (9\d|100)%\n"
        )
        self.assertRegex(report, r"in simulated time[\s\S]*most for rank 2: (9\d|100)%")

    def test_serialisation(self):
        self.has_factors([74, 100, 74, 100], "-n", 8, WORK, "pipeline")

    def test_transfer(self):
        # 50 ms of work; 20 for the exchanges, and 6 for the sum and the end.
        self.has_factors([66, 100, 100, 66], "-n", 4, *NETWORK, WORK, "halo")

    def test_probes_tests_and_nonblocking_collectives_name_their_rank(self):
        for mode in "probe", "iprobe", "test", "ibarrier":
            for flags in [], ["--simulate"]:
                with self.subTest(mode, flags=flags):
                    self.fails(
                        mpiexec("-n", 2, "--profile", *flags, WORK, mode), 0, "most for rank 1"
                    )

    def test_a_chain_of_waits_is_blamed_on_its_root(self):
        result = mpiexec("-n", 4, "--simulate", "--profile", *EXACT, WORK, "chain")
        self.assertRegex(result.stderr, r"most for rank 0: 9\d%")

    def test_finalize_blames_nobody(self):
        result = mpiexec("-n", 2, "--profile", program("racing"), "none")
        self.assertNotIn("waited most", self.succeeds(result) + result.stderr)

    def test_bytes_of_exchanges_and_partitions(self):
        self.assertRegex(
            mpiexec("-n", 2, "--profile", program("traced"), "bounce", 12).stderr,
            "Sendrecv.* 96 B\n",
        )
        trace = self.folder() / "run.json"
        self.succeeds(mpiexec("-n", 2, "--trace", trace, WORK, "partitioned"))
        flows = [
            event["args"]
            for event in json.loads(trace.read_text())["traceEvents"]
            if event["ph"] == "f"
        ]
        self.assertEqual(flows, [{"tag": 4, "bytes": 64}])
