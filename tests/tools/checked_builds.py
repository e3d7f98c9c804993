"""mpicc --check and mpicxx --check."""

from scenario import SOURCE, Scenario, run, site, tool

FINDINGS = {
    "type": ["wrong type", "points to double, but the datatype is MPI_INT"],
    "count": ["wrong count", "has 32 bytes"],
    "sign": ["wrong sign", "points to unsigned int"],
    "member": ["wrong member", "has MPI_FLOAT"],
    "root": ["for the library to find", "MPI_ERR_ROOT"],
    "gather": ["no room for all", "recvbuf has 24 bytes"],
}


class CheckedBuilds(Scenario):
    def test_findings(self):
        for wrapper, standard in ("mpicc", "-std=c11"), ("mpicxx", "-std=c++11"):
            flags = ["--check", standard, "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
            checked = self.compiled(wrapper, SOURCE / "tests/tools/buffers.c", *flags)
            self.succeeds(run(tool("mpiexec"), "-n", 2, checked))
            for mode, (mark, phrase) in FINDINGS.items():
                with self.subTest(wrapper=wrapper, mode=mode):
                    check = ["--check"] * (mode in ("sign", "member"))
                    result = run(tool("mpiexec"), *check, "-n", 2, checked, mode)
                    self.assertNotIn("check.h", result.stderr)
                    self.fails(result, None, site("tools/buffers.c", mark), phrase)

    def test_without_the_flag_the_header_is_plain(self):
        plain = self.compiled("mpicc", SOURCE / "tests/tools/buffers.c")
        self.succeeds(run(tool("mpiexec"), "-n", 2, plain, "type"))
