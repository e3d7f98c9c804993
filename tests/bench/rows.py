"""The rows of the benchmark. Each runs a case of cases.c or once.c."""

from dataclasses import dataclass

KIB = 1024
MIB = 1024 * KIB
# Cases that run at a size and at a tenth of it, to show how their time grows.
GROWING = {
    "unexpected": 200_000,
    "flood": 20_000,
    "communicators": 50_000,
    "cancels": 50_000,
    "attributes": 50_000,
    "info-keys": 50_000,
    "regions": 50_000,
}
COUNTED = {*GROWING, "churn", "launch", "idle", "trace-cost"}
# Groups that measure what only minimpi has.
OURS_ONLY = {"fortran", "tools"}


@dataclass(frozen=True)
class Row:
    group: str
    case: str
    size: int = 0
    ranks: int = 2
    # The speed-up that minimpi is built to reach.
    aim: float = None
    unit: str = "us"
    # Whether a busy process runs on each core meanwhile.
    is_busy: bool = False
    # Whether those are in a session of their own, which Linux may schedule as a group.
    is_apart: bool = False
    # Copies of the job that run side by side.
    jobs: int = 1
    # The peer whose binary minimpi runs, through a stand-in.
    built_for: str = ""
    # "+unwritten", "+mapped" or "+shifted"; see timed.c.
    buffers: str = ""

    @property
    def argument(self):
        return f"{self.case}{self.buffers}:{self.size}"

    @property
    def name(self):
        size = f"-{self.size}"
        if self.case not in COUNTED:
            scale, unit = next(
                pair for pair in ((MIB, "MiB"), (KIB, "KiB"), (1, "B")) if self.size % pair[0] == 0
            )
            size = f"-{self.size // scale}{unit}"
        return "".join(
            [
                self.case,
                size if self.size else "",
                f"-n{self.ranks}",
                "-busy" if self.is_busy else "",
                "-apart" if self.is_apart else "",
                f"-x{self.jobs}" if self.jobs > 1 else "",
                f"-{self.built_for}" if self.built_for else "",
                self.buffers,
            ]
        )


def table():
    for size, aim in (8, 2.5), (KIB, 1.8), (64 * KIB, 1.5), (MIB, 1.15), (16 * MIB, 1.4):
        yield Row("table", "allreduce", size, aim=aim)
    for case in "sum-int", "sum-complex", "max-int8":
        yield Row("table", case, 256 * KIB, aim=1.15)
    for case in "product-complex", "maxloc":
        yield Row("table", case, 256 * KIB, aim=1.5)
    for size, aim in (8, 1.7), (KIB, 1.5), (64 * KIB, 1.0), (4 * MIB, 1.4):
        yield Row("table", "pingpong", size, aim=aim)
    yield Row("table", "rate", 8, aim=2)
    yield Row("table", "barrier", aim=2)
    yield Row("table", "broadcast", MIB, aim=1.2)
    for case, size in ("halo", 8 * KIB), ("alltoall", 64 * KIB), ("strided", 64 * KIB):
        yield Row("table", case, size, aim=1.1)
    for ranks in 8, 32:
        yield Row("table", "barrier", 0, ranks, aim=2)
        yield Row("table", "allreduce", 8, ranks, aim=2)
        yield Row("table", "halo", KIB, ranks, aim=1.1)
        yield Row("table", "alltoall", KIB, ranks, aim=1.5)
        yield Row("table", "allreduce", MIB, ranks, aim=1.3)
    for case, size in ("barrier", 0), ("allreduce", 8), ("halo", KIB):
        yield Row("table", case, size, 4, aim=25, is_busy=True)
    for ranks, aim in (4, 25), (32, 15):
        yield Row("table", "launch", 0, ranks, aim, "ms")


def families():
    reductions = ["reduce", "reduce-scatter", "scan", "iallreduce", "user-op"]
    copies = ["broadcast", "gatherv", "scatter", "allgather", "alltoallv", "pingping", "halo"]
    for buffers in "", "+unwritten":
        for case in reductions + copies:
            for size in 8, 256 * KIB, 2 * MIB:
                aim = 1.0 if case in copies and size > MIB else 1.2
                yield Row("families", case, size, aim=aim, buffers=buffers)
        for case in "user-op", "broadcast", "allgather", "alltoallv", "halo":
            yield Row("families", case, 256 * KIB, 8, aim=1.2, buffers=buffers)
        for case, size in ("puts", 8), ("gets", 8), ("accumulate", 64 * KIB):
            yield Row("families", case, size, aim=1.2, buffers=buffers)
    for case, size in ("halo", 8 * KIB), ("alltoall", 64 * KIB), ("scatter", 256 * KIB):
        yield Row("families", case, size, aim=1.2, buffers="+shifted")
    for case in "allreduce", "pingpong":
        for size in 256 * KIB, MIB:
            for buffers in "", "+mapped":
                yield Row("mapped", case, size, buffers=buffers)


def others():
    for case in "put", "get":
        for size in 8, 64 * KIB:
            yield Row("windows", case, size, aim=1)
    yield Row("windows", "fetch-add", 8, aim=1)
    yield Row("files", "write-all", 4 * MIB, aim=1)
    for peer in "mpich", "openmpi":
        for case in "pingpong", "allreduce":
            yield Row("stand-ins", case, 8, aim=1, built_for=peer)
    yield Row("fortran", "sum_allreduce", 8, unit="% of C")
    yield Row("tools", "trace-cost", 200_000, 1, unit="us a call")
    yield Row("tools", "unit-test", 0, 4, unit="ms a case")

    for case, size in GROWING.items():
        yield Row("scale", case, size // 10, unit="ms")
        yield Row("scale", case, size, unit="ms")
    for size in 100_000, 1_000_000:
        yield Row("scale", "churn", size, unit="MiB")

    yield Row("memory", "rank-memory", unit="MiB")
    yield Row("memory", "address-space", 0, 4, unit="MiB")
    yield Row("memory", "shared-memory", 64 * KIB, 64, unit="MiB")
    for size in 16 * MIB, 256 * MIB:
        yield Row("memory", "allreduce-memory", size, unit="MiB")

    for case, size in ("barrier", 0), ("allreduce", 8), ("halo", KIB):
        yield Row("tight", case, size, 4, is_busy=True, is_apart=True)
    yield Row("tight", "idle", 1000, unit="% of a core")
    yield Row("tight", "launch", 20, 4, unit="ms", jobs=8)
    for ranks in 128, 1024:
        yield Row("tight", "launch", 20, ranks, unit="ms")


def sweeps():
    for case in "allreduce", "pingpong", "broadcast", "alltoall":
        for power in range(3, 25):
            yield Row("sizes", case, 2**power)
    for ranks in 2, 3, 4, 8, 32, 128:
        yield Row("ranks", "barrier", 0, ranks)
        for case, size in ("allreduce", 8), ("allreduce", 64 * KIB), ("alltoall", KIB):
            yield Row("ranks", case, size, ranks)


ROWS = [*table(), *families(), *others(), *sweeps()]
