"""Each package, installed outside the checkout as a user would."""

import functools
import re
import shutil
import sys
import unittest
from pathlib import Path

from peers import COMPILERS, extra
from sandbox import APT, InSandbox
from scenario import BUILD, EXAMPLES, SOURCE, Scenario, needs, needs_fortran, run

needs_tools = needs("dh", "jq", "patchelf")
# What mpi4py's wheels do to choose their ABI, and then to use it.
PROBE = """
import ctypes, sys
mpi = ctypes.CDLL(sys.prefix + "/lib/libmpi.so.12")
major, minor, size = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
if hasattr(mpi, "MPI_Abi_get_version"):
    mpi.MPI_Abi_get_version(ctypes.byref(major), ctypes.byref(minor))
assert major.value <= 0 and not hasattr(mpi, "ompi_mpi_comm_self")
mpi.MPI_Init(None, None)
mpi.MPI_Comm_size(0x44000000, ctypes.byref(size))
print(size.value)
mpi.MPI_Finalize()
"""


@functools.cache
def made():
    return run(SOURCE / "packaging/package.sh", BUILD, timeout=600)


class Uses:
    """What must work with every package."""

    def package(self, suffix):
        self.succeeds(made())
        (found,) = (BUILD / "packages").glob(f"minimpi*{suffix}")
        return found

    def prebuilt(self):
        mpicc = extra("debian-mpich", "bin/mpicc") / "bin/mpicc"
        program = self.folder() / "prebuilt"
        flags = ["-Wl,--allow-shlib-undefined", "-o", program]
        self.succeeds(run(mpicc, EXAMPLES / "hello.c", *flags, env=COMPILERS))
        return program

    def works(self, command, start=run):
        """`command` is a pattern for the path of mpicc and the others."""
        folder = self.folder()

        def use(name, *arguments):
            return start(command.format(name), *arguments, cwd=folder)

        for wrapper, source in ("mpicc", "solver.c"), ("mpifort", "solver.f90"):
            self.succeeds(use(wrapper, EXAMPLES / source, "-lm"))
            self.assertIn("converged", self.succeeds(use("mpirun", "-n", 4, "./a.out")))
        self.succeeds(use("mpicxx", "-g", EXAMPLES / "broken/mismatch.c"))
        self.fails(use("mpiexec", "--check", "-n", 2, "./a.out"), 1, "mismatch.c:15")
        with self.subTest("prebuilt"):
            self.assertIn("rank 1 of 2", self.succeeds(use("mpiexec", "-n", 2, self.prebuilt())))


@needs_tools
@needs_fortran
class Archive(Uses, Scenario):
    def unpacked(self):
        folder = self.folder() / "any where"
        folder.mkdir()
        self.succeeds(run("tar", "-xf", self.package(".tar.xz"), cwd=folder))
        (prefix,) = folder.iterdir()
        return prefix

    def test_it_works(self):
        self.works(f"{self.unpacked()}/bin/{{}}")

    def test_on_the_oldest_libraries_and_no_others(self):
        oldest = extra("oldest", "lib/libstdc++.so.6")
        (loader,) = oldest.glob("*/sysroot/lib64/ld-linux*")
        old = {"LD_LIBRARY_PATH": f"{loader.parent}:{oldest}/lib"}
        prefix = self.unpacked()
        program = prefix / "program"
        self.succeeds(
            run(prefix / "bin/mpicc", "-g", EXAMPLES / "broken/deadlock.c", "-o", program)
        )
        programs = [program, prefix / "bin/mpiexec", prefix / "libexec/minimpi-locate"]
        for file in programs:
            self.succeeds(run("patchelf", "--set-interpreter", loader, file))
        for file in [*programs, *prefix.glob("lib*/**/lib*mpi*.so*")]:
            # The loader refuses a file that needs a newer version of any symbol.
            listed = self.succeeds(run(loader, "--list", file, env=old))
            strangers = re.findall(r"(\S+) => /(?:usr/)?lib", listed)
            self.assertLessEqual(set(strangers), {"libgfortran.so.5", "libquadmath.so.0"}, file)
        self.fails(run(prefix / "bin/mpiexec", "-n", 3, program, env=old), 1, "deadlock.c:10")

    def test_the_step_of_the_action(self):
        runner = self.folder()
        archive = self.package(".tar.xz")
        tag = "v" + archive.name.split("-")[1]
        release = runner / "server/team/minimpi/releases/download" / tag
        release.mkdir(parents=True)
        shutil.copy(archive, release)
        variables = {
            "RUNNER_TEMP": str(runner),
            "GITHUB_PATH": str(runner / "path"),
            "GITHUB_OUTPUT": str(runner / "output"),
            "GITHUB_SERVER_URL": f"file://{runner}/server",
            "REPOSITORY": "team/minimpi",
        }

        def step(**inputs):
            return run(SOURCE / "packaging/set_up_runner.sh", env=variables | inputs)

        for inputs in dict(ARCHIVE=str(archive), TAG=""), dict(ARCHIVE="", TAG=tag):
            self.succeeds(step(**inputs))
            added = Path((runner / "path").read_text().splitlines()[-1])
            self.assertIn("minimpi", self.succeeds(run(added / "mpiexec", "--version")))
        missing = step(ARCHIVE="", TAG="main")
        self.fails(missing, 1)
        self.assertIn("name a release's tag", missing.stdout)


