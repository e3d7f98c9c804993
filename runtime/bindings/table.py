"""Reads the table of MPI functions, from which the C and Fortran interfaces are made.

A file in table/ is a chapter. `title` names it, `header` names the C++ headers that declare its
operations, and `flags` gives flags to the functions down to the next such line. Every other line is
a function, and an indented line continues the one above:

    Recv  [buf:buffer count datatype] source tag comm *status  | flags

A parameter is NAME:KIND (see kinds.py), or just NAME if kinds.py lists a usual kind for it.

    >name     a result. The operation returns it; several come as a tuple, in order. An empty
              std::optional leaves the program's variable alone.
    *name     a result that the operation writes itself, through the program's pointer
    &name     read and changed. The operation gets a reference; for an array, the pointer.
    name?     a handle or string that may be null, or is not always significant: passed as it is
    name(n)   an array of n items, or a string with room for n letters; () if nothing says how many
    [a b c]   one argument of the operation, built as {a, b, c}. Handles in it stay unresolved.
    name{a,b} with these traits

A buffer is described by the first count and the first datatype after it. A const_buffer is read and
a buffer is written, on all ranks, unless every partner named after it is MPI_PROC_NULL. Its traits
say where that is not so:

    updated, from_root                       read and written; read at the root, written elsewhere
    root, not_first                          used only at the root; not used on rank 0
    peers, members, sources, destinations    a piece for each rank of the remote or the local
                                             group, or for each neighbour
    own                                      only this rank's entry in the array of counts
    partitions                               a piece for each partition
    one, bytes                               one item; the size after it counts bytes
    address                                  the call takes no typed data from it, and leaves none

Traits of other parameters:

    root                   only the root reads this list
    verbatim               leading blanks are part of this string, in Fortran too
    arguments              one command's arguments, which end at a blank one in Fortran
    attached               the buffer for buffered sends
    detached               before mpi_f08, Fortran passes the buffer itself for this address
    integers, typed        this status has the same form in every Fortran interface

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
    hot          programs call it in their inner loops, so it is compiled for speed
    tool         part of MPI_T: allowed at any time, and errors are only returned
    plain:KIND   cannot fail, and returns a KIND instead of an error code
    send:MODE    sends a message in that mode, which stands for <mode> in the operation's name
    persistent   its request is inactive, and uses the buffers from each start
    epoch        its buffers are in use until the access is completed by synchronizing the window
    split        begins or ends a split collective, whose buffer is in use between the two
    errors:KIND  see Traits::error_owner in base/traits.hpp, which also explains
                 receives, polls, query, renames and lends
"""

import re
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from itertools import dropwhile, takewhile
from pathlib import Path

from kinds import USUAL_KINDS, Kind, kind_named

# The functions with which a layer counts the pieces of a buffer.
PIECE_COUNTS = {"peers": "peers", "sources": "indegree", "destinations": "outdegree"}
TABLE = Path(__file__).parent / "table"
PARAMETER = re.compile(
    r"(?P<opens>\[)?(?P<mark>[>*&])?(?P<name>\w+)(:(?P<kind>\w+))?"
    r"(?P<unresolved>\?)?(\((?P<length>\S*)\))?(\{(?P<traits>\S*)\})?(?P<closes>\])?"
)
ACCESSES = {"updated", "from_root"}
AMOUNTS = {"peers", "members", "sources", "destinations", "own", "partitions"}
RANKS = {"root", "not_first"}
TRAITS = ACCESSES | AMOUNTS | RANKS | {"one", "bytes", "address"}
TRAITS |= {"verbatim", "arguments", "attached", "detached", "integers", "typed"}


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
    traits: frozenset[str] = frozenset()

    @property
    def is_array(self) -> bool:
        return self.length is not None and self.kind.name != "string"


class Mode(Enum):
    """How a collective is run."""

    BLOCKING = "blocking"
    NONBLOCKING = "nonblocking"
    PERSISTENT = "persistent"


class Until(Enum):
    """Until when a call may use its buffers; as in base/traits.hpp."""

    CALL_RETURNS = "call_returns"
    REQUEST_COMPLETES = "request_completes"
    RESTART_COMPLETES = "restart_completes"
    EPOCH_ENDS = "epoch_ends"
    SPLIT_ENDS = "split_ends"


