#!/usr/bin/env python3
"""Writes the macros of `mpicc --check`, for each function in the table that takes typed data."""

import re
import sys
from pathlib import Path

from generate import NOTICE, declaration
from table import Function, Parameter, read_table

# Which of a collective's buffers matter only at the root, and which hold a piece for each rank.
ROOT_ONLY = re.compile(r"(gatherv?|reduce) recvbuf|scatterv? sendbuf")
PER_RANK = re.compile(r"(all)?gather recvbuf|(scatter|reduce_scatter_block) sendbuf|alltoall \w+")


def first_after(function: Function, buffer: Parameter, kinds: set[str]) -> Parameter | None:
    later = function.parameters[function.parameters.index(buffer) :]
    return next((p for p in later if p.kind.name in kinds), None)


def count_of(function: Function, buffer: Parameter, count: Parameter) -> str:
    """C for the number of items that the call uses on this rank."""
    items = "-1" if count.is_array or "neighbor" in function.name.lower() else count.name
    if function.mode:
        name = re.sub("^i|_init$", "", function.name.lower())
        root = "root" if ROOT_ONLY.fullmatch(f"{name} {buffer.name}") else "-1"
        is_per_rank = int(bool(PER_RANK.fullmatch(f"{name} {buffer.name}")))
        return f"(MPI_Count){items} * minimpi_repeats(comm, {root}, {is_per_rank})"
    peer = first_after(function, buffer, {"rank"})
    return f"{peer.name} == MPI_PROC_NULL ? 0 : {items}" if peer else items


def checks_of(function: Function) -> dict[Parameter, str]:
    """The count and datatype, in C, of each buffer that has them."""
    checks = {}
    for buffer in function.parameters:
        if not buffer.kind.name.endswith("buffer"):
            continue
        count = first_after(function, buffer, {"count", "number"})
        datatype = first_after(function, buffer, {"datatype"})
        if count and datatype and not datatype.is_array:
            checks[buffer] = f"{count_of(function, buffer, count)}, {datatype.name}"
    return checks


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
            *body,
            f"  return {name}({', '.join(names)});\n}}",
            f"#define {name}({', '.join(names[: len(leading)])}, ...) \\",
            f"  minimpi_checked_{name}(__FILE__, __LINE__, {', '.join(passed)}, __VA_ARGS__)\n",
        ]
    )


def main() -> None:
    functions = [function for chapter in read_table() for function in chapter.functions]
    # In packing, the count and datatype after a buffer are not always its own.
    calls = [
        checked_call(function, checks)
        for function in functions
        if "pack" not in function.name.lower() and (checks := checks_of(function))
    ]
    header = [NOTICE, "#pragma GCC system_header\n", *calls]
    Path(sys.argv[1]).write_text("\n".join(header), encoding="utf-8")


if __name__ == "__main__":
    main()
