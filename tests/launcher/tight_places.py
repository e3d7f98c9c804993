"""Containers, limits and crowds."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from background import Background
from scenario import BUILD, MPIEXEC, Scenario, mpiexec, program, run, under, unsanitized

PLACES = program("places")


class TightPlaces(Scenario):
    def agrees(self, result, ranks):
        self.assertEqual(self.succeeds(result), f"{ranks} ranks agree\n")

    def container(self, setup):
        command = ["unshare", "--map-root-user", "--net", "--mount", *under(setup)]
        if run(*command, "true").returncode != 0:
            self.skipTest("needs namespaces")
        return command

    def test_a_cpu_quota_is_noticed(self):
        """The kernel does not enforce this one: it is only in the files that the launcher reads."""
        container = self.container(
            "mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir cpu cpu,cpuacct && "
            "for group in . *; do echo 100000 100000 >$group/cpu.max; done"
        )
        self.assertIn("room for 1\n", self.succeeds(run(*container, MPIEXEC, PLACES, "cores")))
        self.agrees(run(*container, MPIEXEC, "-n", 2, PLACES, "exchange"), 2)

    def test_no_network_and_no_room_for_files(self):
        container = self.container("mount -t tmpfs -o size=4k none /dev/shm")
        job = [MPIEXEC, "-n", 4, PLACES, "exchange"]
        self.agrees(run(*container, *job, env={"TMPDIR": "/nowhere", "HOME": "/nowhere"}), 4)

    def test_cross_memory_attach_denied(self):
        for mode in "deny-at-once", "deny-later", "deny-one-later":
            with self.subTest(mode):
                self.agrees(mpiexec("-n", 2, PLACES, mode), 2)

    def test_one_core(self):
        core = min(os.sched_getaffinity(0))
        self.agrees(run("taskset", "-c", core, MPIEXEC, "-n", 4, PLACES, "exchange"), 4)

    def test_eight_jobs_side_by_side(self):
        with ThreadPoolExecutor(8) as pool:
            for result in pool.map(lambda _: mpiexec("-n", 4, PLACES, "small"), range(8)):
                self.agrees(result, 4)

    def test_a_waiting_rank_sleeps(self):
        output = self.succeeds(mpiexec("-n", 2, PLACES, "wait"))
        # One sleep may come early, as at a page fault, and then the short one is still to end.
        self.assertRegex(output, r"^asleep, woke [01] times")

    @unsanitized
    def test_64_ranks_with_few_descriptors(self):
        self.agrees(run(*under("ulimit -n 256", MPIEXEC, "-n", 64, PLACES, "small")), 64)

    @unsanitized
    def test_1024_ranks(self):
        self.agrees(run(*under("ulimit -Sn 1024", MPIEXEC, "-n", 1024, PLACES, "small")), 1024)


class Limits(Scenario):
    def refused(self, command, phrase):
        job = Background(self, *command)
        self.assertEqual(job.finish(), 1, job.unread)
        self.assertIn(phrase, job.unread)

    @unsanitized
    def test_memory_of_the_launcher(self):
        """Each rank's lines pile up behind an unfinished one."""
        flood = "head -c 30000000 /dev/zero; sleep 600"
        result = run(
            *under("ulimit -d 120000", MPIEXEC, "-n", 16, "sh", "-c", flood),
            stdout=subprocess.DEVNULL,
        )
        self.fails(result, 1, "mpiexec: the launcher is out of memory")

    def test_ranks(self):
        self.fails(mpiexec("-n", 4097, "true"), 2, "limit of 4096")
        self.fails(mpiexec("-n", 4096, "true", ":", "true"), 2, "limit is 4096")

    @unsanitized
    def test_descriptors(self):
        self.refused(under("ulimit -n 32", MPIEXEC, "-n", 64, PLACES, "small"), "ulimit -n is 32")

    @unsanitized
    def test_memory(self):
        self.refused(under("ulimit -v 200000", MPIEXEC, "-n", 200, PLACES, "small"), "ulimit -v")

    @unsanitized
    def test_file_size(self):
        self.refused(under("ulimit -f 1000", MPIEXEC, "-n", 2, PLACES, "small"), "ulimit -f")

    @unsanitized
    def test_processes(self):
        folder = self.folder()
        folder.chmod(0o755)
        launcher = shutil.copy(BUILD / "launcher/mpiexec", folder)
        # The limit does not bind root.
        as_nobody = ["setpriv", "--reuid=65534"] if os.geteuid() == 0 else []
        job = under("cd / && ulimit -u 20", launcher, "-n", 64, "/bin/sleep", 600)
        self.refused([*as_nobody, *job], "ulimit -u is 20")
