#!/usr/bin/env python3
"""Writes the table's traits as the C++ arrays behind base/traits.hpp."""

import re
import sys
from pathlib import Path

from generate import NOTICE, function_id
from header import read_definitions
from table import BufferUse, Direction, Function, Parameter, all_functions, write_output

DIRECTIONS = {
    Direction.IN: "in",
    Direction.RETURNED: "result",
    Direction.WRITTEN: "result",
    Direction.CHANGED: "changed",
}
SWITCHES = ("collective", "receives", "polls", "query", "renames", "lends")

# The families whose constants reports show by name, each with the start of those names.
NAMED_FAMILIES = {
    "access_mode": "MPI_MODE_(?!NO)",
    "assertions": "MPI_MODE_NO",
    "error": "MPI_SUCCESS|MPI_ERR_",
    "lock_type": "MPI_LOCK_",
    "order": "MPI_ORDER_",
    "split_type": "MPI_COMM_TYPE_",
    "thread_level": "MPI_THREAD_",
    "typeclass": "MPI_TYPECLASS_",
    "view_start": "MPI_DISPLACEMENT_CURRENT",
    "whence": "MPI_SEEK_",
}
BIT_FAMILIES = ("access_mode", "assertions")


def family_named(name: str) -> str:
    return f"Family{{{list(NAMED_FAMILIES).index(name) + 1 if name in NAMED_FAMILIES else 0}}}"


def braced(*fields: object) -> str:
    words = (str(field).lower() if isinstance(field, bool) else str(field) for field in fields)
    return "{" + ", ".join(words) + "}"


def position(function: Function, parameter: Parameter | None) -> int:
    return function.parameters.index(parameter) if parameter else -1


class Arrays:
    """Functions with like lists share them."""

    def __init__(self) -> None:
        self.name_starts = {"": 0}
        self.names_length = 1
        self.lists: dict[str, list[str]] = {"Parameter": [], "BufferUse": []}
        self.list_starts: dict[tuple[str, ...], int] = {}

    def name(self, name: str) -> int:
        if name not in self.name_starts:
            self.name_starts[name] = self.names_length
            self.names_length += len(name) + 1
        return self.name_starts[name]

    def start_of(self, item_type: str, items: list[str]) -> int:
        key = (item_type, *items)
        if key not in self.list_starts:
            self.list_starts[key] = len(self.lists[item_type])
            self.lists[item_type] += items
        return self.list_starts[key]

    def parameter(self, function: Function, parameter: Parameter) -> str:
        kind = parameter.kind
        return braced(
            self.name(parameter.name),
            f"Parameter::Sort::{kind.sort}",
            f"Kind::{kind.object_class.lower() or 'none'}",
            f"Parameter::Direction::{DIRECTIONS[parameter.direction]}",
            parameter.is_array,
            kind.type_in(function.is_large) != "int",
            family_named(kind.family),
        )

    def constants(self) -> list[str]:
        return [
            braced(self.name(name), family_named(family), family in BIT_FAMILIES, constant.value)
            for family, start in NAMED_FAMILIES.items()
            for name, constant in read_definitions().items()
            if re.match(start, name) and not constant.same_as
        ]

    @staticmethod
    def buffer(function: Function, use: BufferUse) -> str:
        places = (use.address, use.count, use.datatype, use.displacements, use.partitions)
        return braced(
            f"BufferUse::Access::{use.access}",
            f"BufferUse::Amount::{use.amount}",
            f"BufferUse::Ranks::{use.ranks}",
            *(position(function, parameter) for parameter in places),
            sum(1 << position(function, partner) for partner in use.partners),
        )

    def traits(self, function: Function) -> str:
        parameters = [self.parameter(function, p) for p in function.recorded_parameters]
        buffers = [self.buffer(function, use) for use in function.buffers]
        attached = next((p for p in function.parameters if "attached" in p.traits), None)
        return braced(
            self.name(function.c_name),
            self.start_of("Parameter", parameters),
            self.start_of("BufferUse", buffers),
            len(parameters),
            len(buffers),
            f"Until::{function.until.value}",
            f"SendMode::{function.setting('send') or 'none'}",
            f"Kind::{function.setting('errors') or 'none'}",
            position(function, function.first("comm") if function.mode else None),
            position(function, function.root),
            position(function, attached),
            *(switch in function.flags for switch in SWITCHES),
        )


def array(name: str, item_type: str, items: list[str]) -> str:
    return (
        f"constexpr std::array<{item_type}, {len(items)}> {name}{{{{\n" + ",\n".join(items) + "}};"
    )


def main() -> None:
    arrays = Arrays()
    by_id = {function_id(function): arrays.traits(function) for function in all_functions()}
    constants = arrays.constants()
    names = "\n".join(f'"{name}\\0"' for name in arrays.name_starts)
    parts = [
        NOTICE,
        f"constexpr char all_names[] =\n{names};",
        array("all_parameters", "Parameter", arrays.lists["Parameter"]),
        array("all_constants", "NamedConstant", constants),
        array("all_buffers", "BufferUse", arrays.lists["BufferUse"]),
        array("all_traits", "Traits", [by_id.get(id, "{}") for id in range(max(by_id) + 1)]),
    ]
    write_output(Path(sys.argv[1]), "\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
