"""However a program reaches its MPI, it gets the stand-in and every tool, or a message."""

import json
import sys
import unittest

from peers import for_each_peer
from scenario import EXAMPLES, SOURCE, mpiexec, needs, run, site, tool, under

HERE = SOURCE / "tests/stand_ins"
MEMBER = HERE / "member.c"
# A job of four members prints this.
SUM = "6\n"


class Loading:
    def test_behind_a_script_that_sees_its_usual_variables(self):
        script = '[ "$OMPI_COMM_WORLD_SIZE $MPI_LOCALNRANKS" = "4 4" ] && exec "$0"'
        self.assertEqual(self.passes("-n", 4, "sh", "-c", script, self.built("mpicc", MEMBER)), SUM)

    def test_by_dlopen_and_through_another_library(self):
        library = self.built("mpicc", MEMBER, "-shared", "-fPIC", "-Dmain=member")
        script = f"import ctypes; ctypes.CDLL('{library}').member(0, None)"
        self.assertEqual(self.passes("-n", 4, sys.executable, "-c", script), SUM)

    def test_with_another_abi_in_the_job_and_spawned(self):
        theirs, ours = self.built("mpicc", MEMBER), self.compiled("mpicc", MEMBER)
        for words in [theirs, ":", "-n", 2, ours], [ours, theirs], [theirs, ours]:
            self.assertEqual(self.succeeds(run(tool("mpiexec"), "-n", 2, *words)), SUM)

    def test_reports_name_the_programs_lines(self):
        stuck, mismatch, race = (
            self.built("mpicc", EXAMPLES / f"broken/{name}.c")
            for name in ("deadlock", "mismatch", "race")
        )
        self.fails(mpiexec("-n", 3, stuck), 1, "source=1, tag=7", "deadlock.c:10", "deadlock.c:13")
        self.fails(mpiexec("-n", 2, "--check", mismatch), 1, "mismatch.c:11", "mismatch.c:15")
        self.fails(mpiexec("-n", 4, "--explore", 50, race), 1, "--seed")

    def test_the_trace_and_the_profile(self):
        trace = self.folder() / "trace.json"
        result = mpiexec("-n", 4, "--profile", "--trace", trace, self.built("mpicc", MEMBER))
        self.assertIn("MPI_Allreduce", self.succeeds(result) + result.stderr)
        self.assertIn(site(MEMBER, "MPI_Allreduce"), json.dumps(json.loads(trace.read_text())))

    @needs("valgrind")
    def test_valgrind_is_silent(self):
        valgrind = ["valgrind", "-q", "--leak-check=full", "--error-exitcode=9"]
        self.passes("-n", 2, *valgrind, self.built("mpicc", HERE / "crossing.c"))

    def test_sanitizers_are_silent(self):
        """The leak sanitizer, like the thread sanitizer, needs much thread-local storage."""
        for sanitizer in "address,undefined", "leak":
            program = self.built("mpicc", HERE / "crossing.c", f"-fsanitize={sanitizer}")
            self.passes("-n", 2, program)

    def test_an_extension_ends_the_job(self):
        source = self.folder() / "revoke.c"
        source.write_text("int main() { MPI_Init(0, 0); MPIX_Comm_revoke(0); }\n")
        program = self.built("mpicc", source, "-Wl,--unresolved-symbols=ignore-all", "-std=gnu89")
        self.fails(mpiexec("-n", 2, program), 1, "extension MPIX_Comm_revoke")

    def test_an_unknown_abi_ends_the_job(self):
        folder = self.folder()
        (folder / "main.c").write_text("int main() { return 0; }\n")
        library = ["-shared", "main.c", "-o", "libmpi.so.20", "-Wl,-soname,libmpi.so.20"]
        self.succeeds(run("cc", *library, cwd=folder))
        link = ["-Wl,--no-as-needed,-rpath,$ORIGIN", "libmpi.so.20"]
        self.succeeds(run("cc", "main.c", *link, cwd=folder))
        self.fails(mpiexec("-n", 2, folder / "a.out"), 1, "libmpi.so.20", "cannot stand in")

    def test_an_mpi_that_was_not_replaced_ends_the_job(self):
        if self.abi == "openmpi":
            command = under("unset LD_AUDIT", self.built("mpicc", MEMBER))
            self.fails(mpiexec("-n", 2, *command), None, "minimpi_cannot_replace_this_Open_MPI")
            return
        archives = list(self.prefix.glob("usr/lib/*/libmpich.a"))
        if not archives:
            raise unittest.SkipTest("needs a static library")
        flags = ["-fno-lto", "-Wl,--as-needed,--unresolved-symbols=ignore-all", "-s"]
        static = self.built("mpicc", MEMBER, *archives, *flags)
        self.fails(mpiexec("-n", 2, static), 126, "MPICH is linked into it statically")


# The first has an RPATH to its own library, and the second's is nowhere that the loader looks.
load_tests = for_each_peer(Loading, ["openmpi", "debian-mpich"])
