"""Reads the table of one ABI: mpich.txt or openmpi.txt.

A line is a keyword and words of the form NAME or NAME=VALUE. An indented line continues the one
above. The names of constants lack MPI_. A value marked as spare is for a constant that only we
have. An error class that only we have takes the value of a like one, named before it.

    comm, datatype, ...   handles: NAME=NUMBER. Where C's handles are addresses of objects, that is
                          Fortran's number, and :SYMBOL follows unless it is ompi_mpi_<name>.
    rank, error, ...      the other families of kinds.py, and two for values of attributes
    limits, pointers      constants that belong to no family
    variables             those pointers that are exported variables
    object_bytes          the size of each kind of object
    hidden                functions that get only their PMPI_ name, as programs probe for the other
    features              what only this ABI has
    callbacks             the ready-made callbacks for attributes, and what each does
    commons               Fortran's common blocks, and the variables in each
    renamed               MPIX_ functions that the standard has now, by the same or another name
    questions             MPIX_ functions that ask about support for a GPU
    extensions            MPIX_ functions that are not served
    cxx_bindings          symbols of the C++ bindings, which are not served
"""

import re
from dataclasses import dataclass
from pathlib import Path

from header import read_definitions
from kinds import FAMILIES, KINDS

HANDLES = {kind.family: kind.c_type for kind in KINDS if kind.sort == "handle"}
NUMBERS = {
    **dict.fromkeys(["rank", "tag", "keyval", "flavor", "memory_model"], "int"),
    **dict.fromkeys(FAMILIES["int"].split(), "int"),
    **dict.fromkeys(FAMILIES["offset"].split(), "MPI_Offset"),
}
NOTICE = "/* Made by runtime/stand_ins. Do not edit. */"


@dataclass(frozen=True)
class Constant:
    name: str
    theirs: int
    # None if the standard has no such constant.
    ours: int | None
    # Of a handle's object.
    symbol: str


@dataclass(frozen=True)
class Sentinel:
    """A variable in a common block."""

    block: str
    offset: int
    size: int


class Abi:
    def __init__(self, name: str) -> None:
        self.name = name
        text = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8")
        lines = re.sub(r"\n +", " ", re.sub(r"#.*", "", text)).splitlines()
        self.lines = {key: rest.strip() for key, _, rest in (n.partition(" ") for n in lines)}
        self.title = self.lines["title"]

    def words(self, keyword: str) -> dict[str, str]:
        pairs = (word.partition("=") for word in self.lines.get(keyword, "").split())
        return {name: value for name, _, value in pairs}

    def has(self, feature: str) -> bool:
        return feature in self.words("features")

    @property
    def has_objects(self) -> bool:
        return "object_bytes" in self.lines

    def constants(self, keyword: str) -> list[Constant]:
        found = []
        for short_name, text in self.words(keyword).items():
            name = short_name if short_name.startswith("MPIX_") else f"MPI_{short_name}"
            digits, _, symbol = text.partition(":")
            theirs = int(digits, 0) - (1 << 32) * (int(digits, 0) >= 1 << 31)
            ours = read_definitions().get(name)
            number = ours.value if ours else None
            symbol = symbol or f"ompi_{name.lower()}"
            found.append(Constant(name, theirs, number, symbol))
        return found

    def sentinels(self) -> dict[str, Sentinel]:
        status_size = 4 * int(self.words("limits")["F_STATUS_SIZE"])
        sizes = dict(
            status_ignore=status_size, statuses_ignore=status_size, argv_null=1, argvs_null=1
        )
        found = {}
        for block, names in self.words("commons").items():
            offset = 0
            for name in names.split(","):
                found[name] = Sentinel(block, offset, sizes.get(name, 4))
                offset += found[name].size
        return found


def class_name(family: str) -> str:
    """The C++ class that converts a family."""
    return family.title().replace("_", "")
