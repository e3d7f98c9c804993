"""Fortran's constants, read from mpi.h, and mpif.h, which holds little else."""

from dataclasses import dataclass

from header import read_definitions
from kinds import KINDS

HANDLE_TYPES = [kind.c_type for kind in KINDS if kind.object_class and kind.c_type != "int"]

# Variables that stand for C's special pointers, and are recognised by address: type and shape.
SENTINELS = {
    "BOTTOM": ("integer", ""),
    "IN_PLACE": ("integer", ""),
    "BUFFER_AUTOMATIC": ("integer", ""),
    "STATUS_IGNORE": ("integer", "(MPI_STATUS_SIZE)"),
    "STATUSES_IGNORE": ("integer", "(MPI_STATUS_SIZE, 1)"),
    "ERRCODES_IGNORE": ("integer", "(1)"),
    "UNWEIGHTED": ("integer", "(1)"),
    "WEIGHTS_EMPTY": ("integer", "(1)"),
    "ARGV_NULL": ("character", "(1)"),
    "ARGVS_NULL": ("character", "(1, 1)"),
}
# Their type differs between the modules.
STATUS_SENTINELS = ("STATUS_IGNORE", "STATUSES_IGNORE")

# The ready-made callbacks, each with its interface.
CALLBACKS = {
    f"MPI_{kind.upper()}_{name}_FN": f"MPI_{kind}_{action}_attr_function"
    for kind in ("Comm", "Type", "Win")
    for name, action in (("NULL_COPY", "copy"), ("DUP", "copy"), ("NULL_DELETE", "delete"))
} | {"MPI_CONVERSION_FN_NULL": "MPI_Datarep_conversion_function"}
OLD_CALLBACKS = ["MPI_NULL_COPY_FN", "MPI_DUP_FN", "MPI_NULL_DELETE_FN"]


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    c_type: str = ""

    @property
    def is_handle(self) -> bool:
        return self.c_type in HANDLE_TYPES

    def as_integer(self) -> str:
        kind = "(8)" if self.c_type == "MPI_Offset" else ""
        return f"integer{kind}, parameter :: {self.name} = {self.value}"

    def as_typed_handle(self) -> str:
        return f"type({self.c_type}), parameter :: {self.name} = {self.c_type}({self.value})"


def read_constants() -> list[Constant]:
    # Fortran's strings have no final zero.
    found = {
        name: Constant(name, definition.value - name.startswith("MPI_MAX_"), definition.c_type)
        for name, definition in read_definitions().items()
        if not name.startswith("MPI_T_")
    }
    return [
        *(Constant(f"MPI_{name}_KIND", 8) for name in ("ADDRESS", "COUNT", "OFFSET")),
        Constant("MPI_INTEGER_KIND", 4),
        Constant("MPI_STATUS_SIZE", found["MPI_F_STATUS_SIZE"].value),
        *(Constant(f"MPI_{f}", found[f"MPI_F_{f}"].value + 1) for f in ("SOURCE", "TAG", "ERROR")),
        *(constant for name, constant in found.items() if not name.startswith("MPI_F_")),
    ]


def abilities(has_descriptors: bool) -> list[str]:
    value = ".true." if has_descriptors else ".false."
    names = ("MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING")
    return [f"logical, parameter :: {name} = {value}" for name in names]


def common_block(sentinel: str) -> list[str]:
    type_name, shape = SENTINELS[sentinel]
    variable = f"MPI_{sentinel}"
    return [f"{type_name} {variable}{shape}", f"common /minimpi_{sentinel.lower()}/ {variable}"]


def include_file() -> list[str]:
    """Statements from column 7 to 72, which both fixed and free form accept."""
    lines = [constant.as_integer() for constant in read_constants()] + abilities(False)
    lines += [line for name in SENTINELS for line in common_block(name)]
    lines += [f"external {name}" for name in [*CALLBACKS, *OLD_CALLBACKS]]
    for prefix in ("MPI", "PMPI"):
        lines.append(f"real(8), external :: {prefix}_WTIME, {prefix}_WTICK")
        lines.append(f"integer(8), external :: {prefix}_AINT_ADD, {prefix}_AINT_DIFF")
    return [" " * 6 + line for line in lines]
