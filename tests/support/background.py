"""Commands that a test talks to while they run: through pipes, or in a terminal."""

import contextlib
import os
import pty
import re
import select
import signal
import subprocess
import time
from pathlib import Path

from scenario import PATIENCE


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


def children_of(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return []


def state_of(pid):
    """The letter that ps shows."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]


class Conversation:
    """Reads from the descriptor `reader`, and writes to `writer`."""

    unread = ""

    def read_more(self):
        """False at the end."""
        assert select.select([self.reader], [], [], PATIENCE)[0], f"silence after:\n{self.unread}"
        piece = b""
        with contextlib.suppress(OSError):  # A terminal's way to end.
            piece = os.read(self.reader, 65536)
        self.unread += piece.decode(errors="replace").replace("\r", "")
        return bool(piece)

    def expect(self, pattern):
        """Reads up to a regular expression, and returns the match."""
        deadline = time.monotonic() + PATIENCE
        while not (match := re.search(pattern, self.unread)):
            is_early = time.monotonic() < deadline
            assert is_early and self.read_more(), f"no '{pattern}' in:\n{self.unread}"
        self.unread = self.unread[match.end() :]
        return match

    def type(self, keys):
        os.write(self.writer, keys.encode())


class Background(Conversation):
    """Its standard output and error are read as one."""

    def __init__(self, test, *command):
        # Every descendant inherits this pipe, so it ends when the last of them does.
        self.lifeline, inherited = os.pipe()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[inherited],
            start_new_session=True,
        )
        os.close(inherited)
        self.reader, self.writer = self.process.stdout.fileno(), self.process.stdin.fileno()
        test.addCleanup(self.close)

    def finish(self):
        """Returns the exit code, once no descendant is left."""
        while self.read_more():
            pass
        assert select.select([self.lifeline], [], [], PATIENCE)[0], "a process was left behind"
        return self.process.wait(PATIENCE)

    def close(self):
        with self.process:
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGKILL)
        os.close(self.lifeline)


class Terminal(Conversation):
    """An interactive shell with job control."""

    def __init__(self, test):
        self.shell, self.reader = pty.fork()
        if self.shell == 0:
            variables = {**os.environ, "PS1": "ready> ", "TERM": "dumb", "HISTFILE": ""}
            os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"], variables)
        self.writer = self.reader
        test.addCleanup(self.close)
        self.expect("ready> ")

    def start(self, *command):
        self.type(" ".join(f"'{word}'" for word in command) + "\n")
        self.expect("\n")

    def exit_code(self):
        self.expect("ready> ")
        self.type("echo code $?\n")
        return int(self.expect(r"code (\d+)\n")[1])

    def close(self):
        os.close(self.reader)
        os.waitpid(self.shell, 0)
