"""Writes an ABI's values as C++: a class for each family, whose in() turns their value into ours,
and whose out() turns it back."""

from abi import HANDLES, NUMBERS, Abi, Constant, class_name
from table import all_functions

BIT_FAMILIES = ("access_mode", "assertions")
# Handles that only they have get numbers from here on, which name nothing in the standard ABI.
FIRST_UNKNOWN = 0xF00
LONGEST_INLINED = 4
BOUND_MARKERS = {"MPI_LB": "lower_bound_marker", "MPI_UB": "upper_bound_marker"}


def function(head: str, cases: dict[object, object], otherwise: str) -> list[str]:
    """Long ones are not inlined, which keeps the library quick to compile."""
    return [
        f"  {'[[gnu::noinline]] ' * (len(cases) > LONGEST_INLINED)}static {head} {{",
        "    switch (value) {",
        *(f"      case {given}: return {result};" for given, result in cases.items()),
        f"      default: return {otherwise};",
        "    }\n  }",
    ]


def bit_functions(constants: list[Constant]) -> list[str]:
    """A bit that means nothing to them becomes one that means nothing to us."""
    known = sum(c.theirs for c in constants)
    inward = [f"(value & {c.theirs} ? {c.ours} : 0)" for c in constants]
    inward.append(f"(value & ~{known} ? 1 << 30 : 0)")
    outward = [f"(value & {c.ours} ? {c.theirs} : 0)" for c in constants]
    return [
        f"  static int in(int value) {{ return {' | '.join(inward)}; }}",
        f"  static int out(int value) {{ return {' | '.join(outward)}; }}",
    ]


def number_functions(abi: Abi, family: str) -> list[str]:
    """Other values pass unchanged, except those that would pass for a constant on the other side.
    They change places with each other, so what is invalid stays invalid."""
    c_type = NUMBERS[family]
    shared = [c for c in abi.constants(family) if c.ours is not None]
    pairs = {c.theirs: c.ours or 0 for c in reversed(shared)}
    ours = set(pairs.values())
    pairs |= dict(zip(sorted(ours - set(pairs)), sorted(set(pairs) - ours)))
    inward: dict[object, object] = {t: o for t, o in pairs.items() if t != o}
    outward: dict[object, object] = {o: t for t, o in inward.items()}
    if family == "keyval" and abi.has("fortran_keyvals_are_one_more"):
        inward |= {c.theirs + 1: c.ours for c in abi.constants(family) if c.ours}
    other_in = other_out = "value"
    if family == "error":  # Codes that a program adds come after the last predefined one.
        last = abi.words("error")["ERR_LASTCODE"]
        inward = {t: o for t, o in inward.items() if int(str(t)) <= int(last, 0)}
        inward |= {c.theirs: "MPI_ERR_OTHER" for c in abi.constants(family) if c not in shared}
        outward |= {c.ours: c.theirs for c in shared}
        other_in = f"value > {last} ? value - {last} + 0U + MPI_ERR_LASTCODE : value"
        other_out = f"value > MPI_ERR_LASTCODE ? value - MPI_ERR_LASTCODE + 0U + {last} : value"
    return [
        *function(f"{c_type} in({c_type} value)", inward, other_in),
        *function(f"{c_type} out({c_type} value)", outward, other_out),
    ]


def our_numbers(abi: Abi, family: str) -> dict[Constant, str]:
    return {
        c: str(c.ours or BOUND_MARKERS.get(c.name, FIRST_UNKNOWN + place))
        for place, c in enumerate(abi.constants(family))
    }


def is_served(constant: Constant) -> bool:
    return constant.ours is not None or constant.name in BOUND_MARKERS


def quick_function(numbers: dict[int, str]) -> list[str]:
    """Most datatypes and operations differ in their last byte, which spares the search."""
    if len(numbers) <= LONGEST_INLINED:
        return ["  static int in(int value) { return search(value); }"]
    by_byte = {theirs & 0xFF: (theirs, ours) for theirs, ours in reversed(numbers.items())}
    # An unused entry holds a value with another last byte, so it never matches.
    pairs = (by_byte.get(byte, (byte + 1, "0")) for byte in range(256))
    return [
        f"  static constexpr int pairs[][2] = {{{', '.join('{%d, %s}' % it for it in pairs)}}};",
        "  static int in(int value) {",
        "    const int* pair = pairs[value & 0xff];",
        "    return __builtin_expect(pair[0] == value, 1) ? pair[1] : search(value);\n  }",
    ]


def handle_functions(abi: Abi, family: str) -> list[str]:
    numbers = our_numbers(abi, family)
    inward: dict[object, object] = {
        c.theirs: n if is_served(c) else f'refuse("{c.name}"), 0' for c, n in numbers.items()
    }
    lines = function("int search(int value)", inward, "made_in(value)")
    lines += quick_function({c.theirs: n for c, n in numbers.items() if is_served(c)})
    lines += function(
        "int out(int value)", {n: c.theirs for c, n in numbers.items()}, "made_out(value)"
    )
    if abi.has_objects:
        objects: dict[object, object] = {n: f"&{c.symbol}" for c, n in numbers.items()}
        lines += function("const void* object(int value)", objects, "tagged(value)")
    return lines


def objects(abi: Abi, are_defined: bool) -> list[str]:
    lines = []
    for family, size in abi.words("object_bytes").items():
        for constant, number in our_numbers(abi, family).items():
            start = f'{number}, "{constant.name}"' if not is_served(constant) else number
            value = f"{{{{{start}}}}}" * are_defined
            lines.append(f"{'extern ' * (not are_defined)}Object<{size}> {constant.symbol}{value};")
    return lines


def exported(lines: list[str]) -> list[str]:
    return ["#pragma GCC visibility push(default)", *lines, "#pragma GCC visibility pop"]


def values_header(abi: Abi) -> list[str]:
    lines = [
        f'#pragma once\n#include "stand_ins/{abi.name}.hpp"\nnamespace minimpi::stand_in {{',
        f'namespace theirs {{\nconstexpr char title[] = "{abi.title}";',
        f'constexpr char version_start[] = "{abi.lines["version"]}";',
        *(
            f"constexpr std::intptr_t {name.lower()} = {value};"
            for name, value in (abi.words("limits") | abi.words("pointers")).items()
        ),
        "}",
        *exported(['extern "C" {', *objects(abi, are_defined=False), "}"]),
    ]
    for family, c_type in NUMBERS.items():
        is_bits = family in BIT_FAMILIES
        lines += [
            f"struct {class_name(family)} {{\n  using Ours = {c_type};\n  using Theirs = {c_type};",
            *(bit_functions(abi.constants(family)) if is_bits else number_functions(abi, family)),
            "};",
        ]
    for family, c_type in HANDLES.items():
        name = class_name(family)
        lines += [f"struct {name}Numbers {{", *handle_functions(abi, family), "};"]
        lines.append(f"using {name} = Handle<{c_type}, {name}Numbers>;")
    names = [function.c_name for function in all_functions()]
    return [
        *lines,
        "struct Standard {",
        *(f"  decltype(&P{name}) {name.removeprefix('MPI_')};" for name in names),
        "};\ninline constexpr char standard_names[] =",
        *(f'  "P{name}\\0"' for name in names),
        ";\n}",
    ]
