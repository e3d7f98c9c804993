#!/usr/bin/env python3
"""Writes the macros of `mpicc --check`, for each function in the table that takes typed data."""

import sys
from pathlib import Path

from generate import NOTICE, declaration
from table import BufferUse, Function, Parameter, all_functions


def items_of(function: Function, use: BufferUse, count: Parameter) -> str:
    """C for the number of items that the call uses on this rank; -1 if that is not worked out."""
    is_known = not count.is_array and use.amount not in ("sources", "destinations")
    items = count.name if is_known else "-1"
    if use.partitions:
        items = f"{use.partitions.name} * {items}"
    if function.mode:
        root = function.root.name if function.root and use.ranks == "root" else "-1"
        is_per_rank = int(is_known and use.amount in ("peers", "members"))
        return f"(MPI_Count){items} * minimpi_repeats(comm, {root}, {is_per_rank})"
    is_unused = " && ".join(f"{partner.name} == MPI_PROC_NULL" for partner in use.partners)
    return f"{is_unused} ? 0 : {items}" if is_unused else items


def checks_of(function: Function) -> dict[Parameter, str]:
    """The count and datatype, in C, of each buffer that has one of each."""
    return {
        use.address: f"{items_of(function, use, use.count)}, {use.datatype.name}"
        for use in function.buffers
        if use.count and use.datatype and not use.datatype.is_array
    }


def checked_call(function: Function, checks: dict[Parameter, str]) -> str:
    name = function.c_name
    declared = ["const char* file", "int line"]
    body = []
    for parameter in function.parameters:
        declared.append(declaration(parameter, function.is_large))
        if parameter in checks:
            buffer = parameter.name
            declared += [f"int {buffer}_element", f"size_t {buffer}_bytes"]
            use = f'file, line, "{name}", "{buffer}", {buffer}_element, {buffer}_bytes'
            body.append(
                f"  {{\n    const struct minimpi_buffer_use use = {{{use}}};\n"
                f"    minimpi_check_buffer(use, {checks[parameter]});\n  }}"
            )
    names = [p.name for p in function.parameters]
    leading = function.parameters[: max(map(function.parameters.index, checks)) + 1]
    passed = [f"MINIMPI_BUFFER({p.name})" if p in checks else p.name for p in leading]
    return "\n".join(
        [
            "__attribute__((__always_inline__))",  # So that reports give the program's line.
            f"MINIMPI_INLINE int minimpi_checked_{name}({', '.join(declared)}) {{",
            "  minimpi_own_calls(1);",
            *body,
            "  minimpi_own_calls(-1);",
            f"  return {name}({', '.join(names)});\n}}",
            f"#define {name}({', '.join(names[: len(leading)])}, ...) \\",
            f"  minimpi_checked_{name}(__FILE__, __LINE__, {', '.join(passed)}, __VA_ARGS__)\n",
        ]
    )


def main() -> None:
    calls = [
        checked_call(function, checks)
        for function in all_functions()
        if (checks := checks_of(function))
    ]
    header = [NOTICE, "#pragma GCC system_header\n", *calls]
    Path(sys.argv[1]).write_text("\n".join(header), encoding="utf-8")


if __name__ == "__main__":
    main()
