"""Writes a stand-in's C functions. Each converts its arguments with converters.hpp, and calls the
function of the same name in the standard ABI."""

from abi import HANDLES, Abi, class_name
from table import Direction, Function, Parameter, all_functions, effort
from values import exported, objects

# The others are compiled for size.
HOT = {"Send", "Recv", "Isend", "Irecv", "Sendrecv", "Wait", "Waitall", "Test", "Allreduce"}
# adapted.hpp has a function to call in the place of each of these.
ADAPTED = {
    *("Get_version", "Get_library_version", "Abi_get_version"),
    *("Type_get_contents", "Type_create_struct"),
}
# Calls that MPI-3 removed, and that differ from a newer one only in name.
OLD_NAMES = {
    "Get_address": "Address",
    "Type_create_hvector": "Type_hvector",
    "Type_create_hindexed": "Type_hindexed",
    "Type_create_struct": "Type_struct",
    "Comm_create_errhandler": "Errhandler_create",
    "Comm_set_errhandler": "Errhandler_set",
    "Comm_get_errhandler": "Errhandler_get",
}
# Each takes `const int* from, int* to`, as a status is the same integers in all three interfaces.
STATUS_COPIES = ("c2f", "f2c", "c2f08", "f082c", "f2f08", "f082f")
# C++ for each kind of callback; {0} is the parameter's name, and {1} its place among the callbacks.
CALLBACKS = {
    "MPI_User_function*": "operation<MPI_User_function>({0})",
    "MPI_User_function_c*": "operation<MPI_User_function_c>({0})",
    "MPI_Datarep_conversion_function*": "conversion<int, {1}>({0})",
    "MPI_Datarep_conversion_function_c*": "conversion<MPI_Count, {1}>({0})",
    "MPI_Datarep_extent_function*": "extent_in_file",
    "MPI_Copy_function*": "copy_attribute<Comm>",
    "MPI_Delete_function*": "delete_attribute<Comm>",
    **{f"MPI_Grequest_{act}_function*": f"{act}_request" for act in ("query", "free", "cancel")},
    **{
        f"MPI_{name}_errhandler_function*": f"error_handler<{name}>({{0}})"
        for name in ("Comm", "File", "Session", "Win")
    },
    **{
        f"MPI_{name}_{act}_attr_function*": f"{act}_attribute<{family}>"
        for name, family in (("Comm", "Comm"), ("Type", "Datatype"), ("Win", "Win"))
        for act in ("copy", "delete")
    },
}
READY_MADE = {
    "duplicate": "(void*, int, void*, void* value, void** copy, int* is_copied) {\n"
    "  *copy = value;\n  *is_copied = 1;\n  return 0;\n}",
    "drop": "(void*, int, void*, void*, void*, int* is_copied) {\n"
    "  *is_copied = 0;\n  return 0;\n}",
    "ignore": "() { return 0; }",
}


