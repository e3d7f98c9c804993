"""Other MPIs, for tests that build programs with their wrappers. MINIMPI_PEERS names a folder that
.ci/install-peers has filled; a test is skipped for a peer that is not there."""

import os
import unittest
from pathlib import Path

from scenario import SOURCE, Scenario, mpiexec, run

COMPILERS = {
    f"{mpi}_{language}": compiler
    for mpi in ("MPICH", "OMPI")
    for language, compiler in dict(CC="gcc", CXX="g++", FC="gfortran").items()
}


def extra(name, file):
    """The prefix of something else that .ci/install-peers installs. It must have that file."""
    prefix = Path(os.environ.get("MINIMPI_PEERS", "")) / name
    if "MINIMPI_PEERS" not in os.environ or not (prefix / file).exists():
        raise unittest.SkipTest(f"needs {name} in MINIMPI_PEERS")
    return prefix


class WithPeer(Scenario):
    """A subclass names the peer."""

    peer = ""

    def setUp(self):
        self.prefix = Path(os.environ.get("MINIMPI_PEERS", "")) / self.peer
        self.abi = self.peer.removeprefix("debian-")
        if "MINIMPI_PEERS" not in os.environ or not (self.prefix / "bin/mpicc").exists():
            raise unittest.SkipTest(f"needs {self.peer} in MINIMPI_PEERS")

    def wrapper(self, name, *arguments, **options):
        return self.succeeds(run(self.prefix / "bin" / name, *arguments, env=COMPILERS, **options))

    def built(self, wrapper, *arguments):
        """The peer's library never runs, so what it depends on need not be there."""
        folder = self.folder()
        flags = ["-g", "-w", f"-I{SOURCE}/tests", "-Wl,--allow-shlib-undefined", "-o", "program"]
        self.wrapper(wrapper, *arguments, *flags, cwd=folder, timeout=300)
        return folder / "program"

    def passes(self, *arguments):
        return self.succeeds(mpiexec(*arguments, cwd=self.folder()))


def for_each_peer(tests, peers=("mpich", "openmpi", "debian-mpich", "debian-openmpi")):
    """A load_tests function, which runs the methods of the class `tests` with each peer."""
    classes = [type(peer, (tests, WithPeer), {"peer": peer}) for peer in peers]
    return lambda loader, *_: unittest.TestSuite(map(loader.loadTestsFromTestCase, classes))
