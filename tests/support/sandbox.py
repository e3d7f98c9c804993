"""For tests that install packages: a view of this machine whose changes are thrown away."""

import os
import subprocess
import unittest
from pathlib import Path

from scenario import SOURCE, Scenario, run

# A container mounts the two files of /etc by themselves, so an overlay would hide them.
MOUNTS = """
mount -t tmpfs changes "$0"
mkdir -p "$0/etc/upper" && cp /etc/hosts /etc/resolv.conf "$0/etc/upper"
for folder; do
  mkdir -p "$0$folder/upper" "$0$folder/work"
  mount -t overlay -o "lowerdir=$folder,upperdir=$0$folder/upper,workdir=$0$folder/work" o "$folder"
done
echo ready && exec cat
"""
APT = ["apt-get", "-y", "-qq", "--no-install-recommends"]


class InSandbox(Scenario):
    def setUp(self):
        if os.geteuid() != 0 or not Path("/etc/debian_version").exists():
            raise unittest.SkipTest("needs root, on Debian or Ubuntu")
        folders = ["/etc", "/usr", "/var", Path.home(), SOURCE]
        command = ["unshare", "--mount", "sh", "-ec", MOUNTS, self.folder(), *folders]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.holder = self.enterContext(subprocess.Popen(command, text=True, **pipes))
        if not self.holder.stdout.readline():
            raise unittest.SkipTest(f"needs overlay mounts: {self.holder.stderr.read().strip()}")

    def inside(self, *command, cwd="/", env=None, **options):
        enter = ["nsenter", "--mount", f"--target={self.holder.pid}", "env", "-C", cwd]
        variables = {"DEBIAN_FRONTEND": "noninteractive", **(env or {})}
        return run(*enter, *command, env=variables, **{"timeout": 600} | options)

    def step(self, *command, **options):
        return self.succeeds(self.inside(*command, **options))
