"""Writes a stand-in's Fortran library. That is the library in fortran/, compiled with an mpi.h of
the other ABI, and what that MPI's modules make programs import beside the procedures."""

import re
from collections.abc import Iterator

from abi import HANDLES, NUMBERS, Abi
from constants import CALLBACKS, SENTINELS
from entry_points import definitions
from header import HEADER, read_definitions
from procedures import Interface, procedures_of
from values import exported

SOURCES = ("arguments", "attributes", "callbacks", "commons", "extras", "strings")
# With a type(c_ptr) for the address, `use mpi` calls these by a second name.
POINTER_FORMS = ("alloc_mem", "win_allocate", "win_allocate_shared", "win_shared_query")


def c_values(abi: Abi) -> dict[str, str]:
    """The constants as C expressions, for a caller in Fortran."""
    values = {
        constant.name: str(constant.theirs)
        for keyword in [*NUMBERS, "limits"]
        for constant in abi.constants(keyword)
    }
    if abi.has("fortran_keyvals_are_one_more"):
        values |= {c.name: str(c.theirs + 1) for c in abi.constants("keyval") if c.ours}
    for family, c_type in HANDLES.items():
        for c in abi.constants(family):
            values[c.name] = f"({c_type})" + (f"&{c.symbol}" if abi.has_objects else str(c.theirs))
    pointers = {c.name: c.theirs for c in abi.constants("pointers")}
    pointers["MPI_STATUSES_IGNORE"] = pointers["MPI_STATUS_IGNORE"]
    for name, c_type in re.findall(r"#define (\w+) \((\(\w+\*\))", HEADER.read_text("utf-8")):
        if name in pointers:
            values[name] = f"{c_type}{pointers[name]}"
    return values


def their_header(abi: Abi) -> list[str]:
    """Our mpi.h with their values and types. Once it is included, ours is skipped."""
    text = HEADER.read_text(encoding="utf-8")
    for name, value in c_values(abi).items():
        text = re.sub(rf"(?m)^#define {name} .*", f"#define {name} ({value})", text)
    if abi.has_objects:
        symbols = [c.symbol for family in HANDLES for c in abi.constants(family)]
        text = text.replace('extern "C" {', f'extern "C" {{\nextern char {", ".join(symbols)};')
    else:
        for c_type in HANDLES.values():
            number = "intptr_t" if c_type == "MPI_File" else "int"
            text = re.sub(rf"typedef .*\* {c_type};", f"enum {c_type} : {number} {{}};", text)
    # Fortran's library passes a status on without looking inside.
    text = re.sub(
        r"  int MPI_SOURCE;[^}]*", f"  int words[{c_values(abi)['MPI_F_STATUS_SIZE']}];", text
    )
    return [re.sub(r"#define MPI_ABI_VERSION.*|#include .minimpi/legacy.*", "", text)]


def alias(name: str, target: str) -> str:
    return f'[[gnu::weak, gnu::alias("{target}")]] decltype({target}) {name};'


def sentinels(abi: Abi) -> list[str]:
    """The variables of our own modules only need to exist: no program of theirs has them."""
    lines = [f'extern "C" char {block}[];' for block in abi.words("commons")]
    lines.append("MPI_Status minimpi_f08_status_ignore, minimpi_f08_statuses_ignore;")
    for name in map(str.lower, SENTINELS):
        own = f"minimpi_f90_{name}"
        if "status" not in name:
            lines.append(f"decltype({own}) {own};")
        it = abi.sentinels().get(name)
        place = f'{it.block}, "{it.block}", {it.offset}' if it else f'&{own}, "{own}", 0'
        library = f"libminimpi_{abi.name}_commons.so"
        lines.append(f'const Common minimpi::fortran::{name}({place}, "{library}");')
    return lines


def handle_numbers(abi: Abi) -> dict[str, int]:
    numbers = {c.name.lower(): c.theirs for family in HANDLES for c in abi.constants(family)}
    for name, definition in read_definitions().items():
        if definition.same_as:
            numbers[name.lower()] = numbers[definition.same_as.lower()]
    return numbers | {"mpi_cxx_complex": numbers["mpi_cxx_float_complex"]}


