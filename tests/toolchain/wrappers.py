"""The compiler wrappers and the other files of an installed copy."""

import re
import shlex
import shutil

from scenario import EXAMPLES, Scenario, installed, needs, needs_fortran, run, tool


class Wrappers(Scenario):
    def show(self, wrapper, *arguments, **options):
        return shlex.split(self.succeeds(run(tool(wrapper), *arguments, **options)))

    def test_c_and_cpp(self):
        for wrapper in "mpicc", "mpicxx", "mpic++":
            with self.subTest(wrapper):
                self.greets(self.compiled(wrapper, EXAMPLES / "hello.c"))

    @needs_fortran
    def test_fortran(self):
        for wrapper in "mpifort", "mpif90", "mpif77":
            with self.subTest(wrapper):
                self.greets(self.compiled(wrapper, EXAMPLES / "hello.f90"))
        self.greets(self.compiled("mpifort", EXAMPLES / "hello.f90", "--check"))

    def test_no_variable_is_needed_and_mpirun_is_mpiexec(self):
        hello = self.compiled("mpicc", EXAMPLES / "hello.c")
        self.assertEqual(self.succeeds(run("env", "-i", hello)), "hello from rank 0 of 1\n")
        self.assertIn("1 of 2", self.succeeds(run("env", "-i", tool("mpirun"), "-np", 2, hello)))

    def test_separate_steps_and_arguments_with_spaces(self):
        folder = self.folder()
        (folder / "my file.c").write_text("#include <stdio.h>\nint main() { puts(WORDS); }\n")
        for step in ["-Werror", "-c", '-DWORDS="a  $b *"', "my file.c"], ["my file.o"]:
            self.succeeds(run(tool("mpicc"), *step, cwd=folder))
        self.assertEqual(self.succeeds(run(folder / "a.out")), "a  $b *\n")

    def test_signs_in_the_path_of_the_installation(self):
        folder = self.folder()
        comma = shutil.copytree(installed(), folder / "a,b", symlinks=True)
        self.succeeds(run(comma / "bin/mpicc", EXAMPLES / "hello.c", cwd=folder))
        self.assertIn(
            "1 of 2", self.succeeds(run(comma / "bin/mpiexec", "-n", 2, folder / "a.out"))
        )
        colon = comma.rename(folder / "a:b")
        self.fails(run(colon / "bin/mpicc", EXAMPLES / "hello.c", cwd=folder), 2, "has a ':'")

    def test_the_shown_command_builds_the_program(self):
        hello = self.folder() / "a $b"
        shown = self.succeeds(run(tool("mpicc"), "-show", EXAMPLES / "hello.c", "-o", hello))
        self.assertFalse(hello.exists())
        self.succeeds(run("sh", "-c", shown))
        self.greets(hello)

    def test_showme(self):
        self.assertEqual(self.show("mpicc", "--showme:compile"), [f"-I{installed()}/include"])
        self.assertIn("-lmpi_abi", self.show("mpicxx", "--showme:link"))
        self.assertIn("minimpi", self.show("mpicc", "--showme:version"))
        self.assertNotIn("-lmpi_abi", self.show("mpicc", "-show", "-c", "a.c"))
        self.fails(run(tool("mpicc"), "--showme:all"), 2, "--showme:all")

    def test_another_compiler(self):
        for wrapper, variable in ("mpicc", "MINIMPI_CC"), ("mpicxx", "OMPI_CXX"):
            shown = self.show(wrapper, "-show", env={variable: "ccache other"})
            self.assertEqual(shown[:2], ["ccache", "other"])

    def test_the_flags_of_mpich(self):
        for wrapper, flag in ("mpicc", "-cc"), ("mpicxx", "-cxx"), ("mpicxx", "-CC"):
            shown = self.show(wrapper, "-show", f"{flag}=ccache other", "-mpi-abi", "-c", "a.c")
            self.assertEqual(shown, ["ccache", "other", f"-I{installed()}/include", "-c", "a.c"])
        self.fails(run(tool("mpicc"), "-fc=gfortran", "a.c"), 2, "-cc=")
        self.fails(run(tool("mpicc"), "-cc=", "a.c"), 2, "empty")
        hello = self.folder() / "hello"
        flags = self.show("mpicc", "-show-compile-info") + self.show("mpicc", "-show-link-info")
        self.succeeds(run("cc", EXAMPLES / "hello.c", *flags, "-o", hello))
        self.greets(hello)

    def test_static_linking_is_refused(self):
        self.fails(run(tool("mpicc"), "-static", EXAMPLES / "hello.c"), 2, "shared library only")

    def test_the_compiler_answers_for_itself(self):
        self.succeeds(run(tool("mpicc"), "-v"))
        self.fails(run(tool("mpicc"), "missing.c"), 1, "missing.c")

    def test_reports_have_lines_after_the_move(self):
        stuck = self.compiled("mpicc", EXAMPLES / "broken/deadlock.c")
        self.fails(run(tool("mpiexec"), "-n", 2, stuck), 1, "deadlock.c:10")

    @needs("man")
    def test_the_manual_page_has_every_flag_of_the_help(self):
        result = run("man", "--warnings", "-M", installed() / "share/man", "mpirun")
        self.assertNotIn("warning", result.stderr)
        if "minimized" in result.stdout or not shutil.which("groff"):
            self.skipTest("this system shows no manual pages")
        flags = re.findall(r"^  -(-[a-z-]+)", self.succeeds(run(tool("mpiexec"), "-h")), re.M)
        self.assertGreater(len(flags), 10)
        for flag in flags:
            self.assertIn(flag, result.stdout)

    def test_the_page_that_a_message_names_is_installed(self):
        self.assertTrue((installed() / "share/doc/minimpi/cluster.md").exists())