class Body:
    """One function, as the other ABI has it."""

    def __init__(self, function: Function, abi: Abi) -> None:
        self.function = function
        self.limits = abi.words("limits")
        self.parameters = function.recorded_parameters
        # MPI_T has no events here, so its callbacks are never called.
        self.callbacks = [p for p in self.parameters if self.c_type(p) in CALLBACKS]
        self.is_hidden = function.name in abi.words("hidden")
        status = function.first("status")
        self.is_given_status = status and status.direction in (Direction.IN, Direction.CHANGED)

    def c_type(self, parameter: Parameter) -> str:
        return parameter.kind.type_in(self.function.is_large)

    def declaration(self, parameter: Parameter) -> str:
        kind, c_type = parameter.kind, self.c_type(parameter)
        if parameter in self.callbacks:
            return f"AnyFunction {parameter.name}"
        if kind.name == "ranges":
            return f"int (*{parameter.name})[3]"
        if kind.family or kind.name == "status":
            c_type = f"{class_name(kind.family or kind.name)}::Theirs"
        is_value = parameter.direction is Direction.IN and not parameter.is_array
        if c_type.endswith("void*") or (is_value and kind.name not in ("string", "status")):
            return f"{c_type} {parameter.name}"
        return f"{c_type}* {parameter.name}"

    def length(self, parameter: Parameter) -> str:
        if parameter.kind.name == "error_codes":
            is_one = any(p.name == "maxprocs" for p in self.parameters)
            counts = "&maxprocs, 1" if is_one else "array_of_maxprocs, count"
            return f"is_root(root, Comm::in(comm)) ? sum_of({counts}) : 0"
        if parameter.length == "outcount":
            return "incount"
        return self.function.list_length(parameter, "Comm::in(comm)")

    def of_family(self, parameter: Parameter) -> str:
        name, family = parameter.name, class_name(parameter.kind.family or parameter.kind.name)
        flow = {Direction.IN: "in", Direction.CHANGED: "both"}.get(parameter.direction, "out")
        if parameter.kind.name == "error_codes":
            return f"ErrorCodes({name}, {self.length(parameter)})"
        if parameter.is_array:
            return f"List<{family}, Flow::{flow}>({name}, {self.length(parameter)})"
        if flow == "in" and family != "Status":
            return f"{family}::in({name})"
        return f"Variable<{family}, Flow::{flow}>({name})"

    def attribute(self, parameter: Parameter) -> str:
        if self.callbacks:  # Then it is their extra state.
            closure = f"{{{{{', '.join(p.name for p in self.callbacks)}}}, {parameter.name}}}"
            return f"{'new' if self.function.makes_request else 'lasting'}_closure({closure})"
        keyval = self.function.first("keyval")
        if parameter.direction is Direction.IN or not keyval:
            return parameter.name
        return f"AttributeResult({parameter.name}, Keyval::in({keyval.name}))"

    def text(self, parameter: Parameter) -> str:
        limit = (parameter.length or "").removeprefix("MPI_")
        if limit not in self.limits:
            return parameter.name
        length = self.function.first("length", after=parameter)
        rest = f"theirs::{limit.lower()}, {length.name if length else 'nullptr'}"
        return f"Text<{parameter.length}>({parameter.name}, {rest})"

    def argument(self, parameter: Parameter) -> str:
        name, kind = parameter.name, parameter.kind
        if parameter in self.callbacks:
            return CALLBACKS[self.c_type(parameter)].format(name, self.callbacks.index(parameter))
        if "attached" in parameter.traits:
            return f"replaced({name}, theirs::buffer_automatic, MPI_BUFFER_AUTOMATIC)"
        if self.is_given_status and kind.family in ("rank", "tag", "error"):
            return name  # See Status::in.
        if kind.family or kind.name == "status":
            return self.of_family(parameter)
        if kind.name in ("attribute", "old_attribute"):
            return self.attribute(parameter)
        if kind.name == "string":
            return self.text(parameter)
        if kind.sort == "buffer" and "address" not in parameter.traits:
            return f"buffer_in({name})"
        if kind.name == "weights":
            return f"weights_in({name})"
        if kind.name == "MPI_T_pvar_handle" and parameter.direction is Direction.IN:
            return f"tool_handle_in({name})"
        return name

    def statements(self) -> list[str]:
        function = self.function
        name = function.c_name.removeprefix("MPI_")
        is_adapted = function.name in ADAPTED and name != "Type_create_struct_c"
        callee = function.name.lower() if is_adapted else f"standard.{name}"
        call = f"{callee}({', '.join(map(self.argument, self.parameters))})"
        if function.returns:
            return [f"return {call};"]
        lines = [f"const int code = {call};", "return code_out(code);"]
        if function.name == "Error_class":
            is_own = "errorclass != nullptr && is_their_own_class(errorcode)"
            lines.insert(0, f"if ({is_own}) {{ *errorclass = errorcode; return 0; }}")
        for detached in (p for p in self.parameters if "detached" in p.traits):
            lines.insert(-1, f"convert_detached(code, {detached.name});")
        return lines

    def definition(self) -> list[str]:
        returns = self.function.returns.c_type if self.function.returns else "int"
        is_hot = self.function.name in HOT
        heat = "[[gnu::flatten]] " if is_hot else "[[gnu::cold]] " + effort(self.function)
        *twin, own_name = define(
            f"{heat}{returns} @({', '.join(map(self.declaration, self.parameters))})",
            " ".join(self.statements()),
            self.function.c_name,
        )
        return twin if self.is_hidden else [*twin, own_name]


