"""Counts the tests in Meson's logs, and repeats the failures: tally.py FAILED_STAGES LOG..."""

import json
import sys
from collections import Counter
from pathlib import Path


def verdicts(test):
    """One for each scenario in a file of them; else one for the whole test."""
    lines = [line for line in test["stdout"].splitlines() if line.startswith(("ok ", "not ok "))]
    for line in lines:
        yield "failed" if line.startswith("not") else "skipped" if "# SKIP" in line else "passed"
    whole = {"OK": "passed", "SKIP": "skipped"}.get(test["result"], "failed")
    if not lines or (whole == "failed" and all(line.startswith("ok") for line in lines)):
        yield whole


def repeat(test, log):
    """A viewer may keep only the end of a long log, so that must say why a test failed."""
    print(f"failed: {test['name']} ({test['result']}, in {log})")
    print(*(test["stdout"] + test.get("stderr", "")).splitlines()[-30:], sep="\n")


def main():
    counts = Counter()
    for log in filter(Path.exists, map(Path, sys.argv[2:])):
        for line in log.read_text().splitlines():
            test = json.loads(line)
            counts.update(verdicts(test))
            if "failed" in verdicts(test):
                repeat(test, log)
    # A stage can fail with no failed test: in a build, or in a linter.
    failed = max(counts["failed"], int(sys.argv[1]))
    print(f"{counts['skipped']} skipped")
    print(f"{counts['passed']} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