def size_procedures(symbols: dict[str, int]) -> Iterator[str]:
    """MPI_SIZEOF has a specific procedure for each type and rank."""
    for size in sorted(set(symbols.values())):
        yield f"void size_{size}(void*, int* size, int* ierror) {{"
        yield f"  *size = {size};\n  report(MPI_SUCCESS, ierror);\n}}"
    yield from (alias(symbol, f"size_{size}") for symbol, size in symbols.items())


def open_mpi_modules(abi: Abi) -> Iterator[str]:
    for name, number in handle_numbers(abi).items():
        yield f"int __mpi_f08_types_MOD_{name} = {number};"
        yield f"int ompi_f08_{name.removesuffix('_t')} = {number};"
    for name in map(str.lower, CALLBACKS):
        yield alias(f"__mpi_f08_callbacks_MOD_{name}", f"{name}_")
    for module in "mpi_types", "mpi_f08_types":
        for family in HANDLES:
            yield alias(f"__{module}_MOD_ompi_{family}_op_eq", "are_equal")
            yield alias(f"__{module}_MOD_ompi_{family}_op_ne", "are_unequal")
    types = {f"int{bits}": bits // 8 for bits in (8, 16, 32, 64)} | {"character": 1, "logical": 4}
    for bits in 32, 64, 128:
        types |= {f"real{bits}": bits // 8, f"complex{bits}": bits // 4}
    yield from size_procedures(
        {
            f"{prefix}mpi_sizeof_{name}_{shape}_": size
            for prefix in ("", "p")
            for name, size in types.items()
            for shape in ["scalar", *(f"r{rank}" for rank in range(1, 16))]
        }
    )


def mpich_modules(abi: Abi) -> Iterator[str]:
    yield "void mpirinitf_() {}"
    for family in HANDLES:
        yield alias(f"__mpi_constants_MOD_{family}eq", "are_equal")
        yield alias(f"__mpi_constants_MOD_{family}neq", "are_unequal")
    types = dict(ch=1, ch1=1, cx=8, cx8=8, cx16=16, d=8, l=4, l4=4, r=4, r4=4, r8=8, i=4)
    types |= {f"i{size}": size for size in (1, 2, 4, 8)}
    yield from size_procedures(
        {f"__mpi_sizeofs_MOD_mpi_sizeof_{n}{v}": types[n] for n in types for v in ("", "v")}
    )
    # Its mpi_f08 is not served. With these, a program that uses it gets as far as being told so.
    yield 'void refuse_f08() { minimpi_refuse("module mpi_f08"); }'
    for symbol in (it.function.c_name.lower() for it in procedures_of(Interface.F08)):
        yield from (alias(f"{symbol}_{form}_", "refuse_f08") for form in ("f08", "f08ts"))
    for name, number in handle_numbers(abi).items():
        yield f"int __mpi_f08_compile_constants_MOD_{name} = {number};"
    yield "MPI_Status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;"
    yield "int MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE;"


def fortran_entry_points(abi: Abi) -> list[str]:
    """One file with the library's sources in it, so that their functions can have aliases."""
    interfaces = [Interface.HEADER] + [Interface.F08] * abi.has("mpi_f08")
    procedures = procedures_of(*interfaces, knows_sections=False)
    lines = definitions([it for it in procedures if not it.function.is_large])
    lines += [alias(f"{p}mpi_{n}_cptr_", f"pmpi_{n}_") for n in POINTER_FORMS for p in ("", "p")]
    for name, new_name in abi.words("renamed").items():
        for end in ["_"] + ["_f08_"] * abi.has("mpi_f08"):
            lines.append(
                alias(f"mpix_{name}{end}".lower(), f"pmpi_{new_name or name}{end}".lower())
            )
    lines += [
        "int are_equal(const int* one, const int* other) { return *one == *other; }",
        "int are_unequal(const int* one, const int* other) { return *one != *other; }",
        "void minimpi_refuse(const char* feature);",
        *(open_mpi_modules(abi) if abi.has_objects else mpich_modules(abi)),
    ]
    return [
        f'#include "{abi.name}_mpi.h"',
        *(f'#include "library/{source}.cpp"' for source in SOURCES),
        "using namespace minimpi::fortran;",
        '#pragma GCC diagnostic ignored "-Wunused-parameter"',
        *sentinels(abi),
        *exported(['extern "C" {', *lines, "}"]),
    ]
