"""Runs inside the gdb of `mpiexec --gdb`. See debugger.hpp for the questions that it asks."""

import os
import signal
from collections.abc import Callable
from typing import Any

import gdb  # type: ignore[import]

MOST_FRAMES = 64
# SI_USER
SENT_BY_PROCESS = 0
SETTINGS = (
    "set confirm off",
    "set pagination off",
    # A rank may load its libraries later.
    "set breakpoint pending on",
    # `continue` runs all ranks.
    "set schedule-multiple on",
    "set print inferior-events off",
    # The library's handler reports a crash, and mpiexec then brings up the prompt.
    "handle SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT nostop noprint pass",
    "handle SIGQUIT nostop noprint pass",
)


def quietly(command: str) -> None:
    gdb.execute(command, to_string=True)


def frames_of_selected_thread() -> list[Any]:
    """Without inlined ones, which share the address of the next."""
    frames: list[Any] = []
    frame = gdb.newest_frame()
    while frame is not None and len(frames) < MOST_FRAMES:
        if frame.newer() is None or frame.newer().type() != gdb.INLINE_FRAME:
            frames.append(frame)
        frame = frame.older()
    return frames


def return_addresses(frames: list[Any]) -> str:
    """A frame that was interrupted is at an instruction, and the others are just after one."""

    def was_interrupted(frame: Any) -> bool:
        return frame.newer() is None or frame.newer().type() == gdb.SIGTRAMP_FRAME

    return " ".join(str(frame.pc() + was_interrupted(frame)) for frame in frames)


class Job:
    def __init__(self, launcher: int, questions: int, answers: int) -> None:
        self.launcher = launcher
        self.questions = questions
        self.answers = answers
        self.inferiors: dict[int, Any] = {}
        self.has_rank_exited = False
        self.was_interrupted = False

    def attach(self, processes: dict[int, int]) -> None:
        for rank, pid in processes.items():
            if self.inferiors:
                quietly("add-inferior")
                quietly(f"inferior {max(inferior.num for inferior in gdb.inferiors())}")
            quietly(f"attach {pid}")
            self.inferiors[rank] = gdb.selected_inferior()
            self.main_thread(rank).name = f"rank {rank}"
        self.main_thread(min(processes)).switch()
        self.ask("attached")

    def ask(self, question: str) -> str:
        with open(self.questions, "w", encoding="utf-8", closefd=False) as pipe:
            pipe.write(question + "\n")
        os.kill(self.launcher, signal.SIGURG)
        answer = b""
        while not answer.endswith(b"\0") and (piece := os.read(self.answers, 65536)):
            answer += piece
        return answer.rstrip(b"\0").decode(errors="replace")

    def live_ranks(self) -> list[int]:
        return [rank for rank, inferior in self.inferiors.items() if inferior.pid != 0]

    def selected_rank(self) -> int:
        return next(r for r, one in self.inferiors.items() if one == gdb.selected_inferior())

    def main_thread(self, rank: int) -> Any:
        return min(self.inferiors[rank].threads(), key=lambda thread: int(thread.num))

    def show_own_frame(self) -> None:
        frames = frames_of_selected_thread()
        frames[int(self.ask(f"frame {self.selected_rank()} {return_addresses(frames)}"))].select()
        gdb.execute("frame")

    def on_stop(self, event: Any) -> None:
        # To gdb, mpiexec's SIGTRAP is like the end of a step. But it comes from a process.
        is_sent = int(gdb.parse_and_eval("$_siginfo")["si_code"]) == SENT_BY_PROCESS
        self.was_interrupted = is_sent or getattr(event, "stop_signal", "") == "SIGINT"

    def on_exit(self, _: Any) -> None:
        self.has_rank_exited = True

    def before_prompt(self) -> None:
        # gdb stops all ranks when one exits, which nobody asked for.
        while self.has_rank_exited and self.live_ranks():
            self.has_rank_exited = False
            self.main_thread(self.live_ranks()[0]).switch()
            gdb.execute("continue")
        if self.was_interrupted:
            self.was_interrupted = False
            self.show_own_frame()

    def before_step(self, _: str) -> None:
        """Return to the selected frame, as gdb would step in the innermost one."""
        own = gdb.selected_frame()
        inner, line = own.newer(), own.find_sal().line
        if inner is None:
            return
        inner.select()
        quietly("with scheduler-locking on -- finish")
        if gdb.newest_frame() != own:
            raise gdb.GdbError("The rank is still in the call.")
        if own.find_sal().line != line:
            raise gdb.GdbError("The call has returned.")  # That ends the command.

    # The commands. Their help is their documentation.

    def run(self, arguments: str) -> None:
        """Let all ranks go on. mpiexec has started them already."""
        if arguments:
            raise gdb.GdbError("Give the program's arguments to mpiexec.")
        if not self.live_ranks():
            raise gdb.GdbError("The job has ended. Start mpiexec again.")
        gdb.execute("continue")

    def start(self, arguments: str) -> None:
        """Let all ranks go on, until one reaches main."""
        gdb.execute("tbreak main")
        self.run(arguments)

    def rank(self, arguments: str) -> None:
        """Select a rank, and show where it is. Usage: rank [N]"""
        if arguments:
            if arguments not in map(str, self.live_ranks()):
                ranks = ", ".join(map(str, self.live_ranks()))
                raise gdb.GdbError(f"gdb has no rank {arguments}. It has: {ranks}")
            self.main_thread(int(arguments)).switch()
        gdb.write(f"[rank {self.selected_rank()}]\n")
        self.show_own_frame()

    def stacks(self, _: str) -> None:
        """Show where every rank is. Ranks with one stack share it."""
        thread = gdb.selected_thread()
        frame = gdb.selected_frame() if thread is not None else None
        stacks = ""
        for rank in self.live_ranks():
            self.main_thread(rank).switch()
            stacks += f"{rank} {return_addresses(frames_of_selected_thread())};"
        if frame is not None:
            thread.switch()
            frame.select()
        gdb.write(self.ask(f"stacks {stacks}"))

    def queues(self, arguments: str) -> None:
        """Show pending sends, receives and unexpected messages. Usage: mpi-queues [RANK...|all]

        They are those of the selected rank by default, as of its latest MPI call."""
        ranks = arguments.replace(",", " ").split() or [str(self.selected_rank())]
        if ranks != ["all"] and not all(rank.isdecimal() for rank in ranks):
            raise gdb.GdbError("Usage: mpi-queues [RANK...|all]")
        gdb.write(self.ask(f"queues {' '.join(ranks)}"))


