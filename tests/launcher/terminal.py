"""The keys of a terminal, and a debugger in it."""

import re

from background import Terminal, state_of, wait_until
from scenario import MPIEXEC, Scenario, needs, program, site, unsanitized


class Keys(Scenario):
    def setUp(self):
        self.terminal = Terminal(self)
        self.terminal.start(MPIEXEC, "-n", 3, program("talk"), "ask")
        self.ranks = [int(self.terminal.expect(r"pid (\d+)\n")[1]) for _ in range(3)]
        self.terminal.expect(r"How many\? ")

    def answer(self):
        self.terminal.type("5\n")
        self.terminal.expect("rank 2 got 5")
        self.assertEqual(self.terminal.exit_code(), 0)

    def test_ctrl_c(self):
        self.terminal.type("\x03")
        self.terminal.expect("ended by signal 2")
        self.assertEqual(self.terminal.exit_code(), 130)
        for rank in self.ranks:
            self.assertRaises(FileNotFoundError, state_of, rank)

    def test_ctrl_z_and_fg(self):
        self.terminal.type("\x1a")
        self.terminal.expect(r"Stopped[\s\S]*ready> ")
        wait_until(lambda: all(state_of(rank) == "T" for rank in self.ranks))
        self.terminal.start("fg")
        wait_until(lambda: all(state_of(rank) != "T" for rank in self.ranks))
        self.answer()

    def test_ctrl_backslash_says_where_the_ranks_are(self):
        def shows_the_broadcast():
            self.terminal.type("\x1c")
            table = self.terminal.expect(r"where the ranks are now\n[\s\S]*?ranks? \S*2 .*\n")[0]
            where = site("launcher/talk.c", "the broadcast")
            return re.search(rf"rank 0 +sleeping, or waiting for input.*\n.* 1-2 .*{where}", table)

        wait_until(shows_the_broadcast)
        self.answer()


class Debugger(Scenario):
    @unsanitized
    @needs("gdb")
    def test_one_rank_under_gdb(self):
        terminal = Terminal(self)
        terminal.start(MPIEXEC, "-n", 3, "--gdb", 1, program("endings"), "size")
        barrier = site("launcher/endings.c", "the barrier")

        def ask(command):
            terminal.expect(r"\(gdb\) ")
            terminal.type(command + "\n")

        ask(f"break {barrier}")
        ask("run")
        ask("print rank")
        terminal.expect(r"\$1 = 1\n")
        ask("continue")
        terminal.expect(r"exited normally[\s\S]*\(gdb\) ")
        terminal.type("quit\n")
        self.assertEqual(terminal.exit_code(), 0)
