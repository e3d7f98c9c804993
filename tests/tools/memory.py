"""The checker and the sanitizers see the program's own memory, with a rebuild and without."""

import functools
import re
import tempfile
from pathlib import Path

from scenario import EXAMPLES, SOURCE, Scenario, needs, needs_fortran, run, site, tool, unsanitized

# The mode of the program: the kind of the finding, and the marks of the lines that it must name.
WITH_NO_REBUILD = {
    "flight-receive": ["buffer-changed", "pending receive"],
    "flight-operand": ["buffer-changed", "pending sum"],
    "flight-result": ["buffer-changed", "pending sum"],
    "flight-persistent": ["buffer-changed", "persistent"],
    "flight-partition": ["buffer-changed", "in parts"],
    "flight-file": ["buffer-changed", "pending write", "split read"],
    "flight-pieces": ["buffer-overlap", "even elements", "last element"],
    "window-locks": ["window-conflict", "the put"],
    "window-flush": ["window-conflict", "the put", "the get"],
    "window-types": ["window-conflict", "add"],
    "window-origin": ["window-conflict", "the put", "get into window"],
    "window-epoch": ["window-epoch", "the put", "opening fence"],
    "heap-gather": ["buffer-overrun", "the gather", "the allocation"],
    "heap-pack": ["buffer-overrun", "the packing", "the allocation"],
    "heap-unpack": ["buffer-overrun", "unpacking", "the allocation"],
    "heap-beyond": ["buffer-overrun", "one row more", "the allocation"],
    "heap-before": ["buffer-overrun", "one too early", "the allocation"],
    "heap-window": ["buffer-overrun", "the window", "the allocation"],
    "heap-attached": ["buffer-overrun", "the attaching", "the allocation"],
    "heap-long": ["buffer-overrun", "long receive"],
    "heap-freed": ["buffer-gone", "soon freed"],
}
WITH_A_REBUILD = {
    "flight-read": ["buffer-read", "pending receive", "the load"],
    "flight-operand": ["buffer-changed", "pending sum", "the store"],
    "window-message": ["window-conflict", "the put", "early load"],
    "window-ssend": ["window-conflict", "the put", "early load"],
    "window-flag": ["window-conflict", "the put", "early load"],
    "window-fetched": ["window-conflict", "the signal", "the reset"],
    "window-shared": ["window-conflict", "shared store"],
    "window-threads": ["window-conflict", "thread's get", "thread's load", "section's load"],
}
STRINGS = {
    "string-print": ["buffer-read", "pending text", "the printing"],
    "string-append": ["buffer-changed", "pending start", "the appending"],
    "string-copy": ["buffer-changed", "pending text", "the copying"],
    "string-constant": ["buffer-changed", "pending text", "the greeting"],
    "string-length": ["buffer-read", "pending text", "the measuring"],
    "string-compare": ["buffer-read", "pending text", "the comparing"],
}
FOLDER = tempfile.TemporaryDirectory()


@functools.cache
def built(wrapper, *flags):
    source = SOURCE / "tests/tools" / ("memory.F90" if wrapper == "mpifort" else "memory.c")
    path = Path(FOLDER.name) / "".join((wrapper, *flags)).replace("=", "")
    result = run(tool(wrapper), "-g", "-I", SOURCE / "tests", source, "-o", path, *flags)
    assert result.returncode == 0, result.stderr
    return path


def launch(*words, ranks=2):
    return run(tool("mpiexec"), "-n", ranks, *words, cwd=FOLDER.name)


def at(mark):
    return site("tools/memory.c", f"/* {mark} */")


def in_fortran(mark):
    return site("tools/memory.F90", f"! {mark}")