def add_command(name: str, action: Callable[[str], None]) -> None:
    def invoke(command: Any, arguments: str, _: bool) -> None:
        command.dont_repeat()
        action(arguments.strip())

    type("Command", (gdb.Command,), {"__doc__": action.__doc__, "invoke": invoke})(
        name, gdb.COMMAND_RUNNING
    )


def attach_job(launcher: int, questions: int, answers: int, processes: dict[int, int]) -> None:
    """`processes` has the process id of each rank."""
    job = Job(launcher, questions, answers)
    try:
        for setting in SETTINGS:
            quietly(setting)
        job.attach(processes)
    except gdb.error as error:
        gdb.write(f"mpiexec: gdb cannot attach to the ranks: {error}\n", gdb.STDERR)
        gdb.execute("quit 1")
    quietly("set scheduler-locking step")  # A step moves only one rank.
    quietly("set print inferior-events on")
    commands = {"run": job.run, "start": job.start, "rank": job.rank}
    for name, action in {**commands, "mpi-stacks": job.stacks, "mpi-queues": job.queues}.items():
        add_command(name, action)
    members = {"__doc__": "The selected rank.", "invoke": lambda _: job.selected_rank()}
    type("Function", (gdb.Function,), members)("rank")
    add_command("mpi-return", job.before_step)
    for step in "next", "step":
        quietly(f"define hook-{step}\nmpi-return\nend")
    gdb.events.stop.connect(job.on_stop)
    gdb.events.exited.connect(job.on_exit)
    gdb.events.before_prompt.connect(job.before_prompt)
    gdb.write(
        "The ranks wait before main. Set breakpoints, then 'run'.\n"
        "'rank N' selects a rank; 'mpi-stacks' and 'mpi-queues' show what the ranks wait for.\n"
    )
