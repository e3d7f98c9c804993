"""--trace FILE.json and --profile."""

import json
import signal
from collections import Counter

from background import Background
from scenario import MPIEXEC, Scenario, mpiexec, needs_fortran, program, site

TRACED = program("traced")


class TraceEvents(Scenario):
    def setUp(self):
        self.path = self.folder() / "run.json"

    def trace(self, *arguments, code=0):
        self.result = mpiexec("--trace", self.path, *arguments)
        self.fails(self.result, code)
        return self.read()

    def read(self):
        whole = json.loads(self.path.read_text())
        self.events, self.about = whole["traceEvents"], whole["otherData"]
        return [event for event in self.events if event["ph"] == "X"]

    def slice_around(self, slices, event):
        (found,) = [
            each
            for each in slices
            if each["tid"] == event["tid"] and 0 <= event["ts"] - each["ts"] < each["dur"]
        ]
        return found

    def test_a_slice_for_each_call_and_a_flow_for_each_message(self):
        slices = self.trace("-n", 4, TRACED, "ring", "loop")
        self.assertEqual(self.about["version"], 1)
        calls = "Init_thread Comm_rank Comm_size Comm_dup Comm_set_name Irecv Send Wait Allreduce"
        calls = ["MPI_" + call for call in calls.split() + ["Comm_free", "Finalize"]]
        for pid in range(1, 5):
            self.assertEqual([each["name"] for each in slices if each["pid"] == pid], calls)

        ends = {event["id"]: event for event in self.events if event["ph"] == "f"}
        starts = [event for event in self.events if event["ph"] == "s"]
        self.assertEqual(sorted(event["pid"] for event in starts), [1, 2, 3, 4])
        for start in starts:
            send, wait = (self.slice_around(slices, end) for end in (start, ends[start["id"]]))
            count, receiver = 100 * start["pid"], start["pid"] % 4
            arguments = f"count={count}, MPI_INT, dest={receiver}, tag=5, loop"
            self.assertEqual(send["args"]["arguments"], arguments)
            self.assertEqual(send["args"]["source"], site("trace/traced.c", "the send"))
            self.assertEqual((wait["name"], wait["pid"] - 1), ("MPI_Wait", receiver))
            self.assertEqual(start["args"], {"tag": 5, "bytes": 4 * count})

    def test_names_stay_text(self):
        name = '"\\</script>\u00e9%s'
        slices = self.trace("-n", 2, TRACED, "ring", name)
        self.assertTrue(self.about["command"].endswith(name))
        self.assertTrue(slices[-3]["args"]["arguments"].endswith(name))

    def test_threads_have_tracks_of_their_own(self):
        slices = self.trace("-n", 2, TRACED, "threads")
        tracks = Counter(each["tid"] for each in slices if each["name"] == "MPI_Sendrecv_replace")
        self.assertEqual(list(tracks.values()), [50] * 4)

    def stuck(self, slices):
        return [(each["pid"] - 1, each["name"]) for each in slices if each["args"].get("stuck")]

    def test_deadlock(self):
        slices = self.trace("-n", 2, program("stuck"), "tag", code=1)
        self.assertEqual(self.stuck(slices), [(0, "MPI_Recv"), (1, "MPI_Finalize")])
        self.assertIn("deadlock", self.about["failure"])

    def test_killed_rank_and_timeout(self):
        for mode, code in ("kill", 137), ("assert", 134), ("spin", 124):
            slices = self.trace("-n", 2, "--timeout", 2, program("endings"), mode, code=code)
            self.assertEqual(self.stuck(slices), [(0, "MPI_Barrier")])

    def test_a_trial_of_buffering_is_left_out(self):
        job = "-n", 2, program("wrapped"), "careless"
        replay = mpiexec("--explore", "all", *job).stderr.split("--replay ")[1].split()[0]
        slices = self.trace("--replay", replay, *job, code=1)
        self.assertEqual(self.stuck(slices), [(0, "MPI_Send"), (1, "MPI_Send")])
        self.assertNotIn("MPI_Recv", [each["name"] for each in slices])

    def test_interruption(self):
        job = Background(self, MPIEXEC, "-n", 2, "--trace", self.path, program("talk"), "ask")
        job.expect("How many")
        job.process.send_signal(signal.SIGINT)
        self.assertEqual(job.finish(), 130)
        self.assertIn("MPI_Barrier", [each["name"] for each in self.read()])

    def test_with_seed_and_check(self):
        slices = self.trace("-n", 3, "--seed", 1, "--check", program("racing"), "wildcard")
        self.assertEqual(sum(each["name"] == "MPI_Recv" for each in slices), 2)
        self.assertEqual(sum(event["ph"] == "f" for event in self.events), 2)

    @needs_fortran
    def test_fortran(self):
        slices = self.trace("-n", 2, program("stuck_fortran"), "tag", code=1)
        sources = {each["name"]: each["args"]["source"] for each in slices}
        self.assertEqual(sources["MPI_Recv"], site("launcher/stuck.f90", "the receive"))

    def test_the_limit(self):
        slices = self.trace("-n", 2, "--trace-limit", 1, TRACED, "bounce", 10000)
        self.assertIn(len(slices), range(1000, 20000))
        self.assertEqual(self.stuck(slices), [])
        for said in self.result.stderr, self.about["cut"]:
            self.assertIn("limit of 1 MiB", said)

    def test_an_unwritable_path_is_refused_before_the_start(self):
        result = mpiexec("--trace", "/nowhere/run.html", "echo", "started")
        self.fails(result, 2, "/nowhere/run.html")
        self.assertEqual(result.stdout, "")

    def test_a_program_without_mpi(self):
        self.assertEqual(self.trace("true"), [])
        self.assertIn("no MPI call", self.result.stderr)


class Profile(Scenario):
    def test_a_job_that_does_not_get_to_its_end(self):
        result = mpiexec("-n", 2, "--profile", "--timeout", 2, program("endings"), "spin")
        self.fails(result, 124, "waited most for rank 1")
        self.assertNotIn("critical path", result.stderr)
        result = mpiexec("-n", 3, "--profile", "--timeout", 2, program("wrapped"), "idlers")
        self.fails(result, 124, "waited most for rank 2")
        result = mpiexec("-n", 2, "--profile", program("stuck"), "tag")
        self.fails(result, 1, "deadlock", "kept others waiting")
        self.assertNotIn("waited most", result.stderr)

    def test_calls_bytes_and_the_late_rank(self):
        result = mpiexec("-n", 4, "--profile", TRACED, "ring", "loop")
        self.fails(result, 0, "waited most for rank 2")
        for call, mark, size in ("Send", "the send", "3.91 KiB"), ("Allreduce", "the sum", "160 B"):
            where = site("trace/traced.c", mark)
            self.assertRegex(result.stderr, rf"MPI_{call} +{where} +4 .* {size}\n")
