"""The tables of runtime/stand_ins agree with each peer's headers and libraries."""

import re
import sys

from peers import for_each_peer
from scenario import BUILD, SOURCE, mpiexec, run

sys.path += [str(SOURCE / "runtime/stand_ins"), str(SOURCE / "runtime/bindings")]
from abi import HANDLES, NUMBERS, Abi  # noqa: E402

# These are the release's, not the ABI's.
RELEASE = {"MPI_VERSION", "MPI_SUBVERSION"}
# Open MPI 5 declares it, and the standard has no such call.
NOT_SERVED = {"MPI_Session_set_info"}


def exports(*libraries):
    """{symbol: size}"""
    lines = run("nm", "-D", "-S", "--defined-only", *libraries).stdout.splitlines()
    return {words[3]: int(words[1], 16) for words in map(str.split, lines) if len(words) == 4}


class Values:
    def preprocessed(self, wrapper, name, text, *flags):
        source = self.folder() / name
        source.write_text(text)
        return self.wrapper(wrapper, "-E", "-w", *flags, source)

    def test_constants_in_c(self):
        abi = Abi(self.abi)
        header = self.preprocessed("mpicc", "header.c", "#include <mpi.h>\n", "-dD")
        known = set(re.findall(r"(?m)^(?:#define +| *)(MPIX?_\w+)", header))
        known -= {*RELEASE, *(f"MPI_{name}" for name in abi.words("variables"))}
        if abi.has_objects:
            known -= {"MPI_LB", "MPI_UB"}  # Naming them is an error.
        else:
            known -= {"MPI_INTEGER16"} if self.peer == "debian-mpich" else set()  # Left out there.
        conditions = [
            f"(void*){c.name} == &{c.symbol}"
            if family in HANDLES and abi.has_objects
            else f"(long){c.name} == {c.theirs}"
            for family in [*HANDLES, *NUMBERS, "limits", "pointers"]
            for c in abi.constants(family)
            if c.name in known
        ]
        self.assertGreater(len(conditions), 280)
        conditions.append(f"sizeof(MPI_Status) == 4 * {abi.words('limits')['F_STATUS_SIZE']}")
        checks = "".join(f'if (!({it})) puts("{it}");\n' for it in conditions)
        source = self.folder() / "values.c"
        source.write_text(f"#include <mpi.h>\n#include <stdio.h>\nint main() {{ {checks} }}\n")
        self.assertEqual(self.succeeds(mpiexec(self.built("mpicc", source))), "")

    def test_handles_in_fortran(self):
        files = [path for path in self.prefix.glob("**/mpif*.h") if path.exists()]
        text = "".join(path.read_text() for path in files).upper()
        theirs = dict(re.findall(r"PARAMETER *\((MPI_\w+) *= *(-?\d+)\)", text))
        handles = [c for family in HANDLES for c in Abi(self.abi).constants(family)]
        ours = {c.name: str(c.theirs) for c in handles if c.name in theirs}
        self.assertGreater(len(ours), 70)
        self.assertEqual(ours, {name: theirs[name] for name in ours})

    def test_functions_and_objects(self):
        name = "libmpich.so.12" if self.peer == "debian-mpich" else "libmpi.so.[14][20]"
        theirs = exports(next(self.prefix.glob(f"**/{name}")))
        ours = exports(BUILD / f"runtime/stand_ins/libminimpi_{self.abi}.so")
        functions = {name for name in theirs if re.match(r"P?MPIX?_[A-Z]_?[a-z]", name)}
        self.assertGreater(len(functions), 800)
        missing = {name.removeprefix("P") for name in functions - set(ours)}
        self.assertEqual(missing - NOT_SERVED, set())
        objects = [name for name in ours if name.startswith("ompi_") and name in theirs]
        objects = [name for name in objects if name not in Abi(self.abi).words("cxx_bindings")]
        self.assertEqual({n: ours[n] for n in objects}, {n: theirs[n] for n in objects})


load_tests = for_each_peer(Values)
