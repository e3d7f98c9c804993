"""What the tests of all frameworks ask."""

import json
import shlex
from xml.etree import ElementTree

from scenario import Scenario, mpiexec, run


class Framework(Scenario):
    def failures_in(self, report):
        """{case: all that it says}, from a JUnit file."""
        found = {}
        for case in ElementTree.parse(report).iter("testcase"):
            said = "".join(case.itertext()) if case.find("failure") is not None else ""
            found[case.get("name")] = found.get(case.get("name"), "") + said
        return {name: said for name, said in found.items() if said}

    def assert_failures(self, report, wanted):
        found = self.failures_in(report)
        self.assertEqual(sorted(found), sorted(wanted))
        for name, phrases in wanted.items():
            for phrase in phrases:
                self.assertIn(phrase, found[name])

    def explores(self, *command):
        found = mpiexec("--explore", 50, *command)
        self.fails(found, 1, "--seed")
        for _ in range(3):
            replayed = run(*shlex.split(found.stderr.splitlines()[-1]))
            self.assertEqual(replayed.returncode, 1)

    def records(self, *command, launcher=mpiexec, **options):
        """{end of a trace's name: its ranks that made an allreduce}. The profile has it too."""
        folder = self.folder()
        result = launcher("--profile", "--trace", "run.json", *command, cwd=folder, **options)
        self.assertRegex(self.succeeds(result) + result.stderr, r"MPI_Allreduce.*:\d+")
        self.assertIn("run-*.json", result.stderr)
        found = {}
        for path in folder.glob("run-*.json"):
            events = json.loads(path.read_text())["traceEvents"]
            found[path.stem[4:]] = len({e["pid"] for e in events if e["name"] == "MPI_Allreduce"})
        return found
