#!/usr/bin/env python3
"""Writes the C prototypes and entry points of the functions in the table."""

import argparse
from functools import cache
from pathlib import Path

from table import Chapter, Direction, Function, Mode, Parameter
from table import all_functions, read_table, write_output

NOTICE = "/* Made from the table in runtime/bindings. Do not edit. */\n"
UNTYPED_POINTERS = ("void*", "const void*")


def declaration(parameter: Parameter, is_large: bool) -> str:
    c_type = parameter.kind.type_in(is_large)
    name = parameter.name
    const = "const " if parameter.direction is Direction.IN else ""
    if c_type == "...":
        return c_type
    if "(*)" in c_type:
        return f"int {name}[][3]"
    if c_type in UNTYPED_POINTERS:
        return f"{c_type} {name}"
    # As arrays, GCC would warn of the sentinels that programs pass for these.
    if parameter.kind.name in ("string", "status", "weights", "error_codes"):
        return f"{const}{c_type}* {name}"
    if parameter.is_array:
        return f"{const}{c_type} {name}[]"
    return f"{c_type} {name}" if const else f"{c_type}* {name}"


def prototype(function: Function, prefix: str) -> str:
    parameters = [declaration(p, function.is_large) for p in function.parameters]
    returns = function.returns.c_type if function.returns else "int"
    return f"{returns} {prefix}{function.c_name}({', '.join(parameters) or 'void'})"


def argument(parameter: Parameter) -> str:
    """What the operation gets for a parameter that it does not return."""
    name, kind = parameter.name, parameter.kind
    if parameter.is_array:
        is_wide = bool(kind.large_c_type) or kind.name == "aint"
        is_counts = is_wide and parameter.direction is Direction.IN
        return f'Counts({name}, "{name}")' if is_counts else name
    if parameter.direction is Direction.CHANGED:
        return f'changed({name}, "{name}")' if kind.large_c_type else reference(name)
    if parameter.direction is Direction.WRITTEN:
        return name
    if parameter.unresolved and (kind.object_class or kind.name == "string"):
        return name
    return kind.argument.format(name)


def reference(name: str) -> str:
    return f'*not_null({name}, "{name}")'


def operation_call(function: Function) -> str:
    passed = function.parameters
    if function.mode is Mode.PERSISTENT:
        passed = passed[:-2]
    arguments = [
        "{" * p.opens_group + argument(p) + "}" * p.closes_group
        for p in passed
        if p.direction is not Direction.RETURNED and p.kind.name != "varargs"
    ]
    if "form" in function.flags:
        arguments.append("Form::large" if function.is_large else "Form::classic")
    operation = function.operation.replace("<mode>", f"<SendMode::{function.setting('send')}>")
    call = f"{operation}({', '.join(arguments)})"
    if function.mode is Mode.BLOCKING and "direct" in function.flags:
        return f"minimpi::blocking_{call}"
    if function.mode is Mode.PERSISTENT:
        return f"run_persistent(minimpi::{call}, {argument(function.parameters[-2])})"
    if function.mode:
        return f"run_{function.mode.value}(minimpi::{call})"
    return f"minimpi::{call}"


def statements(function: Function) -> list[str]:
    """Checks where the results go, calls the operation, and stores them."""
    results = [p for p in function.parameters if p.direction is Direction.RETURNED]
    returned = [p.name + "_result" for p in results if p.kind.name != "length"]
    lines = [f'not_null({p.name}, "{p.name}");' for p in results]
    if len(returned) > 1:
        lines.append(f"auto [{', '.join(returned)}] = {operation_call(function)};")
    elif returned:
        lines.append(f"auto {returned[0]} = {operation_call(function)};")
    else:
        lines.append(f"{operation_call(function)};")
    for before, result in zip([*results[-1:], *results], results):
        if result.kind.name == "length":
            lines.append(f"store({result.name}, std::strlen({before.name}));")
        else:
            room = f", {result.length}" if result.length else ""
            lines.append(f"store({result.name}, {result.name}_result{room});")
    return lines


@cache
def function_numbers() -> dict[str, int]:
    """Number 0 stands for no function."""
    names = dict.fromkeys(function.name for function in all_functions())
    return {name: number for number, name in enumerate(names, start=1)}


def function_id(function: Function) -> int:
    """Its FunctionId; see base/traits.hpp."""
    return 2 * function_numbers()[function.name] + function.is_large


def entry_point(function: Function) -> str:
    name = function.c_name
    if function.returns:
        body = f"  return {operation_call(function)};"
    else:
        values = ", ".join(f"(std::intptr_t){p.name}" for p in function.recorded_parameters)
        period = next(iter(function.flags & {"anytime", "tool"}), "running")
        body = "\n".join(
            [
                f"  const std::intptr_t recorded_values[] = {{{values or 0}}};",
                f"  const Call call(FunctionId{{{function_id(function)}}}, recorded_values,",
                "                  __builtin_frame_address(0));",
                "  Guard guard;",
                "  try {",
                f"    guard.enter(Period::{period});",
                *("    " + line for line in statements(function)),
                "  } catch (...) {",
                f"    guard.code = handle_failure(Period::{period});",
                "  }",
                "  return guard.code;",
            ]
        )
    # Cold code is compiled for size, which leaves each rank less to map.
    cold = "" if function.is_hot else "[[gnu::cold]] "
    return (
        f"{cold}{prototype(function, 'P')} {{\n{body}\n}}\n"
        f'{cold}[[gnu::weak, gnu::alias("P{name}")]] {prototype(function, "")};\n'
    )


def prototypes(chapters: list[Chapter]) -> str:
    lines = [NOTICE]
    for prefix in ("", "P"):
        for chapter in chapters:
            lines.append(f"\n/* {chapter.title}{', for profilers' * bool(prefix)} */\n")
            lines += [prototype(function, prefix) + ";" for function in chapter.functions]
    return "\n".join(lines) + "\n"


def entry_points(are_hot: bool) -> str:
    chapters = [c for c in read_table() if any(f.is_hot == are_hot for f in c.functions)]
    headers = sorted({header for chapter in chapters for header in chapter.headers})
    return "\n".join(
        [
            NOTICE,
            '#include "bindings/guard.hpp"\n#include "bindings/values.hpp"',
            *(f'#include "{header}"' for header in headers),
            "\nusing namespace minimpi;\n",
            '#pragma GCC visibility push(default)\nextern "C" {\n',
            *(entry_point(f) for f in all_functions() if f.is_hot == are_hot),
            "}\n#pragma GCC visibility pop\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prototypes", type=Path, help="write this C header")
    parser.add_argument("--hot-entry-points", type=Path, help="write this C++ file")
    parser.add_argument("--cold-entry-points", type=Path, help="and this one, with all the others")
    options = parser.parse_args()
    if options.prototypes:
        write_output(options.prototypes, prototypes(read_table()))
    for path, are_hot in (options.hot_entry_points, True), (options.cold_entry_points, False):
        if path:
            write_output(path, entry_points(are_hot))


if __name__ == "__main__":
    main()
