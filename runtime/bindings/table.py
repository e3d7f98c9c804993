"""Reads the table of MPI functions, from which the C and Fortran interfaces are made.

A file in table/ is a chapter. `title` names it; `header` names the C++ headers that declare its
operations, and a chapter without one is not written yet. Every other line is a function, and an
indented line continues the one above:

    Recv  [buf:buffer count datatype] source tag comm *status  | flags

A parameter is NAME:KIND (see kinds.py), or just NAME if kinds.py lists a usual kind for it.

    >name     a result. The operation returns it; several come as a tuple, in order. An empty
              std::optional leaves the program's variable alone.
    *name     a result that the operation writes itself, through the program's pointer
    &name     read and changed. The operation gets a reference; for an array, the pointer.
    name?     a handle or string that may be null, or is not always significant: passed as it is
    name(n)   an array of n items, or a string with room for n letters; () if nothing says how many
    [a b c]   one argument of the operation, built as {a, b, c}. Handles in it stay unresolved.

The operation is the C++ function with the same name in lower case. A kind that has a large type
gives the function a second, _c form. Flags:

    =name        the operation has this name instead
    anytime      allowed before MPI_Init and after MPI_Finalize
    collective   the operation returns a Collective. Implies the I... and ..._init forms.
    direct       the blocking form of that collective calls blocking_<name> instead
    form         the operation's last argument says whether the _c form was called
    classic      no _c form is implied
    large        this line is a _c form
    c_only       not part of the Fortran interfaces
    tool         part of MPI_T: allowed at any time, and errors are only returned
    plain:KIND   cannot fail, and returns a KIND instead of an error code
"""

import re
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path

from kinds import USUAL_KINDS, Kind, kind_named

TABLE = Path(__file__).parent / "table"
PARAMETER = re.compile(
    r"(?P<opens>\[)?(?P<mark>[>*&])?(?P<name>\w+)(:(?P<kind>\w+))?"
    r"(?P<unresolved>\?)?(\((?P<length>\S*)\))?(?P<closes>\])?"
)


class Direction(Enum):
    IN = ""
    RETURNED = ">"
    WRITTEN = "*"
    CHANGED = "&"


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    direction: Direction = Direction.IN
    length: str | None = None
    unresolved: bool = False
    opens_group: bool = False
    closes_group: bool = False

    @property
    def is_array(self) -> bool:
        return self.length is not None and self.kind.name != "string"


class Mode(Enum):
    """How a collective is run."""

    BLOCKING = "blocking"
    NONBLOCKING = "nonblocking"
    PERSISTENT = "persistent"


@dataclass(frozen=True)
class Function:
    """One C function. `name` lacks the MPI_ prefix and the _c suffix."""

    name: str
    operation: str
    parameters: tuple[Parameter, ...]
    flags: frozenset[str]
    returns: Kind | None = None
    is_large: bool = False
    mode: Mode | None = None

    @property
    def c_name(self) -> str:
        return f"MPI_{self.name}_c" if self.is_large else f"MPI_{self.name}"


@dataclass
class Chapter:
    name: str
    title: str = ""
    headers: list[str] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


def parse_parameters(words: list[str]) -> tuple[Parameter, ...]:
    parameters = []
    in_group = False
    for word in words:
        match = PARAMETER.fullmatch(word)
        if not match:
            raise ValueError(f"cannot read the parameter {word!r}")
        in_group |= bool(match["opens"])
        parameters.append(
            Parameter(
                name=match["name"],
                kind=kind_named(match["kind"] or USUAL_KINDS[match["name"]]),
                direction=Direction(match["mark"] or ""),
                length=match["length"],
                unresolved=in_group or bool(match["unresolved"]),
                opens_group=bool(match["opens"]),
                closes_group=bool(match["closes"]),
            )
        )
        in_group &= not match["closes"]
    return tuple(parameters)


def parse_function(line: str) -> Function:
    signature, _, flag_text = line.partition("|")
    name, *words = signature.split()
    flags = flag_text.split()
    operations = [flag[1:] for flag in flags if flag.startswith("=")]
    returns = [flag.split(":")[1] for flag in flags if flag.startswith("plain:")]
    return Function(
        name=name,
        operation=operations[0] if operations else name.lower(),
        parameters=parse_parameters(words),
        flags=frozenset(flags),
        returns=kind_named(returns[0]) if returns else None,
        is_large="large" in flags,
    )


def modes_of(function: Function) -> list[Function]:
    if "collective" not in function.flags:
        return [function]
    return [
        replace(function, mode=Mode.BLOCKING),
        replace(
            function,
            name="I" + function.name.lower(),
            parameters=function.parameters + parse_parameters([">request"]),
            mode=Mode.NONBLOCKING,
        ),
        replace(
            function,
            name=function.name + "_init",
            parameters=function.parameters + parse_parameters(["info", ">request"]),
            mode=Mode.PERSISTENT,
        ),
    ]


def widths_of(function: Function) -> list[Function]:
    has_large_type = any(p.kind.large_c_type for p in function.parameters)
    if has_large_type and not function.flags & {"classic", "large"}:
        return [function, replace(function, is_large=True)]
    return [function]


def read_chapter(path: Path) -> Chapter:
    chapter = Chapter(path.stem)
    text = re.sub(r"#.*", "", path.read_text(encoding="utf-8"))
    for line in filter(str.strip, re.sub(r"\n +", " ", text).splitlines()):
        keyword, _, rest = line.partition(" ")
        if keyword == "title":
            chapter.title = rest.strip()
        elif keyword == "header":
            chapter.headers += rest.split()
        else:
            for form in modes_of(parse_function(line)):
                chapter.functions += widths_of(form)
    return chapter


def read_table() -> list[Chapter]:
    return [read_chapter(path) for path in sorted(TABLE.glob("*.txt"))]
