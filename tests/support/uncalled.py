"""Fails if a function was called by no test: uncalled.py BUILD_DIRECTORY

It reads what call_log.c wrote during a run of all the tests.
"""

import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path += [str(SOURCE / "runtime/bindings"), str(SOURCE / "fortran/generator")]

from procedures import Interface, procedures_of  # noqa: E402
from table import read_table  # noqa: E402

# The predefined callbacks, and the minimpi module. Only the address of MPI_CONVERSION_FN_NULL
# has a meaning, so it is not among them.
WRITTEN_BY_HAND = re.compile(r"mpi_\w+_fn_|(__minimpi_MOD_)?minimpi_[a-z_]+\d+(_wide)?")


def fortran_procedures(library):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True)
    names = set(filter(WRITTEN_BY_HAND.fullmatch, listing.split()))
    # A module procedure stands between the program and the function of the same name.
    names -= {name.removeprefix("__minimpi_MOD_") for name in names if name.startswith("__")}
    return names | {p.symbol for p in procedures_of(*Interface) if "extra" in p.function.flags}


def main():
    build = Path(sys.argv[1])
    wanted = {function.c_name for chapter in read_table() for function in chapter.functions}
    if (library := build / "fortran/libmpifort_abi.so").exists():
        wanted |= fortran_procedures(library)
    uncalled = sorted(wanted - set((build / "tests/calls.log").read_text().split()))
    for name in uncalled:
        print(f"no test called {name}")
    print(f"the tests called {len(wanted) - len(uncalled)} of {len(wanted)} functions")
    return 1 if uncalled else 0


if __name__ == "__main__":
    sys.exit(main())
