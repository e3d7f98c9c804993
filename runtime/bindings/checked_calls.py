#!/usr/bin/env python3
"""Writes the macros of `mpicc --check`, for each function in the table that takes typed data."""

import sys
from pathlib import Path

from generate import NOTICE
from table import Direction, Function, Parameter, all_functions, write_output


def macro_for(buffer: Parameter, following: Parameter) -> str:
    """The macro of minimpi/check.h that declares it, if anything is to be checked."""
    if "address" not in buffer.traits:
        return "MINIMPI_BUFFER"
    if following.kind.sort != "number":
        return ""
    # The number is either the size of the memory, or gets its address.
    return "MINIMPI_BUFFER" if following.direction is Direction.IN else "MINIMPI_MEMBER"


def checked_call(function: Function) -> str:
    """Nothing if it has no such buffer."""
    parameters = function.parameters
    macros = {
        p: macro
        for p, following in zip(parameters, parameters[1:])
        if p.kind.sort == "buffer" and (macro := macro_for(p, following))
    }
    if not macros:
        return ""
    leading = parameters[: max(map(parameters.index, macros)) + 1]
    names = ", ".join(p.name for p in leading)
    passed = ", ".join(f"{macros[p]}({p.name})" if p in macros else p.name for p in leading)
    name = function.c_name
    return f"#define {name}({names}, ...) \\\n  {name}({passed}, __VA_ARGS__)\n"


def main() -> None:
    calls = filter(None, map(checked_call, all_functions()))
    header = [NOTICE, "#pragma GCC system_header\n", *calls]
    write_output(Path(sys.argv[1]), "\n".join(header))


if __name__ == "__main__":
    main()
