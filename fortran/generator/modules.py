"""Writes the modules mpi and mpi_f08, and what they share. They declare; the library is C++."""

import textwrap

from constants import CALLBACKS, HANDLE_TYPES, OLD_CALLBACKS, SENTINELS, STATUS_SENTINELS
from constants import abilities, common_block, read_constants
from procedures import Interface, Procedure, is_buffer, is_callback, procedures_of
from table import Direction, Parameter

NUMBER_TYPES = {
    "int": "integer(c_int)",
    "double": "real(c_double)",
    "MPI_Aint": "integer(c_intptr_t)",
    "MPI_Count": "integer(c_int64_t)",
    "MPI_Offset": "integer(c_int64_t)",
}
# The type and shape for the kinds that C's type does not settle.
OWN_TYPES = {
    "logical": ("logical", ""),
    "attribute": ("integer(c_intptr_t)", ""),
    "old_attribute": ("integer(c_int)", ""),
    "address": ("type(c_ptr)", ""),
    "string": ("character(*)", ""),
    "strings": ("character(*)", "(*)"),
    "string_lists": ("character(*)", "(count, *)"),
    "ranges": ("integer(c_int)", "(3, *)"),
}
C_NAMES = "c_char, c_double, c_int, c_int64_t, c_intptr_t, c_ptr"


def indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


def wrapped(statement: str) -> list[str]:
    return " &\n    ".join(textwrap.wrap(statement, 100)).splitlines()


def block(opening: str, body: list[str], keyword: str) -> list[str]:
    return [*wrapped(opening), *indented(body), f"end {keyword}"]


def module(name: str, uses: list[str], body: list[str], contains: list[str]) -> list[str]:
    head = [*uses, f"use, intrinsic :: iso_c_binding, only: {C_NAMES}", "implicit none"]
    tail = ["contains", *contains] if contains else []
    return block(f"module {name}", [*head, f"private :: {C_NAMES}", *body, *tail], "module")


def type_and_shape(parameter: Parameter, procedure: Procedure) -> tuple[str, str]:
    kind = parameter.kind
    c_type = kind.type_in(procedure.function.is_large)
    is_typed = procedure.interface is Interface.F08
    if kind.name == "status":
        is_typed = "typed" in parameter.traits or (is_typed and "integers" not in parameter.traits)
        if not is_typed:
            return NUMBER_TYPES["int"], "(*)"
    if c_type in HANDLE_TYPES or kind.name == "status":
        type_name, shape = f"type({c_type})" if is_typed else NUMBER_TYPES["int"], ""
    else:
        type_name, shape = OWN_TYPES.get(kind.name) or (NUMBER_TYPES[c_type], "")
    return type_name, "(*)" if parameter.is_array else shape


def declaration(parameter: Parameter, procedure: Procedure) -> list[str]:
    name = parameter.name
    is_f08 = procedure.interface is Interface.F08
    if is_callback(parameter):
        interface = parameter.kind.type_in(procedure.function.is_large).rstrip("*")
        return [f"procedure({interface}) :: {name}" if is_f08 else f"external :: {name}"]
    # Outside mpi_f08 an address may be an integer, a Cray pointer or a C pointer.
    if is_buffer(parameter) or (parameter.kind.name == "address" and not is_f08):
        # Only of a target does the optimiser believe that later calls may read and write it.
        attributes = "type(*), target" + ", intent(in)" * (parameter.kind.name == "const_buffer")
        if procedure.takes_descriptors:
            return [f"{attributes}{', asynchronous' * procedure.returns_early} :: {name}(..)"]
        return [f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}", f"{attributes} :: {name}(*)"]
    type_name, shape = type_and_shape(parameter, procedure)
    # A result has no intent, as the call may leave it alone.
    intent = ", intent(in)" * (parameter.direction is Direction.IN)
    return [f"{type_name}{intent} :: {name}{shape}"]


def dummy_arguments(procedure: Procedure) -> tuple[list[str], list[str]]:
    """Their names, and their declarations."""
    parameters = procedure.function.parameters
    names = [parameter.name for parameter in parameters]
    body = [line for p in parameters for line in declaration(p, procedure)]
    if procedure.has_ierror:
        names.append("ierror")
        optional = ", optional" * (procedure.interface is Interface.F08)
        # With intent(out), gfortran would give a call the line of its enclosing program unit.
        body.append(f"integer(c_int){optional} :: ierror")
    return names, body


def relay(procedure: Procedure, prefix: str, name: str) -> list[str]:
    """A Fortran procedure that passes its arguments on to the specific one."""
    names, body = dummy_arguments(procedure)
    call = wrapped(f"call {prefix}{procedure.specific_name}({', '.join(names)})")
    return block(f"subroutine {name}({', '.join(names)})", [*body, *call], "subroutine")


