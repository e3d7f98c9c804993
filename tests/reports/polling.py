"""A loop of tests or probes that gets nowhere is explained, but not ended."""

from background import Background
from marks import WRAPPED, at, within
from scenario import MPIEXEC, Scenario, mpiexec


class Polling(Scenario):
    def assert_explained(self, report):
        self.assertRegex(report, rf"polls MPI_Iprobe\(source=1, tag=9, .* {at('the probe')}")
        self.assertRegex(report, rf"polls MPI_Test\(\) .* {at('the test')}")
        self.assertRegex(report, rf"for MPI_Irecv.*tag=7.* {at('the request')}")
        self.assertIn(
            f"hint: rank 1 sent rank 0 a message with tag 8 ({within('the send')})", report
        )

    def test_a_time_out_says_what_is_polled_for(self):
        result = mpiexec("-n", 2, "--timeout", 2, WRAPPED, "polls")
        self.fails(result, 124)
        self.assert_explained(result.stderr)

    def test_only_a_job_that_gets_nowhere_is_suspected_and_only_once(self):
        # Side by side, as each takes so long.
        jobs = {
            mode: Background(self, MPIEXEC, "-n", 2, "--timeout", 24, WRAPPED, mode)
            for mode in ("polls", "polls_slowly", "polls_and_sums")
        }
        for mode, job in jobs.items():
            with self.subTest(mode):
                self.assertEqual(job.finish(), 124)
                before, _ = job.unread.split("timed out")
                self.assertEqual(before.count("[suspected-hang]"), mode != "polls_and_sums", before)
                if mode != "polls_and_sums":
                    self.assert_explained(before)
