"""Measures minimpi beside other MPI libraries, and prints its speed-up over the fastest.

One source is built against each library. They take turns, round after round, and every result is
checked. A dash stands for a library that failed or ran out of time.
"""

import argparse
import contextlib
import fnmatch
import json
import os
import select
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from figures import OURS, Batch, summarize
from rows import OURS_ONLY, ROWS

HERE = Path(__file__).resolve().parent
CORES = sorted(os.sched_getaffinity(0))
# After the first round, a peer this many times slower than another is not run again.
HOPELESS = 5
LAUNCHES_A_ROUND = 3
# In a row of a stand-in, minimpi also takes a turn with its own binary, under this name.
OWN_ABI = "own-abi"
EMPTY_PROGRAM = """
#include <fstream>
#include <iostream>
int main() { std::cout << std::ifstream("/proc/self/smaps_rollup").rdbuf(); }
"""


@dataclass
class Library:
    name: str
    compiler: list
    launcher: list


def read_options():
    groups = ", ".join(dict.fromkeys(row.group for row in ROWS))
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", default=["table"], help=f"groups ({groups}), names or patterns")
    add("--list", action="store_true", help="print the names of the rows")
    add("--prefix", type=Path, help="where minimpi is installed (default: mpicc in PATH)")
    add(
        "--peers",
        type=Path,
        default=os.environ.get("MPI_PEERS"),
        metavar="DIR",
        help="holds bin/cc-NAME and bin/run-NAME for each peer (default: $MPI_PEERS)",
    )
    add("--peer", nargs=3, action="append", default=[], metavar=("NAME", "MPICC", "MPIEXEC"))
    add("--rounds", type=int, default=5)
    add("--time-limit", type=float, default=30, metavar="SECONDS", help="for one job")
    add("--json", type=Path, metavar="FILE", help="also write the figures there")
    options = parser.parse_args()

    chosen = {}
    for pattern in options.rows:
        found = [r for r in ROWS if pattern == r.group or fnmatch.fnmatchcase(r.name, pattern)]
        if not found:
            parser.error(f"no group or row matches '{pattern}'; see --list '*'")
        for row in found:
            chosen.setdefault(row.name, row)
    options.rows = list(chosen.values())
    return options


def find_libraries(options):
    tools = f"{options.prefix.resolve()}/bin/" if options.prefix else ""
    libraries = [Library(OURS, [tools + "mpicc"], [tools + "mpiexec"])]
    if options.peers:
        folder = options.peers.resolve()
        launchers = sorted([*folder.glob("run-*"), *folder.glob("bin/run-*")])
        if not launchers:
            sys.exit(f"bench: {options.peers} holds no run-NAME or bin/run-NAME")
        for launcher in launchers:
            name = launcher.name.removeprefix("run-")
            libraries.append(Library(name, [launcher.with_name(f"cc-{name}")], [launcher]))
    for name, compiler, launcher in options.peer:
        libraries.append(Library(name, shlex.split(compiler), shlex.split(launcher)))
    return libraries


def build(libraries, rows, folder):
    sources = [HERE / name for name in ("main.c", "timed.c", "cases.c", "once.c")]
    for library in libraries:
        output = folder / library.name
        subprocess.run([*library.compiler, "-O2", "-w", *sources, "-o", output], check=True)
    if any(row.group == "fortran" for row in rows):
        mpifort = libraries[0].compiler[0].removesuffix("mpicc") + "mpifort"
        source = HERE / "sum_allreduce.f90"
        subprocess.run([mpifort, "-O2", source, "-o", "fortran"], cwd=folder, check=True)
    if any(row.case == "unit-test" for row in rows):
        mpicxx = libraries[0].compiler[0].removesuffix("mpicc") + "mpicxx"
        subprocess.run([mpicxx, HERE / "unit_test.cpp", "-o", folder / "unit-test"], check=True)
    (folder / "line").write_bytes(bytes(4096))


def empty_program_mebibytes(folder):
    command = ["c++", "-O2", "-x", "c++", "-", "-o", folder / "empty"]
    subprocess.run(command, input=EMPTY_PROGRAM, text=True, check=True)
    words = subprocess.check_output([folder / "empty"], text=True).split()
    return int(words[words.index("Rss:") + 1]) / 1024


