"""In all three interfaces, every procedure's call has its own line in the debugging information."""

import re
import sys

from scenario import BUILD, SOURCE, Scenario, needs_fortran, run

sys.path[:0] = [str(SOURCE / "fortran/generator"), str(SOURCE / "runtime/bindings")]
from modules import dummy_arguments, wrapped  # noqa: E402
from procedures import Interface, procedures_of  # noqa: E402


def caller(number, procedure, name):
    """A subroutine that passes its own arguments on."""
    names, declarations = dummy_arguments(procedure)
    arguments = ", ".join(names)
    call = f"x = {name}({arguments})" if procedure.function.returns else f"call {name}({arguments})"
    # Only a local variable as ierror brings out the compiler's fault.
    passed = ", ".join(name for name in names if name != "ierror")
    return [
        *wrapped(f"subroutine caller{number}({passed})"),
        *(re.sub(r", optional|, intent.out.", "", line) for line in declarations),
        "real(8) :: x",
        "x = 0",
        call,
        "end subroutine",
    ]


@needs_fortran
class Lines(Scenario):
    def check(self, interface, opening):
        procedures = [p for p in procedures_of(interface) if opening[:3] == "use" or p.has_ierror]
        source = ["module callers", "use, intrinsic :: iso_c_binding", opening, "contains"]
        wanted = {}
        for number, procedure in enumerate(procedures):
            is_f08 = interface is Interface.F08
            source += caller(
                number, procedure, procedure.generic_name if is_f08 else procedure.function.c_name
            )
            wanted[number] = len(source) - 1
        folder = self.folder()
        text = "\n".join([*source, "end module\n"])
        if opening[:3] != "use":  # An implicit interface takes no assumed type.
            text = re.sub(r"^!GCC.*", "", text, flags=re.M).replace("(..)", "(*)")
            text = re.sub(r"type\((\*|MPI_Status)\)", "integer", text)
        (folder / "callers.f90").write_text(text)
        flags = "-g", "-S", "-w", "-ffree-line-length-none", f"-I{BUILD}/fortran"
        self.succeeds(run("gfortran", *flags, "callers.f90", cwd=folder))
        found = {}
        for instruction in (folder / "callers.s").read_text().splitlines():
            if match := re.match(r"__callers_MOD_caller(\d+):", instruction):
                number = int(match[1])
            elif match := re.match(r"\s*\.loc \d+ (\d+)", instruction):
                line = int(match[1])
            elif re.match(r"\s*(call|bl)\s+\S*mpi_", instruction):
                found[number] = line
        wrong = [procedures[n].symbol for n in wanted if found.get(n) != wanted[n]]
        self.assertEqual(wrong, [])
        self.assertGreater(len(wanted), 400)

    def test_mpi_f08(self):
        self.check(Interface.F08, "use mpi_f08")

    def test_use_mpi(self):
        self.check(Interface.MPI, "use mpi")

    def test_mpif_h(self):
        self.check(Interface.MPI, "include 'mpif.h'")
