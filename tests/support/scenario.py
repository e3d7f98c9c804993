"""Helpers for tests that use minimpi as a user does, and the runner of such tests.

    MINIMPI_BUILD=build python3 tests/support/scenario.py FILE [PART_OF_A_NAME ...]
"""

import atexit
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["MINIMPI_BUILD"]).resolve()
EXAMPLES = SOURCE / "examples"
MPIEXEC = BUILD / "launcher" / "mpiexec"
IS_SANITIZED = os.environ.get("MINIMPI_SANITIZER", "none") != "none"
# Only ends a hang: no test asserts how long something takes. Some sanitized jobs take 20 s.
PATIENCE = float(os.environ.get("MINIMPI_PATIENCE", 180 if IS_SANITIZED else 60))
# With this environment, what a program calls counts as tested. So the scenario must check it.
AUDIT = {"LD_AUDIT": BUILD / "tests/libcall_log.so", "MINIMPI_CALL_LOG": BUILD / "tests/calls.log"}
COUNTED = {} if IS_SANITIZED else AUDIT


def program(name):
    """The executable of an entry in program_tests."""
    return BUILD / "tests" / name


def run(*command, env=None, **options):
    """Runs a command to its end, and captures its output. `env` adds to the environment."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    defaults = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, timeout=PATIENCE)
    return subprocess.run(
        [str(word) for word in command], env={**os.environ, **(env or {})}, **defaults | options
    )


def mpiexec(*arguments, **options):
    return run(MPIEXEC, *arguments, **options)


def under(setup, *command):
    """The command, to be run after a line of shell such as `ulimit -v 1000`."""
    return ["bash", "-c", f'{setup} && exec "$@"', "bash", *command]


@functools.cache
def installed():
    """The prefix of a copy that was installed and then moved. Only for toolchain_tests."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    stage = folder / "stage"
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", stage).check_returncode()
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    (prefix,) = [option["value"] for option in options if option["name"] == "prefix"]
    return (stage / prefix.lstrip("/")).rename(folder / "moved here")


def tool(name):
    """mpicc, mpiexec or the like, from the installed copy."""
    return installed() / "bin" / name


def needs(*commands):
    """Skips a test where one of these is not installed."""
    missing = [command for command in commands if not shutil.which(command)]
    return unittest.skipIf(missing, f"needs {' and '.join(missing)}")


needs_fortran = unittest.skipUnless((BUILD / "launcher/mpifort").exists(), "needs Fortran")
unsanitized = unittest.skipIf(IS_SANITIZED, "a sanitizer is in the way")


def site(source, mark):
    """'file.c:12', for the one line of a file that holds `mark`. Paths start in tests/."""
    path = SOURCE / "tests" / source
    (number,) = [n for n, line in enumerate(path.read_text().splitlines(), 1) if mark in line]
    return f"{path.name}:{number}"


class Scenario(unittest.TestCase):
    def folder(self):
        """A new, empty folder, which is removed after the test."""
        made = tempfile.TemporaryDirectory()
        self.addCleanup(made.cleanup)
        return Path(made.name)

    def succeeds(self, result):
        """Returns the standard output."""
        self.assertEqual(result.returncode, 0, f"{result.args}\n{result.stdout}{result.stderr}")
        return result.stdout

    def compiled(self, wrapper, source, *flags):
        """The program that an installed wrapper makes of a source."""
        folder = self.folder()
        self.succeeds(run(tool(wrapper), "-g", source, *flags, cwd=folder))
        return folder / "a.out"

    def greets(self, hello):
        """A build of examples/hello runs under the installed launcher."""
        lines = self.succeeds(run(tool("mpiexec"), "-n", 2, hello)).splitlines()
        self.assertEqual(sorted(lines), ["hello from rank 0 of 2", "hello from rank 1 of 2"])

    def fails(self, result, code, *phrases):
        """It ended with `code` (None for any but 0), and its standard error has each phrase."""
        if code is None:
            self.assertNotEqual(result.returncode, 0, result.stderr)
        else:
            self.assertEqual(result.returncode, code, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)


class TapResult(unittest.TestResult):
    """Reports in the Test Anything Protocol, so that Meson shows each test and each skip."""

    reported = 0

    def report(self, verdict, test, note=""):
        self.reported += 1
        print(verdict, self.reported, "-", test.id().replace("#", ""), note, flush=True)

    def addSuccess(self, test):
        self.report("ok", test)

    def addSkip(self, test, reason):
        self.report("ok", test, f"# SKIP {reason}")

    def addError(self, test, err):
        super().addError(test, err)
        self.report("not ok", test)
        print(test.id(), self.errors[-1][1], sep="\n", file=sys.stderr)

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err is not None:
            self.addError(subtest, err)


def main():
    # nohup and a shell's & ignore these, and the programs under test would inherit that.
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    file = Path(sys.argv[1]).resolve()
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{part}*" for part in sys.argv[2:]] or None
    result = TapResult()
    loader.discover(str(file.parent), file.name).run(result)
    print(f"1..{result.reported}")
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