def define(head: str, statements: str, name: str, *other_names: str) -> list[str]:
    """A function and its PMPI_ twin. mpi.h has both names, so they are given only to the linker."""
    own_head = head.replace("@", f"their_P{name}")
    lines = [f'{own_head} asm("P{name}");', f"{own_head} {{ {statements} }}"]
    return lines + aliases(name, *other_names, with_own=True)


def aliases(name: str, *other_names: str, with_own: bool = False) -> list[str]:
    symbols = [name] * with_own + [prefix + other for other in other_names for prefix in ("", "P")]
    attributes = f'[[gnu::weak, gnu::cold, gnu::alias("P{name}")]]'
    return [f'{attributes} decltype(their_P{name}) their_{it} asm("{it}");' for it in symbols]


def conversions() -> list[str]:
    """Between C's handles and statuses and Fortran's."""
    lines = []
    for family in map(class_name, HANDLES):
        name = "MPI_Type" if family == "Datatype" else f"MPI_{family}"
        head, body = f"int @({family}::Theirs handle)", f"return {family}::to_integer(handle);"
        lines += define(head, body, f"{name}_toint", f"{name}_c2f")
        head, body = f"{family}::Theirs @(int number)", f"return {family}::from_integer(number);"
        lines += define(head, body, f"{name}_fromint", f"{name}_f2c")
    first, *others = (f"MPI_Status_{way}" for way in STATUS_COPIES)
    head = "int @(const Status::Theirs* from, Status::Theirs* to)"
    return lines + define(head, "return code_out(copy_status(from, to));", first, *others)


def old_calls() -> list[str]:
    lines = [line for new, old in OLD_NAMES.items() for line in aliases(f"MPI_{new}", f"MPI_{old}")]
    for name, of_bounds in ("extent", "0, 1"), ("lb", "1, 0"), ("ub", "1, 1"):
        body = f"return code_out(sum_bounds(Datatype::in(type), {of_bounds}, result));"
        lines += define("int @(Datatype::Theirs type, MPI_Aint* result)", body, f"MPI_Type_{name}")
    return lines


def extensions(abi: Abi) -> list[str]:
    lines = []
    for name, standard_name in abi.words("renamed").items():
        lines += aliases(f"MPI_{standard_name or name}", f"MPIX_{name}")
    for name in abi.words("questions"):
        lines += define("int @()", "return 0;", f"MPIX_{name}")
    head = "int @(int, int* is_supported)"
    lines += define(head, "*is_supported = 0; return 0;", "MPIX_GPU_query_support")
    for name in abi.words("extensions"):
        name = name if name.startswith("OMPI_") else f"MPIX_{name}"
        lines += define("[[gnu::cold]] void @()", f'refuse("extension {name}");', name)
    for symbol in abi.words("cxx_bindings"):
        lines.append(f'void their{symbol}() asm("{symbol}");')
        lines.append(f'void their{symbol}() {{ refuse("C++ bindings"); }}')
    return lines


def common_blocks(abi: Abi) -> list[str]:
    """In C. Aligned as gfortran expects."""
    sizes = {it.block: it.offset + it.size for it in abi.sentinels().values()}
    lines = [f"_Alignas(32) char {block}[{size}];" for block, size in sizes.items()]
    for name in "status_ignore", "statuses_ignore":
        it = abi.sentinels()[name]
        lines += [f"void* MPI_{f}_{name.upper()} = {it.block} + {it.offset};" for f in ("F", "F08")]
    return lines


def c_entry_points(abi: Abi) -> list[str]:
    lines = objects(abi, are_defined=True)
    for name in abi.words("variables"):
        value = f"theirs::{name.lower()}"
        lines.append(f'std::intptr_t their_{name} asm("MPI_{name}") = {value};')
    lines += [f"int {name}{READY_MADE[act]}" for name, act in abi.words("callbacks").items()]
    for function in all_functions():
        is_conversion = function.returns and "c_only" in function.flags
        if not is_conversion and (abi.has("large_counts") or not function.is_large):
            lines += Body(function, abi).definition()
    return [
        '#include "stand_ins/adapted.hpp"\n#include "stand_ins/callbacks.hpp"',
        'namespace minimpi::stand_in {\nextern "C" {',
        *exported(lines + conversions() + old_calls() + extensions(abi)),
        "}\n}",
    ]
