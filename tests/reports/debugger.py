"""One gdb for several ranks, in a terminal and through its machine interface."""

from background import Background, Terminal
from marks import WRAPPED, at, within
from scenario import MPIEXEC, Scenario, mpiexec, needs, unsanitized


@unsanitized
@needs("gdb")
class InTerminal(Scenario):
    def start(self, *job):
        self.terminal = Terminal(self)
        self.terminal.start(MPIEXEC, *job)
        self.terminal.expect(r"\(gdb\) ")

    def ask(self, command):
        self.terminal.type(command + "\n")
        return self.terminal.expect(r"([\s\S]*?)\(gdb\) ")[1]

    def quit(self):
        self.terminal.type("quit\n")
        return self.terminal.exit_code()

    def test_one_breakpoint_serves_all_and_a_step_moves_one(self):
        self.start("-n", 3, "--gdb", "all", WRAPPED, "queues")
        self.ask(f"break {at('the breakpoint')} if $rank() == 1")
        self.assertIn('"rank 1" hit Breakpoint', self.ask("run"))
        before = self.ask("mpi-stacks")
        self.ask("next")
        self.ask("next")
        self.assertIn("= 11", self.ask("print steps"))
        self.assertNotIn("took", before + self.ask("info threads"))
        self.assertRegex(self.ask("mpi-queues"), "unexpected message: rank 0 sent .* tag 6")
        queues = self.ask("mpi-queues 0")
        self.assertRegex(queues, r"pending send: MPI_Issend\(.*tag=6")
        self.assertRegex(queues, r"pending receive: MPI_Irecv\(.*tag=5")
        self.assertIn("[rank 0]", self.ask("rank 0"))
        self.assertIn("no rank 3", self.ask("rank 3"))
        self.assertIn("exited normally", self.ask("continue"))
        self.assertEqual(self.quit(), 0)

    def test_a_step_into_a_wait_for_stopped_ranks_comes_back(self):
        self.start("-n", 2, "--gdb", "0", "--gdb", "1", WRAPPED, "ring")
        self.ask(f"break {at('round the ring')}")
        self.ask("run")
        self.assertIn("waits in MPI while other ranks are stopped", self.ask("next"))
        self.assertRegex(self.ask("next"), r"still in the call[\s\S]*receive_from")
        self.assertEqual(self.quit(), 1)

    def test_a_deadlock_stops_at_the_prompt_with_the_ranks_alive(self):
        self.start("-n", 3, "--gdb", "1-2", WRAPPED, "ring")
        self.assertRegex(self.ask("run"), r"mpiexec: deadlock: [\s\S]* receive_from \(rank=2")
        self.assertIn("receive_from (rank=0", self.ask("rank 2"))
        self.assertRegex(
            self.ask("mpi-stacks"), rf"ranks 0-2 +in receive_from\n.*{at('round the ring')}"
        )
        self.assertIn("cannot go on", self.ask("continue"))
        self.assertEqual(self.quit(), 1)

    def test_a_crash(self):
        self.start("-n", 2, "--gdb", "all", WRAPPED, "crash")
        self.assertRegex(
            self.ask("run"), rf"rank 1 crashed [\s\S]*#\d+ .*crash .*{at('the crash')}"
        )
        self.assertEqual(self.quit(), 139)

    def test_a_finding_stops_at_its_call_and_can_be_continued(self):
        self.start("-n", 2, "--check", "--gdb", "all", WRAPPED, "types")
        self.assertRegex(
            self.ask("run"), rf"type-mismatch[\s\S]*#\d+ .*\s.*{within('the receive')}"
        )
        self.assertIn(at("the second floats"), self.ask("continue"))
        self.assertIn("exited normally", self.ask("continue"))
        self.assertEqual(self.quit(), 1)

    def test_ctrl_c_stops_the_ranks_and_not_the_job(self):
        self.start("-n", 2, "--gdb", "all", WRAPPED, "computes")
        self.ask("break compute")
        self.ask("run")
        self.ask("delete")
        self.terminal.type("continue\n")
        self.terminal.expect("Continuing")
        self.terminal.type("\x03")
        self.terminal.expect(r"SIGINT[\s\S]*\(gdb\) ")
        self.assertEqual(self.quit(), 1)

    def test_a_seed_replays(self):
        job = "-n", 2, WRAPPED, "broadcast_first"
        seed = mpiexec("--explore", 20, *job).stderr.split("--seed ")[1].split()[0]
        self.start("--seed", seed, "--gdb", "all", *job)
        self.assertIn("this seed makes MPI_Bcast wait", self.ask("run"))
        self.assertEqual(self.quit(), 1)

    def test_ranks_stop_in_the_sends_that_are_not_buffered(self):
        self.start("-n", 2, "--check", "--gdb", "all", WRAPPED, "careless")
        self.assertIn("'continue' tries buffering", self.ask("run"))
        for rank in range(2):
            self.assertIn("pending send: MPI_Send", self.ask(f"mpi-queues {rank}"))
        self.assertIn("[buffering]", self.ask("continue"))
        self.assertEqual(self.quit(), 1)

    def test_a_failing_outcome_replays(self):
        job = "-n", 2, WRAPPED, "broadcast_first"
        choices = mpiexec("--explore", "all", *job).stderr.split("--replay ")[1].split()[0]
        self.start("--replay", choices, "--gdb", "all", *job)
        self.assertIn("this run makes MPI_Bcast wait", self.ask("run"))
        self.assertEqual(self.quit(), 1)


@unsanitized
@needs("gdb")
class InEditor(Scenario):
    def test_the_machine_interface_as_vs_code_uses_it(self):
        job = "-n", 2, "--gdb", "all", WRAPPED, "queues"
        editor = Background(self, MPIEXEC, "--interpreter=mi", "--tty=/dev/null", *job)
        editor.expect(r"\(gdb\) ")

        def ask(command, answer):
            editor.type(f"7{command}\n")
            return editor.expect(answer)

        ask(f"-break-insert -f {at('the breakpoint')}", r"7\^done")
        ask("-exec-continue", r'\*stopped,reason="breakpoint-hit".*func="queues"')
        ask("-thread-info", r'7\^done.*name="rank 0".*name="rank 1"')
        ask("-break-delete", r"7\^done")
        ask("-exec-continue", r'\*stopped,reason="exited-normally"')
        editor.type("-gdb-exit\n")
        self.assertEqual(editor.finish(), 0)
        self.assertNotIn("took", editor.unread)


class Flags(Scenario):
    def test_ranks_that_the_job_lacks(self):
        self.fails(mpiexec("-n", 2, "--gdb", "0,2", WRAPPED), 2, "--gdb is 2")
        self.fails(mpiexec("--gdb", "0,", WRAPPED), 2, "--gdb is ''")
