"""Writes Fortran's interfaces, and the C++ behind them, from the table in runtime/bindings.

That folder must be on PYTHONPATH. Each output is chosen by the name of its file.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from constants import include_file
from entry_points import entry_points
from in_place import in_place_entry_points, minimpi_module
from modules import f08_module, mpi_module, shared_module
from procedures import Interface, checked_procedures, procedures_of
from table import write_output

NOTICE = "Made by fortran/generator. Do not edit."
CALLBACK_MODULE = Path(__file__).parents[1] / "mpi_f08_callbacks.f90"
HEADERS = ("attributes", "callbacks", "extras", "in_place", "sections", "strings")


def library_source(definitions: list[str]) -> list[str]:
    return [
        *(f'#include "library/{header}.hpp"' for header in HEADERS),
        "using namespace minimpi::fortran;",
        '#pragma GCC diagnostic ignored "-Wunused-parameter"',
        '#pragma GCC visibility push(default)\nextern "C" {',
        *definitions,
        "}\n#pragma GCC visibility pop",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real-kinds", type=int, nargs="+", required=True)
    parser.add_argument("--outputs", type=Path, nargs="+", required=True)
    options = parser.parse_args()
    kinds = {
        "integer": [1, 2, 4, 8, 16],
        "logical": [1, 2, 4, 8, 16],
        "real": options.real_kinds,
        "complex": options.real_kinds,
        "character": [1],
    }
    writers: dict[str, Callable[[], list[str]]] = {
        "mpif.h": include_file,
        "modules.f90": lambda: [
            *shared_module(kinds),
            *mpi_module(procedures_of(Interface.MPI)),
            CALLBACK_MODULE.read_text(encoding="utf-8"),
            *f08_module(),
            *minimpi_module(kinds),
        ],
        "checked.f90": lambda: [*mpi_module(checked_procedures())],
        "by_address.cpp": lambda: library_source(entry_points(with_descriptors=False)),
        "by_descriptor.cpp": lambda: library_source(
            entry_points(with_descriptors=True) + in_place_entry_points(kinds)
        ),
    }
    for path in options.outputs:
        comment = "//" if path.suffix == ".cpp" else "!"
        lines = [f"{comment} {NOTICE}", *writers[path.name]()]
        write_output(path, "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