def interface_body(procedure: Procedure, prefix: str) -> list[str]:
    function = procedure.function
    is_f08 = procedure.interface is Interface.F08
    names, body = dummy_arguments(procedure)
    body.insert(0, "import")
    # Module mpi has no generic names, which would refuse an element in place of an array.
    name = prefix + (
        procedure.specific_name if is_f08 or procedure.needs_relay else function.c_name
    )
    keyword = "function" if function.returns else "subroutine"
    opening = f"{keyword} {name}({', '.join(names)})"
    if function.returns:
        body.append(f"{NUMBER_TYPES[function.returns.c_type]} :: {name}")
    if procedure.takes_descriptors:
        opening += f' bind(C, name="{prefix.lower()}{procedure.symbol}")'
    return block(opening, body, keyword)


def sentinel(name: str) -> str:
    type_name, shape = SENTINELS[name]
    kind = "c_int" if type_name == "integer" else "c_char"
    # The label must differ from the name of the common block, as one file may use both.
    label = f"minimpi_f90_{name.lower()}"
    return f'{type_name}(kind={kind}), bind(C, name="{label}"), target :: MPI_{name}{shape}'


def shared_module(kinds: dict[str, list[int]]) -> list[str]:
    body = [c.as_integer() for c in read_constants() if not c.is_handle] + abilities(True)
    body += [sentinel(name) for name in SENTINELS if name not in STATUS_SENTINELS]
    fields = [
        "integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR",
        "integer(c_int), private :: internal(MPI_STATUS_SIZE - 3)",
    ]
    body += block("type, bind(C) :: MPI_Status", fields, "type")
    contains = []

    def add_specific(generic: str, name: str, opening: str, statements: list[str]) -> None:
        body.extend(block(f"interface {generic}", [f"module procedure {name}"], "interface"))
        body.append(f"private :: {name}")
        keyword = "function" if "function" in opening else "subroutine"
        contains.extend(block(opening.format(name), statements, keyword))

    for handle in HANDLE_TYPES:
        body += block(f"type, bind(C) :: {handle}", ["integer(c_int) :: MPI_VAL"], "type")
        for word, sign in (("equal", "=="), ("unequal", "/=")):
            add_specific(
                f"operator({sign})",
                f"{word}_{handle}",
                "elemental logical function {}(a, b) result(answer)",
                [f"type({handle}), intent(in) :: a, b", f"answer = a%MPI_VAL {sign} b%MPI_VAL"],
            )
    for family, kind in [(family, kind) for family in kinds for kind in kinds[family]]:
        statements = [
            f"{type_of(family, kind)}, intent(in) :: x(..)",
            "integer, intent(out) :: size",
            "integer, optional, intent(out) :: ierror",
            "size = storage_size(x) / 8",
            "if (present(ierror)) ierror = MPI_SUCCESS",
        ]
        for generic in ("MPI_Sizeof", "PMPI_Sizeof"):
            name = f"{generic}_{family}{kind}"
            add_specific(generic, name, "subroutine {}(x, size, ierror)", statements)
    return module("mpi_shared", [], body, contains)


def type_of(family: str, kind: int) -> str:
    return f"character(*, {kind})" if family == "character" else f"{family}({kind})"


def mpi_module(procedures: list[Procedure]) -> list[str]:
    body = [constant.as_integer() for constant in read_constants() if constant.is_handle]
    # Those of mpif.h, so that a profiler in C needs one MPI_F_STATUS_IGNORE for both.
    body += [line for name in STATUS_SENTINELS for line in common_block(name)]
    body += [f"external :: {name}" for name in [*CALLBACKS, *OLD_CALLBACKS]]
    contains = []
    for procedure in procedures:
        twins = interface_body(procedure, "") + interface_body(procedure, "P")
        body += block("interface", twins, "interface")
        for prefix in ("", "P") * procedure.needs_relay:
            contains += relay(procedure, prefix, prefix + procedure.function.c_name)
    return module("mpi", ["use mpi_shared"], body, contains)


def f08_module() -> list[str]:
    body = [constant.as_typed_handle() for constant in read_constants() if constant.is_handle]
    for name, shape in (("STATUS_IGNORE", ""), ("STATUSES_IGNORE", "(1)")):
        label = f"minimpi_f08_{name.lower()}"
        body.append(f'type(MPI_Status), bind(C, name="{label}"), target :: MPI_{name}{shape}')
    callbacks = CALLBACKS | {"MPI_CONVERSION_FN_NULL_C": "MPI_Datarep_conversion_function_c"}
    body += [f"procedure({interface}) :: {name}" for name, interface in callbacks.items()]
    contains = []
    for procedure in procedures_of(Interface.F08):
        for prefix in ("", "P"):
            member = interface_body(procedure, prefix)
            if procedure.needs_relay:
                name = f"{prefix}{procedure.specific_name}_relay"
                body += [*block("interface", member, "interface"), f"private :: {name}"]
                contains += relay(procedure, prefix, name)
                member = [f"module procedure {name}"]
            body += block(f"interface {prefix}{procedure.generic_name}", member, "interface")
    return module("mpi_f08", ["use mpi_shared", "use mpi_f08_callbacks"], body, contains)
