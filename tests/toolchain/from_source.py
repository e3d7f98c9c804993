"""One more build of minimpi, which differs from the usual one in all ways at once: from a release
archive of the last commit, as a subproject, with Clang, and without Fortran."""

import shutil
import unittest

from scenario import EXAMPLES, SOURCE, Scenario, needs, run

PROJECT = """
project('user', 'c')
hello = executable('hello', 'hello.c', dependencies: dependency('minimpi'))
test('hello', find_program('mpiexec'), args: ['-n', '3', hello])
"""
WRAP = """
[wrap-file]
directory = {name}
source_filename = {name}.tar.gz

[provide]
dependency_names = minimpi
program_names = mpiexec
"""
WITHOUT_FORTRAN = {"CC": "clang-19", "CXX": "clang++-19", "FC": "no-such-compiler"}


class FromSource(Scenario):
    def step(self, folder, *command):
        return self.succeeds(run(*command, cwd=folder, env=WITHOUT_FORTRAN, timeout=800))

    def release(self):
        clone = self.folder()
        self.step(clone, "git", "clone", "--depth=1", f"file://{SOURCE}", ".")
        self.step(clone, "meson", "setup", "build")
        self.assertEqual(self.step(clone, "meson", "introspect", "build", "--tests").strip(), "[]")
        self.step(clone, "meson", "dist", "-C", "build", "--no-tests", "--formats=gztar")
        (archive,) = clone.glob("build/meson-dist/*.tar.gz")
        return archive

    @needs("clang++-19", "git")
    @unittest.skipUnless((SOURCE / ".git").exists(), "needs a git checkout")
    def test_subproject_from_an_archive(self):
        archive = self.release()
        user = self.folder()
        (user / "subprojects/packagefiles").mkdir(parents=True)
        shutil.copy(archive, user / "subprojects/packagefiles")
        name = archive.name.removesuffix(".tar.gz")
        (user / "subprojects/minimpi.wrap").write_text(WRAP.format(name=name))
        (user / "meson.build").write_text(PROJECT)
        shutil.copy(EXAMPLES / "hello.c", user)

        prefix = self.folder()
        quick = ["--buildtype=plain", "--unity=on", "-Dunity_size=200", "-Dminimpi:werror=true"]
        self.step(user, "meson", "setup", "build", *quick, "--force-fallback-for=minimpi")
        self.assertIn("rank 2 of 3", self.step(user, "meson", "test", "-C", "build", "--verbose"))
        self.step(user, "meson", "install", "-C", "build", "--destdir", prefix)
        shutil.rmtree(user / "build")

        tools = prefix / "usr/local/bin"
        self.assertFalse((tools / "mpifort").exists())
        self.step(user, tools / "mpicc", EXAMPLES / "solver.c", "-lm")
        self.assertIn("converged", self.step(user, tools / "mpiexec", "-n", 3, "./a.out"))