@unsanitized
class Memory(Scenario):
    def is_quiet(self, result):
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def finds(self, program, findings):
        for mode, (kind, *marks) in findings.items():
            with self.subTest(mode):
                self.fails(launch("--check", program, mode, "wrong"), 1, kind, *map(at, marks))
                self.is_quiet(launch("--check=strict", program, mode, "right"))

    def test_with_no_rebuild(self):
        self.finds(built("mpicc"), WITH_NO_REBUILD)

    def test_with_a_rebuild(self):
        self.finds(built("mpicc", "--check", "-fopenmp"), WITH_A_REBUILD)

    def test_stacks_leave_out_what_the_flag_links_in(self):
        program = built("mpicc", "--check", "-fopenmp")
        result = launch("--check", program, "window-threads", "wrong")
        callers = re.findall("called from (.*)", result.stderr)
        self.assertGreater(len(callers), 3)
        self.assertEqual([caller for caller in callers if "memory.c:" not in caller], [])

    def test_functions_on_strings(self):
        self.finds(built("mpicc", "--check", "-fopenmp"), STRINGS)
        self.finds(built("mpicc", "--check", "-O2"), STRINGS)

    def test_the_compilers_own_archives_still_link(self):
        self.greets(self.compiled("mpicc", EXAMPLES / "hello.c", "--check", "--coverage"))

    def test_a_checked_object_links_without_the_flag(self):
        self.succeeds(run(tool("mpicc"), built("mpicc", "--check", "-c"), cwd=FOLDER.name))
        self.fails(launch("--check", "./a.out", "flight-read", "wrong"), 1, at("the load"))

    def test_user_level_threads_have_not_returned(self):
        self.is_quiet(launch("--check", built("mpicc"), "fibres"))

    def test_only_the_first_nan_is_named(self):
        result = launch("--check-nan", built("mpicc"), "nan", "wrong", ranks=3)
        self.fails(result, 1, "rank 1 brought", at("first sum"), "element 2", "1 error")
        self.is_quiet(launch("--check-nan", built("mpicc"), "nan", "right"))

    def test_address_sanitizer_sees_each_buffer(self):
        program = built("mpicc", "--check", "-fsanitize=address")
        for flags in [], ["--check"]:
            for mode in "heap-long", "heap-window", "heap-attached":
                mark = WITH_NO_REBUILD[mode][1]
                with self.subTest(mode, flags=flags):
                    result = launch(*flags, program, mode, "wrong")
                    self.fails(result, None, "heap-buffer-overflow", at(mark))
                    self.is_quiet(launch(*flags, program, mode, "right"))

    @needs("valgrind")
    def test_valgrind_follows_uninitialised_data(self):
        valgrind = ["valgrind", "-q", "--error-exitcode=9", built("mpicc"), "undefined"]
        self.fails(launch(*valgrind, "wrong"), 9, "uninitialised", at("the use"))
        self.is_quiet(launch("--check", "--check-nan", *valgrind, "right"))

    @needs_fortran
    def test_fortran_types_and_sizes(self):
        for flag in "-DUSE_MPI_F08", "--check":
            program = built("mpifort", flag)
            with self.subTest(flag):
                self.is_quiet(launch("--check=strict", program))
                result = launch("--check", program, "kind")
                self.fails(result, 1, "real(8)", "MPI_REAL", in_fortran("wrong kind"))
                result = launch("--check", program, "count")
                self.fails(result, 1, "has 16 bytes", in_fortran("wrong count"))
                result = launch("--check", program, "attached")
                self.fails(result, 1, "buffer-overrun", in_fortran("the attaching"))

    @needs_fortran
    def test_a_short_section_is_always_refused_in_the_programs_call(self):
        for mode, call, mark in (
            ("section", "MPI_Allgather(", "short"),
            ("pending", "MPI_Ibcast(", "pending section"),
            ("refused", "MPI_Isend(count=5", "refused send"),
        ):
            with self.subTest(mode):
                result = launch(built("mpifort", "-DUSE_MPI_F08"), mode)
                self.fails(result, None, "MPI_ERR_COUNT", call, in_fortran(mark))

    @needs_fortran
    def test_fortran_output_reads_a_buffer(self):
        result = launch("--check", built("mpifort", "--check"), "print")
        self.fails(result, 1, in_fortran("pending broadcast"), in_fortran("the output"))