@needs_tools
@needs_fortran
class Wheel(Uses, Scenario):
    def test_in_a_virtual_environment(self):
        home = self.folder()
        self.succeeds(run(sys.executable, "-m", "venv", home))
        before = set(home.glob("*/*"))
        self.succeeds(run(home / "bin/pip", "install", "--no-index", self.package(".whl")))
        self.works(f"{home}/bin/{{}}")
        probe = [home / "bin/python", "-c", PROBE]
        self.assertEqual(self.succeeds(run(*probe)), "1\n")
        self.assertEqual(self.succeeds(run(home / "bin/mpiexec", "-n", 2, *probe)), "2\n2\n")
        self.succeeds(run(home / "bin/pip", "uninstall", "-y", "minimpi"))
        self.assertEqual({path for path in home.glob("*/*") if path.is_file()} - before, set())


@needs_tools
@needs_fortran
class Lintian(Uses, Scenario):
    @needs("lintian")
    def test_it_is_clean(self):
        flags = ["--fail-on=error,warning", "--allow-root"]
        self.succeeds(run("lintian", *flags, self.package(".deb"), timeout=300))


@needs_tools
@needs_fortran
class Deb(Uses, InSandbox):
    def state(self):
        folders = ["/etc", "/usr/bin", "/usr/share/man", "/var/lib/dpkg/alternatives"]
        files = self.step("find", *folders, "-printf", "%p %l\n")
        named = self.step("find", "/usr", "/var/lib", "-name", "*minimpi*")
        return (
            sorted(files.splitlines()),
            named,
            self.step("update-alternatives", "--get-selections"),
        )

    def test_beside_the_mpis_of_debian(self):
        self.step(*APT, "install", "mpich", "openmpi-bin")
        before = self.state()
        self.step(*APT, "install", self.package(".deb"))
        self.assertEqual(self.state()[2], before[2])
        self.works("/usr/bin/{}.minimpi", self.inside)
        self.assertIn("-L/usr/lib/minimpi/lib", self.step("pkg-config", "--libs", "minimpi"))

        self.step("update-alternatives", "--set", "mpi", "/usr/bin/mpicc.minimpi")
        self.step("update-alternatives", "--set", "mpirun", "/usr/bin/mpirun.minimpi")
        self.works("/usr/bin/{}", self.inside)
        self.step(*APT, "purge", "minimpi")
        self.assertEqual(self.state(), before)


class Workflow(Scenario):
    @unittest.skipUnless((SOURCE / ".git").exists(), "needs a git checkout")
    def test_actionlint_passes_it_and_the_action_that_it_uses(self):
        self.succeeds(run(extra("tools", "bin/actionlint") / "bin/actionlint", cwd=SOURCE))
