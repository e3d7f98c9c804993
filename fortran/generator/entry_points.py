"""Writes the C++ behind every Fortran procedure: it converts the arguments and calls PMPI_...

The converters are in library/. Those for results are temporaries that write back as they end.
"""

from collections import defaultdict

from constants import HANDLE_TYPES
from procedures import Interface, Procedure, is_buffer, is_callback, is_text, procedures_of
from procedures import checked_procedures
from table import Direction, Parameter, Until, effort, if_read

# C++ for the kinds whose direction does not matter; {0} is the parameter's name.
CONVERTERS = {
    "status": "status_argument({0})",
    "weights": "weights_argument({0})",
    "error_codes": "error_codes_argument({0})",
    "ranges": "reinterpret_cast<int(*)[3]>({0})",
    "MPI_Grequest_query_function": "query_request",
    "MPI_Grequest_free_function": "free_request",
    "MPI_Grequest_cancel_function": "cancel_request",
    "MPI_Datarep_extent_function": "extent_in_file",
    "MPI_Copy_function": "copy_attribute<MPI_Comm, int>",
    "MPI_Delete_function": "delete_attribute<MPI_Comm, int>",
} | {
    f"MPI_{name}_{action}_attr_function": f"{action}_attribute<{handle}, MPI_Aint>"
    for name, handle in (("Comm", "MPI_Comm"), ("Type", "MPI_Datatype"), ("Win", "MPI_Win"))
    for action in ("copy", "delete")
}
COMM = "to_c<MPI_Comm>(*comm)"


