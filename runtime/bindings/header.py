"""Reads the constants of the standard ABI from mpi.h."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

HEADER = Path(__file__).parents[2] / "include" / "mpi.h"
DEFINITION = re.compile(r"^#define (MPIX?_\w+) \(?(?:\((MPI_\w+)\))?([-\w ]+)\)?$", re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    value: int
    # Empty for a plain int.
    c_type: str
    # The constant for which this is a second name, if it is one.
    same_as: str = ""


@cache
def read_definitions() -> dict[str, Definition]:
    """The numbers and the handles, by name."""
    found: dict[str, Definition] = {}
    for name, c_type, text in DEFINITION.findall(HEADER.read_text(encoding="utf-8")):
        if text in found:
            found[name] = replace(found[text], same_as=text)
        else:
            found[name] = Definition(int(text.replace(" ", ""), 0), c_type)
    return found
