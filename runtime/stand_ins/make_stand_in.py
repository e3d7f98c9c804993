"""Writes the sources of the stand-in for one ABI. Each output is chosen by the end of its name.

runtime/bindings and fortran/generator must be on PYTHONPATH.
"""

import argparse
from pathlib import Path

from abi import NOTICE, Abi
from c_side import c_entry_points, common_blocks
from fortran_side import fortran_entry_points, their_header
from table import write_output
from values import values_header

WRITERS = {
    "values.hpp": values_header,
    "entry_points.cpp": c_entry_points,
    "commons.c": common_blocks,
    "mpi.h": their_header,
    "fortran.cpp": fortran_entry_points,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abi", type=Abi)
    parser.add_argument("outputs", type=Path, nargs="+")
    options = parser.parse_args()
    for path in options.outputs:
        lines = WRITERS[path.name.removeprefix(f"{options.abi.name}_")](options.abi)
        write_output(path, "\n".join([NOTICE, *lines]) + "\n")


if __name__ == "__main__":
    main()
