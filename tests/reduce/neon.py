"""Runs the kernel tests for AArch64 under emulation."""

import platform
import shutil
import unittest

from scenario import BUILD, IS_SANITIZED, SOURCE, Scenario, run

COMPILER = "aarch64-linux-gnu-g++"
EMULATOR = "qemu-aarch64"


@unittest.skipIf(platform.machine() == "aarch64", "the unit tests run NEON here")
@unittest.skipIf(IS_SANITIZED, "the emulated program is not sanitized")
@unittest.skipUnless(
    shutil.which(COMPILER) and shutil.which(EMULATOR), f"needs {COMPILER} and {EMULATOR}"
)
class Neon(Scenario):
    def test_kernels_match_the_scalar_model(self):
        folder = self.folder()
        includes = [f"-I{SOURCE / 'runtime'}", f"-I{SOURCE / 'include'}", f"-I{BUILD / 'include'}"]
        compiler = [COMPILER, "-std=c++20", "-ffp-contract=off", *includes]
        for target, lane_bytes in {"scalar": 0, "neon": 16}.items():
            names = [f"-DOWN_KERNEL={target}_kernel", f"-DOWN_DRAIN={target}_drain"]
            settings = [f"-DLANE_BYTES={lane_bytes}", *names, "-O3", "-fno-tree-vectorize", "-c"]
            for name in "kernels", "drain":
                source = SOURCE / f"runtime/reduce/{name}.cpp"
                self.succeeds(
                    run(*compiler, *settings, source, "-o", folder / f"{target}_{name}.o")
                )
        sources = [
            "runtime/base/text.cpp",
            "runtime/reduce/targets.cpp",
            "tests/reduce/drain.cpp",
            "tests/reduce/kernels.cpp",
            "tests/support/doctest.cpp",
            "tests/support/unit_main.cpp",
        ]
        inputs = [*(SOURCE / name for name in sources), *folder.glob("*.o")]
        self.succeeds(run(*compiler, "-static", *inputs, "-o", folder / "kernels"))
        self.assertIn("Status: SUCCESS", self.succeeds(run(EMULATOR, folder / "kernels")))