class Body:
    """The statements of one entry point."""

    def __init__(self, procedure: Procedure) -> None:
        self.procedure = procedure
        self.function = procedure.function
        self.parameters = self.function.parameters
        self.callbacks = [p for p in self.parameters if is_callback(p)]
        self.before: list[str] = []
        self.after: list[str] = []
        # Arguments that an earlier one has settled.
        self.settled: dict[str, str] = {}
        # Whether it may refuse the call, or allocates. Strings, lists and callbacks need memory.
        self.may_fail = any(
            is_text(p) or is_callback(p) or (p.is_array and p.kind.c_type in HANDLE_TYPES)
            for p in self.parameters
        )

    def c_type(self, parameter: Parameter) -> str:
        return parameter.kind.type_in(self.function.is_large)

    def declaration(self, parameter: Parameter) -> str:
        if is_buffer(parameter):
            c_type = "const CFI_cdesc_t*" if self.procedure.takes_descriptors else "void*"
        elif is_callback(parameter):
            c_type = "Procedure"
        elif is_text(parameter):
            c_type = "char*"
        elif parameter.kind.name in ("attribute", "address"):
            c_type = "MPI_Aint*"
        elif self.c_type(parameter) in ("MPI_Aint", "MPI_Count", "MPI_Offset"):
            c_type = self.c_type(parameter) + "*"
        else:
            c_type = "int*"
        return f"{c_type} {parameter.name}"

    def signature(self) -> str:
        declarations = [self.declaration(parameter) for parameter in self.parameters]
        declarations += ["int* ierror"] * self.procedure.has_ierror
        declarations += [f"std::size_t {p.name}_length" for p in self.parameters if is_text(p)]
        returns = self.function.returns.c_type if self.function.returns else "void"
        return f"{returns} @({', '.join(declarations)})"

    def length(self, parameter: Parameter) -> str:
        return self.function.list_length(parameter, COMM, "*")

    def buffer(self, parameter: Parameter) -> str:
        name, procedure = parameter.name, self.procedure
        if not procedure.takes_descriptors:
            return f"buffer_argument({name})"
        if not procedure.moves_data:
            return f"address_of(*{name})"
        traits = self.function.use_of(parameter)
        use = "Use::read" if traits.access == "read" else "Use::written"
        if not self.before:
            self.before.append("Sections sections;")
            self.may_fail = True
            if self.function.makes_request:
                is_started = str(self.function.until is Until.REQUEST_COMPLETES).lower()
                self.after.append(f"sections.keep(code, request, {is_started});")
        if traits.partitions:
            return f"unstrided(*{name})"
        # How much a collective touches depends on the rank, and on the size of the communicator.
        count, datatype = traits.count, traits.datatype
        if self.function.mode or not parameter.opens_group or not count or not datatype:
            return f"sections.contiguous(*{name}, {use})"
        given = f"*{name}, *{count.name}, {self.argument(datatype)}"
        if not procedure.returns_early:
            return f"sections.contiguous({given}, {use})"
        fallback = use if self.function.makes_request else "std::nullopt"
        self.before.append(f"const Data {name}_data = sections.describe({given}, {fallback});")
        self.settled[count.name] = f"static_cast<{self.c_type(count)}>({name}_data.count)"
        self.settled[datatype.name] = f"{name}_data.type"
        return f"{name}_data.address"

    def text(self, parameter: Parameter) -> str:
        given = f"{parameter.name}, {parameter.name}_length"
        if parameter.kind.name == "string_lists":
            return f"ArgumentLists({given}, {if_read(parameter, '*count', COMM, '*')})"
        if "arguments" in parameter.traits:
            return f"ArgumentLists({given}, {if_read(parameter, '1', COMM, '*')}).first()"
        if parameter.kind.name == "strings":
            return f"StringList({given}, {if_read(parameter, '*count', COMM, '*')})"
        if parameter.direction is not Direction.IN:
            return f"StringResult({given}, {self.length(parameter)})"
        trim = "without_padding" if "verbatim" in parameter.traits else "trimmed"
        return f"{trim}({given}).c_str()"

    def callback(self, parameter: Parameter) -> str:
        name = parameter.name
        if parameter.kind.name == "conversion_function":
            count = "MPI_Count" if self.function.is_large else "int"
            return f"conversion<{count}, {self.callbacks.index(parameter)}>({name})"
        return f"trampoline<{self.c_type(parameter).rstrip('*')}>({name})"

    def attribute(self, parameter: Parameter) -> str:
        name = parameter.name
        if self.callbacks:  # Then it is their extra state.
            callbacks = ", ".join(p.name for p in self.callbacks)
            closure = f"{{{{{callbacks}}}, *{name}}}"
            if self.function.makes_request:
                return f"new_closure({closure}, {name})"
            return f"lasting_closure({closure})"
        if parameter.direction is Direction.IN:
            self.may_fail = True
            return f"new_attribute(*{name})"
        return f"AttributeResult({name}, *{self.procedure.having('keyval')[0].name})"

    def handle(self, parameter: Parameter) -> str:
        name, c_type = parameter.name, parameter.kind.c_type
        is_read = parameter.direction in (Direction.IN, Direction.CHANGED)
        if parameter.kind.name == "request" and is_read and self.procedure.knows_sections:
            length = self.length(parameter) if parameter.is_array else "1"
            self.before.append(f"const Completion completion({name}, {length});")
        flow = {Direction.IN: "in", Direction.CHANGED: "both"}.get(parameter.direction, "out")
        if parameter.is_array:
            return f"Handles<{c_type}, Flow::{flow}>({name}, {self.length(parameter)})"
        if parameter.direction is Direction.IN:
            return f"to_c<{c_type}>(*{name})"
        return f"Handle<{c_type}, Flow::{flow}>({name})"

    def argument(self, parameter: Parameter) -> str:
        name, kind = parameter.name, parameter.kind.name
        if name in self.settled:
            return self.settled[name]
        if kind in CONVERTERS:
            return CONVERTERS[kind].format(name)
        for applies, convert in (
            (is_buffer(parameter), self.buffer),
            (is_text(parameter), self.text),
            (is_callback(parameter), self.callback),
            (kind in ("attribute", "old_attribute"), self.attribute),
            (parameter.kind.c_type in HANDLE_TYPES, self.handle),
        ):
            if applies:
                return convert(parameter)
        if kind == "index":
            return f"Indices({name}, {parameter.length})" if parameter.length else f"Index({name})"
        if "detached" in parameter.traits:
            # Before mpi_f08 this is the buffer itself, which must not be written.
            is_pointer = self.procedure.interface is Interface.F08
            return f"DetachedBuffer({name if is_pointer else 'nullptr'})"
        if parameter.is_array:
            return name
        if parameter.direction is Direction.IN:
            return f"*{name}"
        if any(is_text(p) and p.length == name for p in self.parameters):
            return f"StringRoom({name})"
        return f"LogicalResult({name})" if kind == "logical" else name

    def statements(self) -> list[str]:
        function = self.function
        callee = function.operation if "extra" in function.flags else "P" + function.c_name
        call = f"{callee}({', '.join(map(self.argument, self.parameters))})"
        if not self.procedure.has_ierror:
            return [f"return {call};"]
        lines = [*self.before, f"const int code = {call};", *self.after, "report(code, ierror);"]
        if not self.may_fail:
            return lines
        scopes = self.procedure.having("comm", "win", "file")
        owners = [self.argument(p) for p in scopes if p.direction is Direction.IN]
        owner = next(iter(owners), "MPI_COMM_SELF")
        return [
            "try {",
            *("  " + line for line in lines),
            "} catch (...) {",
            f'  report(raise_failure("{function.c_name}", {owner}), ierror);',
            "}",
        ]


def definitions(procedures: list[Procedure]) -> list[str]:
    """Procedures that come out the same share their code. The MPI_ names are weak, as in C."""
    symbols: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for procedure in procedures:
        body = Body(procedure)
        key = (
            procedure.function.c_name,
            effort(procedure.function) + body.signature(),
            "\n  ".join(body.statements()),
        )
        symbols[key].add(procedure.symbol)
    lines = []
    for (_, signature, statements), names in symbols.items():
        first, *others = sorted("p" + name for name in names)
        lines.append(f"{signature.replace('@', first)} {{\n  {statements}\n}}")
        for name in [*others, *sorted(names)]:
            weak = "gnu::weak, " * (name in names)
            lines.append(f'[[{weak}gnu::alias("{first}")]] decltype({first}) {name};')
    return lines


def entry_points(with_descriptors: bool) -> list[str]:
    procedures = procedures_of(*Interface) + checked_procedures()
    return definitions([p for p in procedures if p.takes_descriptors == with_descriptors])
