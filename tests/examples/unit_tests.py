"""examples/unit_tests, built and run as its two build files say."""

import os

from scenario import EXAMPLES, Scenario, installed, needs, needs_fortran, run


@needs_fortran
class UnitTests(Scenario):
    def setUp(self):
        if run("pkg-config", "gtest_main").returncode != 0:
            self.skipTest("needs GoogleTest")
        self.build = self.folder()

    def step(self, *command):
        variables = {"PATH": f"{installed()}/bin:{os.environ['PATH']}"}
        return self.succeeds(run(*command, cwd=EXAMPLES / "unit_tests", env=variables, timeout=300))

    @needs("cmake")
    def test_ctest(self):
        self.step("cmake", "-B", self.build, "-G", "Ninja")
        self.step("cmake", "--build", self.build)
        self.assertIn("0 tests failed out of 6", self.step("ctest", "--test-dir", self.build))

    def test_meson(self):
        self.step("meson", "setup", self.build)
        self.assertRegex(self.step("meson", "test", "-C", self.build), r"Ok: +3\b")
