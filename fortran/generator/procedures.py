"""Which specific procedures Fortran has for the functions of the table, and how each takes buffers.

A buffer comes as a plain address, for which the compiler copies a strided section in and out, or
as a descriptor, which tells the library where the section's elements lie.
"""

from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from table import Function, Parameter, Until, all_functions, read_chapter

EXTRAS = Path(__file__).parents[1] / "extras.txt"


class Interface(Enum):
    HEADER = "mpif.h"
    MPI = "mpi"
    F08 = "mpi_f08"


def is_buffer(parameter: Parameter) -> bool:
    return parameter.kind.sort == "buffer"


def is_callback(parameter: Parameter) -> bool:
    return parameter.kind.is_callback


def is_text(parameter: Parameter) -> bool:
    return parameter.kind.name in ("string", "strings", "string_lists")


@dataclass(frozen=True)
class Procedure:
    function: Function
    interface: Interface
    # If not, every buffer comes as an address, as in the modules of other MPIs.
    knows_sections: bool = True
    # In the module mpi of `mpifort --check`, where blocking calls take descriptors too.
    is_checked: bool = False

    def having(self, *kinds: str) -> list[Parameter]:
        return [p for p in self.function.parameters if p.kind.name in kinds]

    @property
    def has_ierror(self) -> bool:
        return not self.function.returns and "no_ierror" not in self.function.flags

    @property
    def moves_data(self) -> bool:
        """If not, only the address of a buffer matters."""
        return any(use.count for use in self.function.buffers)

    @property
    def returns_early(self) -> bool:
        """Whether the library may use the buffers after the call."""
        return self.function.until is not Until.CALL_RETURNS or bool(self.having("win"))

    @property
    def takes_descriptors(self) -> bool:
        if not self.knows_sections:
            return False
        # That needs bind(C), which suits neither default logicals nor strings.
        if not self.having("buffer", "const_buffer") or self.having("logical", "string"):
            return False
        if self.interface is Interface.MPI:
            return (self.returns_early or self.is_checked) and self.moves_data
        return self.interface is Interface.F08

    @property
    def needs_relay(self) -> bool:
        """A blocking call may be given a vector subscript to read, and gfortran crashes on one that
        goes to a bind(C) procedure. So a Fortran procedure stands in between. The others cannot
        have that: it would be given a temporary copy of a component such as points%x."""
        reads = any(use.access == "read" for use in self.function.buffers)
        return self.takes_descriptors and reads and not self.returns_early

    @property
    def generic_name(self) -> str:
        # Callbacks cannot tell two specific procedures apart.
        has_callback = any(map(is_callback, self.function.parameters))
        return self.function.c_name if has_callback else f"MPI_{self.function.name}"

    @property
    def specific_name(self) -> str:
        """As the standard lays down, so that a profiler can replace it."""
        family = "_f08" if self.interface is Interface.F08 else "_f" * self.takes_descriptors
        return self.function.c_name + family + "ts" * self.takes_descriptors

    @property
    def symbol(self) -> str:
        return self.specific_name.lower() + "_"


def differs_when_large(function: Function) -> bool:
    """MPI_Aint and MPI_Count are one kind of integer, so widening the former changes nothing."""
    widened = {p.kind.c_type for p in function.parameters if p.kind.large_c_type}
    return "large" in function.flags or widened != {"MPI_Aint"}


def is_part_of(function: Function, interface: Interface) -> bool:
    if "c_only" in function.flags:
        return False
    if interface is not Interface.F08:
        return not function.is_large
    if "removed" in function.flags or any(
        p.kind.name == "old_attribute" for p in function.parameters
    ):
        return False
    return not function.is_large or differs_when_large(function)


def procedures_of(*interfaces: Interface, knows_sections: bool = True) -> list[Procedure]:
    functions = {f.c_name: f for f in all_functions()}
    for extra in read_chapter(EXTRAS).functions:
        if knows_sections or "sections" not in extra.flags:
            functions[extra.c_name] = replace(extra, flags=extra.flags | {"extra"})
    return [
        Procedure(function, interface, knows_sections)
        for function in functions.values()
        for interface in interfaces
        if is_part_of(function, interface)
    ]


def checked_procedures() -> list[Procedure]:
    return [replace(procedure, is_checked=True) for procedure in procedures_of(Interface.MPI)]
