"""Job files and host files, as people write them."""

import os
import socket
from pathlib import Path

from scenario import Scenario, mpiexec

HAS_IPV6 = Path("/proc/net/if_inet6").exists()
SAY = "sh -c 'echo $PMI_RANK $0 $A'"


class WithFile(Scenario):
    def start(self, contents, *arguments):
        folder = self.folder()
        (folder / "file").write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return mpiexec(*arguments, cwd=folder)


class JobFiles(WithFile):
    def lines(self, contents, *arguments):
        return sorted(self.succeeds(self.start(contents, *arguments)).splitlines())

    def test_both_dialects(self):
        for contents in (
            f"-n 1 {SAY} a\n-n 2 {SAY} b\n",
            f"{SAY} a : -np 2 {SAY} b",
            f"\ufeff# one\r\n\r\n\t-n 1  {SAY} a # and\r\n-n 2 \\ \r\n  {SAY} \\\r\nb\r\n \r\n",
            f'// it\'s a comment\r-np 1 --host localhost {SAY} "a" // too\r-np 2 {SAY} b \\',
            f"--timeout 600\n{SAY} a :\n-n 2 {SAY} b\n",
        ):
            for flag in "-configfile", "--app":
                with self.subTest(contents):
                    self.assertEqual(self.lines(contents, flag, "file"), ["0 a", "1 b", "2 b"])

    def test_arguments_stay_as_they_are(self):
        contents = r"""printf <%s> "two  words" a#b '#' //path $A it"'"s C:\x ''"""
        wanted = r"<two  words><a#b><#><//path><$A><it's><C:\x><>"
        self.assertEqual(self.lines(contents, "--app", "file"), [wanted])

    def test_the_command_line_gives_defaults(self):
        contents = f"{SAY} a\n-n 1 -x A=own {SAY} b\n-n 1 {SAY} c\n"
        lines = self.lines(contents, "-n", 2, "-x", "A=all", "-configfile", "file")
        self.assertEqual(lines, ["0 a all", "1 a all", "2 b own", "3 c all"])

    def test_mistakes_name_their_line(self):
        for contents, phrase in {
            "true\n\n-n two true": "file:3: the number of ranks is 'two'",
            "#\n-n 2 \\\n--timout 1 true": "file:2: unknown option",
            "true\n-n 2\ntrue": "file:2: no program",
            "echo it's": "file:1: a quote is not closed",
            "-configfile file": "file:1: '-configfile' belongs on the command line",
            "--explore 2 true": "file:1: '--explore' belongs on the command line",
            "# nothing\n": "names no program",
            "true\n".encode("utf-16"): "UTF-16",
        }.items():
            with self.subTest(contents):
                self.fails(self.start(contents, "-configfile", "file"), 2, phrase)
        self.fails(self.start("true", "-configfile", "file", "false"), 2, "'false' cannot follow")


class HostFiles(WithFile):
    def ranks(self, contents):
        result = self.start(contents, "--hostfile", "file", "echo")
        self.assertEqual(result.stderr, "")
        return len(self.succeeds(result))

    def test_ways_to_give_three_slots(self):
        for contents in (
            "localhost slots=3\n",
            "localhost:3",
            "localhost cpu=3",
            "localhost count=3 user-name=me port=22",
            "localhost max_slots=3",
            "localhost slots-max=8 slots=3",
            "me@localhost:3 ifhn=localhost binding=user:0,1",
            "::1 slots=2\nlocalhost slots=0\n127.0.1.1",
            "# this machine\r\n\r\n  LocalHost\tSlots = 3 max_slots=8 # three\r\n",
            "// one\nlocalhost /* slots=9\nelsewhere */\nlocalhost:2",
            "\ufefflocalhost\r127.0.0.1\rlocalhost\r",
        ):
            with self.subTest(contents):
                self.assertEqual(self.ranks(contents), 3)

    def test_a_slot_for_each_core(self):
        for contents in "localhost:*", "localhost slots=auto":
            self.assertIn(self.ranks(contents), range(1, len(os.sched_getaffinity(0)) + 1))

    def test_the_addresses_of_this_machine(self):
        routes = Path("/proc/net/fib_trie").read_text().split("|-- ")[1:]
        addresses = {route.split()[0] for route in routes if "/32 host LOCAL" in route}
        for line in Path("/proc/net/if_inet6").read_text().splitlines() if HAS_IPV6 else []:
            addresses.add(socket.inet_ntop(socket.AF_INET6, bytes.fromhex(line.split()[0])))
        self.assertEqual(self.ranks("\n".join(addresses)), len(addresses))

    def test_a_doubt_is_refused_unless_the_ranks_are_given(self):
        for contents, phrase in {
            "localhost\nlocalhost slot=4": "file:2: 'slot' is not understood",
            "localhost 4": "file:1: '4' is not understood",
            "localhost slots": "file:1: 'slots' is not understood",
            "localhost slots=four": "file:1: the host 'localhost' has 'four' slots",
            "localhost:4000\nlocalhost:97": "file:2: the host 'localhost' has '97' slots",
            "localhost /* slots=2": "file:1: a comment is not closed",
            "": "has no slots",
            "# localhost\n": "has no slots",
        }.items():
            with self.subTest(contents):
                self.fails(self.start(contents, "-f", "file", "echo"), 2, phrase)
                result = self.start(contents, "-f", "file", "-n", 2, "echo")
                self.fails(result, 0, "mpiexec: warning: ", phrase)
                self.assertEqual(result.stdout, "\n\n")

    def test_another_machine_is_always_refused(self):
        result = self.start("localhost\nnode7.invalid\n", "-f", "file", "-n", 1, "true")
        self.fails(result, 2, "file:2: 'node7.invalid' is not this machine")
