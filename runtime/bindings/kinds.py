"""The kinds of parameter: each one's C type, and how it reaches an operation."""

from dataclasses import dataclass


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

    def type_in(self, is_large: bool) -> str:
        return (is_large and self.large_c_type) or self.c_type


def handle(name: str, object_class: str) -> Kind:
    lookup = f"lookup<{object_class}>({{0}})"
    return Kind(name, f"MPI_{name.capitalize()}", "", lookup, object_class)


KINDS = [
    Kind("int", "int"),
    Kind("logical", "int", argument="{0} != 0"),
    Kind("index", "int"),  # Fortran counts it from 1.
    Kind("rank", "int"),
    Kind("tag", "int"),
    Kind("length", "int"),  # Of the string result before it; the edge fills it in.
    Kind("double", "double"),
    Kind("count", "int", "MPI_Count", 'not_negative<Count>({0}, "{0}")'),
    Kind("number", "int", "MPI_Count"),  # A count that the operation checks itself.
    Kind("unit", "int", "MPI_Aint"),
    Kind("displacement", "MPI_Aint", "MPI_Count"),
    Kind("aint", "MPI_Aint"),
    Kind("offset", "MPI_Offset"),
    Kind("large", "MPI_Count"),
    Kind("buffer", "void*"),
    Kind("const_buffer", "const void*"),
    Kind("address", "void*"),  # As a result it is really a void**.
    Kind("attribute", "void*"),  # The same, but Fortran sees an address-sized integer.
    Kind("old_attribute", "void*"),  # And here a default integer.
    Kind("string", "char", argument='std::string(not_null({0}, "{0}"))'),
    Kind("strings", "char**"),
    Kind("string_lists", "char***"),
    Kind("ranges", "int (*)[3]"),
    Kind("weights", "int"),
    Kind("error_codes", "int"),
    Kind("status", "MPI_Status", argument='*not_null({0}, "{0}")'),
    Kind("keyval", "int", "", "lookup<Keyval>({0})", "Keyval"),
    Kind("user_function", "MPI_User_function*", "MPI_User_function_c*"),
    Kind(
        "conversion_function",
        "MPI_Datarep_conversion_function*",
        "MPI_Datarep_conversion_function_c*",
    ),
    Kind("varargs", "..."),
    Kind("info", "MPI_Info", "", "lookup_or_null<Info>({0})", "Info"),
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
        "int": "n size errorcode errorclass ndims assert order",
        "attribute": "extra_state attribute_val",
        "length": "resultlen",
        "logical": "flag reorder",
        "message": "message",
        "offset": "offset",
        "op": "op",
        "rank": "rank source dest root target_rank",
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
}


def kind_named(name: str) -> Kind:
    """A type from mpi.h is a kind too, and is passed on as it is."""
    if name.startswith("MPI_"):
        return Kind(name, name + "*" if name.endswith("_function") else name)
    return {kind.name: kind for kind in KINDS}[name]
