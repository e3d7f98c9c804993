"""Writes the minimpi module, one specific procedure for each call and kind, and its C++ side."""

from collections.abc import Iterator
from dataclasses import dataclass

from modules import block, module, type_of

NUMBERS = ("integer", "real", "complex")
# Each call's function in library/in_place.hpp, its operation, and the types that it takes.
CALLS = {
    "sum_allreduce": ("allreduce", "MPI_SUM", NUMBERS),
    "max_allreduce": ("allreduce", "MPI_MAX", ("integer", "real")),
    "min_allreduce": ("allreduce", "MPI_MIN", ("integer", "real")),
    "sum_reduce": ("reduce", "MPI_SUM", NUMBERS),
    "broadcast": ("broadcast", "", (*NUMBERS, "logical", "character")),
}


@dataclass(frozen=True)
class Specific:
    call: str
    family: str
    kind: int
    # 8 serves programs built with -fdefault-integer-8; 0 is for calls without a root.
    root_kind: int

    @property
    def name(self) -> str:
        return f"minimpi_{self.call}_{self.family}{self.kind}" + "_wide" * (self.root_kind == 8)

    @property
    def datatype(self) -> str:
        if self.kind == 10:
            return "MPI_LONG_DOUBLE" if self.family == "real" else "MPI_C_LONG_DOUBLE_COMPLEX"
        size = self.kind * 2 if self.family == "complex" else self.kind
        return f"MPI_{self.family.upper()}{'' if self.family == 'character' else size}"


def specifics(kinds: dict[str, list[int]]) -> Iterator[Specific]:
    for call, (function, _, families) in CALLS.items():
        for family in families:
            for kind in kinds[family]:
                for root_kind in (0,) if function == "allreduce" else (4, 8):
                    yield Specific(call, family, kind, root_kind)


def interface_body(specific: Specific) -> list[str]:
    body = [
        f"{type_of(specific.family, specific.kind)}, intent(inout) :: x(..)",
        "type(*), optional, intent(in) :: comm",  # An integer, or a type(MPI_Comm).
        "integer(4), optional :: ierror",  # See dummy_arguments for why it has no intent.
    ]
    if specific.root_kind:
        optional = ", optional" * (specific.root_kind == 4)
        body.append(f"integer({specific.root_kind}){optional}, intent(in) :: root")
    root = "root, " * bool(specific.root_kind)
    opening = f"subroutine {specific.name}(x, {root}comm, ierror)"
    if specific.family in NUMBERS:
        return block(opening + " bind(C)", body, "subroutine")
    return block(opening, [*body, f"call {specific.name}_any(x, root, comm, ierror)"], "subroutine")


def untyped_interface_body(specific: Specific) -> list[str]:
    """bind(C) does not suit logicals and strings, so a Fortran procedure passes them on to this."""
    _, _, *rest = interface_body(specific)[:-2]
    opening = (
        f'subroutine {specific.name}_any(x, root, comm, ierror) bind(C, name="{specific.name}")'
    )
    return block(opening, ["type(*) :: x(..)", *rest], "subroutine")


def minimpi_module(kinds: dict[str, list[int]]) -> list[str]:
    body = ["private", f"public :: {', '.join(CALLS)}"]
    contains = []
    for specific in specifics(kinds):
        member = interface_body(specific)
        if specific.family not in NUMBERS:
            contains += member
            body += block("interface", untyped_interface_body(specific), "interface")
            member = [f"module procedure {specific.name}"]
        body += block(f"interface {specific.call}", member, "interface")
    return module("minimpi", [], body, contains)


def in_place_entry_points(kinds: dict[str, list[int]]) -> list[str]:
    lines = []
    for specific in specifics(kinds):
        function, operation, _ = CALLS[specific.call]
        root = f"const std::int{specific.root_kind * 8}_t* root, " * bool(specific.root_kind)
        arguments = ["*x", specific.datatype, operation, "root_or_first(root)" * bool(root)]
        lines += [
            f"void {specific.name}(const CFI_cdesc_t* x, {root}const int* comm, int* ierror) {{",
            f"  report({function}({', '.join(filter(None, arguments))}, comm), ierror);",
            "}",
        ]
    return lines