@dataclass(frozen=True)
class BufferUse:
    """How a call uses one buffer; as in base/traits.hpp."""

    access: str
    amount: str
    ranks: str
    address: Parameter
    count: Parameter | None
    datatype: Parameter | None
    displacements: Parameter | None
    partitions: Parameter | None
    partners: tuple[Parameter, ...]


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

    @property
    def is_hot(self) -> bool:
        return ("hot" in self.flags and "persistent" not in self.flags) or self.returns is not None

    @property
    def recorded_parameters(self) -> list[Parameter]:
        return [p for p in self.parameters if p.kind.name != "varargs"]

    def setting(self, name: str) -> str | None:
        """The value of a flag of the form NAME:VALUE."""
        pairs = (flag.partition(":") for flag in self.flags)
        return next((value for key, _, value in pairs if key == name), None)

    def first(self, *kinds: str, after: Parameter | None = None) -> Parameter | None:
        later = self.parameters[self.parameters.index(after) + 1 if after else 0 :]
        return next((p for p in later if p.kind.name in kinds), None)

    @property
    def root(self) -> Parameter | None:
        return next((p for p in self.parameters if p.kind.name == "root"), None)

    @property
    def makes_request(self) -> bool:
        request = self.first("request")
        return request is not None and request.direction is Direction.RETURNED

    @property
    def until(self) -> Until:
        if "persistent" in self.flags:
            return Until.RESTART_COMPLETES
        if self.makes_request:
            return Until.REQUEST_COMPLETES
        if "epoch" in self.flags:
            return Until.EPOCH_ENDS
        return Until.SPLIT_ENDS if "split" in self.flags else Until.CALL_RETURNS

    @property
    def buffers(self) -> list[BufferUse]:
        buffers = (p for p in self.parameters if p.kind.sort == "buffer")
        return [self.use_of(buffer) for buffer in buffers if "address" not in buffer.traits]

    def list_length(self, parameter: Parameter, comm: str, prefix: str = "") -> str:
        """C++ for the items of a list that this rank uses. A layer defines the functions in it.

        `comm` is C++ for the communicator, and `prefix` gives the value of any other parameter.
        """
        for use in self.buffers:
            if use.datatype == parameter:
                length = f"{PIECE_COUNTS[use.amount]}({comm})"
                is_read = use.access == "read"
                return f"is_in_place({use.address.name}) ? 0 : {length}" if is_read else length
        is_variable = any(p.name == parameter.length for p in self.parameters)
        length = prefix * is_variable + (parameter.length or "0")
        return if_read(parameter, length, comm, prefix)

    def use_of(self, buffer: Parameter) -> BufferUse:
        def trait_among(words: set[str], usual: str) -> str:
            return next(iter(buffer.traits & words), usual)

        count = self.first("count", "number", "large", "displacement", after=buffer)
        datatype = None if "bytes" in buffer.traits else self.first("datatype", after=buffer)
        if not (count or "one" in buffer.traits) or not (datatype or "bytes" in buffer.traits):
            raise ValueError(f"nothing says how large {buffer.name} of {self.c_name} is")
        return BufferUse(
            access=trait_among(ACCESSES, "written" if buffer.kind.name == "buffer" else "read"),
            amount=trait_among(AMOUNTS, "count"),
            ranks=trait_among(RANKS, "all"),
            address=buffer,
            count=count,
            datatype=datatype,
            displacements=self.first("unit", "aint", after=count)
            if count and count.is_array
            else None,
            partitions=self.first("int", after=buffer) if "partitions" in buffer.traits else None,
            partners=self.partners_of(buffer),
        )

    def partners_of(self, buffer: Parameter) -> tuple[Parameter, ...]:
        """The first rank after the buffer, and any others before the next buffer."""
        later = self.parameters[self.parameters.index(buffer) :]
        from_first = dropwhile(lambda p: p.kind.name != "rank", later)
        own = takewhile(lambda p: p.kind.sort != "buffer", from_first)
        return tuple(p for p in own if p.kind.name == "rank")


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
        traits = frozenset(match["traits"].split(",") if match and match["traits"] else [])
        if not match or traits - TRAITS:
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
                traits=traits,
            )
        )
        in_group &= not match["closes"]
    return tuple(parameters)


def parse_function(line: str, chapter_flags: list[str]) -> Function:
    signature, _, flag_text = line.partition("|")
    name, *words = signature.split()
    flags = flag_text.split() + chapter_flags
    operations = [flag[1:] for flag in flags if flag.startswith("=")]
    function = Function(
        name=name,
        operation=operations[0] if operations else name.lower(),
        parameters=parse_parameters(words),
        flags=frozenset(flags),
        is_large="large" in flags,
    )
    returns = function.setting("plain")
    return replace(function, returns=kind_named(returns) if returns else None)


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
            flags=function.flags | {"persistent"},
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
    flags: list[str] = []
    text = re.sub(r"#.*", "", path.read_text(encoding="utf-8"))
    for line in filter(str.strip, re.sub(r"\n +", " ", text).splitlines()):
        keyword, _, rest = line.partition(" ")
        if keyword == "title":
            chapter.title = rest.strip()
        elif keyword == "header":
            chapter.headers += rest.split()
        elif keyword == "flags":
            flags = rest.split()
        else:
            for form in modes_of(parse_function(line, flags)):
                chapter.functions += widths_of(form)
    return chapter


@cache
def read_table() -> list[Chapter]:
    return [read_chapter(path) for path in sorted(TABLE.glob("*.txt"))]


def all_functions() -> list[Function]:
    return [function for chapter in read_table() for function in chapter.functions]


def write_output(path: Path, text: str) -> None:
    """Leaves a file alone that would not change, so that what includes it is not built again."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def if_read(parameter: Parameter, length: str, comm: str, prefix: str) -> str:
    """C++ for that length, or 0 on a rank that does not read the list."""
    is_only_at_root = "root" in parameter.traits
    return f"is_root({prefix}root, {comm}) ? {length} : 0" if is_only_at_root else length


def effort(function: Function) -> str:
    """For a layer's entry point. Optimising those that are seldom called only slows the build."""
    return "" if function.is_hot else '[[gnu::optimize("O0")]] '
