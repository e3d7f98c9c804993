"""The kinds of parameter: each one's C type, and how it reaches an operation."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Kind:
    name: str
    c_type: str
    # Its type in the _c form, if that differs.
    large_c_type: str = ""
    # C++ that turns an input into the operation's argument; {0} is the parameter's name.
    argument: str = "{0}"
    # The C++ class behind a handle.
    object_class: str = ""
    # What it is to reports and tools: a Parameter::Sort of base/traits.hpp.
    sort: str = "other"
    is_callback: bool = False
    # The group of named constants that it may hold. Other ABIs number them differently.
    family: str = ""

    def type_in(self, is_large: bool) -> str:
        return (is_large and self.large_c_type) or self.c_type


def handle(name: str, object_class: str) -> Kind:
    lookup = f"lookup<{object_class}>({{0}})"
    return Kind(name, f"MPI_{name.capitalize()}", "", lookup, object_class, "handle", family=name)


def number(name: str, c_type: str, large_c_type: str = "", argument: str = "{0}") -> Kind:
    return Kind(name, c_type, large_c_type, argument, sort="number")


KINDS = [
    number("int", "int"),
    Kind("logical", "int", argument="{0} != 0"),
    number("index", "int"),  # Fortran counts it from 1.
    Kind("rank", "int", sort="rank", family="rank"),
    Kind("root", "int", sort="rank", family="rank"),
    Kind("tag", "int", sort="tag", family="tag"),
    Kind("length", "int"),  # Of the string result before it; the edge fills it in.
    Kind("double", "double"),
    number("count", "int", "MPI_Count", 'not_negative<Count>({0}, "{0}")'),
    number("number", "int", "MPI_Count"),  # A count that the operation checks itself.
    number("unit", "int", "MPI_Aint"),
    number("displacement", "MPI_Aint", "MPI_Count"),
    number("aint", "MPI_Aint"),
    number("offset", "MPI_Offset"),
    number("large", "MPI_Count"),
    Kind("buffer", "void*", sort="buffer"),
    Kind("const_buffer", "const void*", sort="buffer"),
    Kind("address", "void*"),  # As a result it is really a void**.
    Kind("attribute", "void*"),  # The same, but Fortran sees an address-sized integer.
    Kind("old_attribute", "void*"),  # And here a default integer.
    Kind("string", "char", argument='std::string(not_null({0}, "{0}"))'),
    Kind("strings", "char**"),
    Kind("string_lists", "char***"),
    Kind("ranges", "int (*)[3]"),
    Kind("weights", "int"),
    Kind("error_codes", "int", family="error"),
    Kind("status", "MPI_Status", argument='*not_null({0}, "{0}")'),
    Kind("keyval", "int", "", "lookup<Keyval>({0})", "Keyval", family="keyval"),
    Kind("user_function", "MPI_User_function*", "MPI_User_function_c*", is_callback=True),
    Kind(
        "conversion_function",
        "MPI_Datarep_conversion_function*",
        "MPI_Datarep_conversion_function_c*",
        is_callback=True,
    ),
    Kind("varargs", "..."),
    Kind("info", "MPI_Info", "", "lookup_or_null<Info>({0})", "Info", "handle", family="info"),
    handle("comm", "Comm"),
    handle("datatype", "Datatype"),
    handle("errhandler", "Errhandler"),
    handle("file", "File"),
    handle("group", "Group"),
    handle("message", "Message"),
    handle("op", "Op"),
    handle("request", "Request"),
    handle("session", "Session"),
    handle("win", "Window"),
]

# Kinds that are the number of that kind in all but their family.
FAMILIES = {
    "int": "access_mode assertions binding block_size combiner distribution error likeness"
    " lock_type order scope split_type thread_level topology typeclass variable_class verbosity"
    " whence",
    "offset": "view_start",
}

# The kind of a parameter that the table gives only by name.
USUAL_KINDS = {
    name: kind
    for kind, names in {
        "comm": "comm comm1 comm2 comm_old newcomm intercomm",
        "const_buffer": "sendbuf origin_addr",
        "buffer": "recvbuf result_addr",
        "count": "count blocklength incount outcount",
        "number": "sendcount recvcount recvcounts sendcounts origin_count result_count"
        " target_count array_of_blocklengths",
        "datatype": "datatype oldtype newtype sendtype recvtype origin_datatype"
        " result_datatype target_datatype",
        "errhandler": "errhandler",
        "file": "fh file",
        "group": "group group1 group2 newgroup",
        "info": "info info_used",
        "int": "n size ndims",
        "error": "errorcode errorclass err",
        "thread_level": "required provided",
        "assertions": "assert",
        "access_mode": "amode",
        "binding": "bind",
        "variable_class": "var_class",
        "attribute": "extra_state attribute_val",
        "length": "resultlen",
        "logical": "flag reorder",
        "message": "message",
        "offset": "offset",
        "op": "op",
        "rank": "rank source dest target_rank",
        "root": "root",
        "request": "request array_of_requests",
        "session": "session",
        "status": "status array_of_statuses",
        "string": "key datarep filename port_name service_name stringtag pset_name name desc",
        "tag": "tag sendtag recvtag",
        "unit": "displs sdispls rdispls disp_unit",
        "aint": "target_disp",
        "win": "win",
    }.items()
    for name in names.split()
} | {family: family for family in FAMILIES["int"].split()}

CALLBACK_TYPES = {
    f"MPI_{name}_function"
    for name in (
        *(f"{kind}_{act}_attr" for kind in ("Comm", "Type", "Win") for act in ("copy", "delete")),
        *(f"{kind}_errhandler" for kind in ("Comm", "File", "Session", "Win")),
        *(f"Grequest_{act}" for act in ("query", "free", "cancel")),
        *(f"T_event_{name}" for name in ("cb", "free_cb", "dropped_cb")),
        *("Copy", "Delete", "Datarep_extent"),
    )
}


def kind_named(name: str) -> Kind:
    """A type from mpi.h is a kind too, and is passed on as it is."""
    if name.startswith("MPI_"):
        is_callback = name in CALLBACK_TYPES
        return Kind(name, name + "*" * is_callback, is_callback=is_callback)
    for plain, families in FAMILIES.items():
        if name in families.split():
            return replace(kind_named(plain), family=name)
    return {kind.name: kind for kind in KINDS}[name]