def warn_if_busy():
    def idle_seconds():
        lines = Path("/proc/stat").read_text().splitlines()
        ticks = {line.split()[0]: line.split()[4:5] for line in lines}
        return sum(int(ticks[f"cpu{core}"][0]) for core in CORES) / os.sysconf("SC_CLK_TCK")

    before = idle_seconds()
    time.sleep(0.5)
    busy_cores = len(CORES) - (idle_seconds() - before) / 0.5
    if busy_cores > 0.2:
        print(f"bench: warning: other processes keep {busy_cores:.1f} cores busy", file=sys.stderr)


@contextlib.contextmanager
def busy_cores(row):
    loop = ["sh", "-c", "while :; do :; done"]
    spinners = [
        subprocess.Popen(["taskset", "-c", str(core), *loop], start_new_session=row.is_apart)
        for core in CORES
        if row.is_busy
    ]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def end(job):
    """A launcher that is asked to end takes its ranks with it."""
    for number in signal.SIGTERM, signal.SIGKILL:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(job.pid, number)
            job.wait(5)


def run_jobs(command, copies, folder, time_limit):
    """Returns the output, the milliseconds that all took, and whether all succeeded."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        streams = dict(stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        start = time.perf_counter()
        jobs = [
            subprocess.Popen(command, cwd=folder, process_group=0, **streams) for _ in range(copies)
        ]
        try:
            for job in jobs:
                # Popen.wait polls, and would round short times up.
                with open(os.pidfd_open(job.pid)) as ended:
                    select.select([ended], [], [], max(start + time_limit - time.perf_counter(), 0))
            milliseconds = (time.perf_counter() - start) * 1e3
            succeeded = all(job.poll() == 0 for job in jobs)
        finally:
            for job in jobs:
                if job.poll() is None:
                    end(job)
        output.seek(0)
        return output.read(), milliseconds, succeeded


def measure_tool(library, row, folder, time_limit):
    """One figure, or None."""
    if row.case == "unit-test":
        command = [folder / "unit-test"]
        output, milliseconds, succeeded = run_jobs(command, 1, folder, time_limit)
        return milliseconds / output.count("ran a case") if succeeded else None
    figures = []
    for flags in [], ["--trace", "run.html"]:
        command = [*library.launcher, *flags, folder / library.name, "-", row.argument]
        output, _, succeeded = run_jobs(command, 1, folder, time_limit)
        if not succeeded:
            return None
        figures.append(float(output.split()[2]))
    return figures[1] - figures[0]


def measure(library, rows, folder, time_limit):
    """Runs rows that can share a job. Returns their batches, and whether the job succeeded."""
    first = rows[0]
    if first.group == "tools":
        figure = measure_tool(library, first, folder, time_limit)
        return ({}, False) if figure is None else ({first: [Batch(figure, 0, 0)]}, True)
    fits = first.ranks * first.jobs <= len(CORES) and not first.is_busy
    # Intel MPI binds by itself, and minimpi is measured as it comes.
    binding = ["--bind-to", "core"] if fits and library.name not in (OURS, OWN_ABI, "intel") else []
    binary = OURS if library.name == OWN_ABI else first.built_for or library.name
    program = folder / ("fortran" if first.group == "fortran" else binary)
    command = [*library.launcher, *binding, "-n", str(first.ranks), program]
    command += ["line" if fits and first.ranks == 2 else "-", *(row.argument for row in rows)]

    batches = defaultdict(list)
    for _ in range(LAUNCHES_A_ROUND if first.case == "launch" else 1):
        output, milliseconds, succeeded = run_jobs(command, first.jobs, folder, time_limit)
        if "bench: rank" in output:
            print(f"bench: {library.name} gave a wrong result:\n{output[-500:]}", file=sys.stderr)
            return {}, False
        if first.case == "launch":
            batches[first] += [Batch(milliseconds, 0, 0)] if succeeded else []
        else:
            for words in map(str.split, output.splitlines()):
                for row in rows:
                    if words[:2] == ["figure", row.argument] and len(words) == 5:
                        batches[row].append(Batch(*map(float, words[2:])))
        if not succeeded:
            why = "ran out of time" if milliseconds >= time_limit * 1e3 else output[-500:].strip()
            print(f"bench: {library.name}, in the job of {first.name}: {why}", file=sys.stderr)
        if not succeeded or milliseconds > 1000:
            break
    return batches, succeeded


def share_jobs(rows):
    jobs = defaultdict(list)
    for row in rows:
        shared = (row.group, row.ranks, row.is_busy, row.built_for)
        jobs[shared if row.unit == "us" else row].append(row)
    return jobs.values()


def is_hopeless(name, by_library):
    """Whether a peer need not be run again on a row."""
    peers = {
        peer: median(batch.value for batch in taken)
        for peer, taken in by_library.items()
        if taken and peer not in (OURS, OWN_ABI)
    }
    return name in peers and peers[name] > HOPELESS * min(peers.values())


def run_rounds(libraries, rows, folder, options):
    """Returns {row: {library: batches}}, and whether minimpi always succeeded."""
    if peer := rows[0].built_for:
        own_abi = Library(OWN_ABI, libraries[0].compiler, libraries[0].launcher)
        libraries = [library for library in libraries if library.name in (OURS, peer)] + [own_abi]
    results = {row: {library.name: [] for library in libraries} for row in rows}
    all_succeeded = True
    running = libraries[:1] if rows[0].group in OURS_ONLY else libraries
    with busy_cores(rows[0]):
        for number in range(options.rounds):
            turn = number % max(len(running), 1)
            for library in running[turn:] + running[:turn]:
                batches, succeeded = measure(library, rows, folder, options.time_limit)
                for row, taken in batches.items():
                    results[row][library.name] += taken
                if not succeeded:
                    all_succeeded &= library.name != OURS
                    running = [other for other in running if other is not library]
            running = [
                library
                for library in running
                if not all(is_hopeless(library.name, results[row]) for row in rows)
            ]
    return results, all_succeeded


def format_number(value):
    return "-" if value is None else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def print_line(name, unit, values, speed_up, aim, note=""):
    cells = "".join(f"{cell:>11}" for cell in [*values, speed_up])
    print(f"{name:<36}{unit:<12}{cells}{aim:>6}  {note}".rstrip(), flush=True)


def main():
    options = read_options()
    if options.list:
        print("\n".join(f"{row.group:<10}{row.name}" for row in options.rows))
        return 0
    libraries = find_libraries(options)
    names = [library.name for library in libraries]
    report = {}
    all_succeeded = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(libraries, options.rows, folder)
        warn_if_busy()
        print_line("row", "unit", names, "speed-up", "aim")
        for rows in share_jobs(options.rows):
            if rows[0].built_for not in ["", *names]:
                print(f"bench: {rows[0].name} needs the peer {rows[0].built_for}", file=sys.stderr)
                continue
            results, succeeded = run_rounds(libraries, rows, folder, options)
            all_succeeded &= succeeded
            for row in rows:
                own_abi = {OURS: results[row][OURS], OWN_ABI: results[row].pop(OWN_ABI, [])}
                values, speed_up, distances = summarize(results[row])
                if row.built_for and (share := summarize(own_abi).speed_up):
                    distances.append(f"{1 / share - 1:+.0%} on our own ABI")
                if row.case == "rank-memory":
                    empty = empty_program_mebibytes(folder)
                    values = {library: value - empty for library, value in values.items()}
                speed_up = speed_up if row.unit in ("us", "ms") else None
                is_short = row.aim and speed_up and speed_up < row.aim
                print_line(
                    row.name,
                    row.unit,
                    [format_number(values.get(library)) for library in names],
                    format_number(speed_up),
                    row.aim or "",
                    " ".join(["SHORT"] * bool(is_short) + distances),
                )
                report[row.name] = dict(unit=row.unit, values=values, speed_up=speed_up)
    if options.json:
        options.json.write_text(json.dumps(report, indent=2) + "\n")
    return 0 if all_succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
