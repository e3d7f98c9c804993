"""mpiexec --check names each mistake and the lines of both sides, and leaves the rest alone."""

from scenario import Scenario, mpiexec, program, site

MISTAKES = program("mistakes")
# The mode of the program: a phrase of the finding, and the marks of the lines that it must name.
FINDINGS = {
    "types": ["1 MPI_FLOAT", "int receive", "float send"],
    "buffered": ["rely on buffering", "int send"],
    "changed": ["changed the buffer", "started send", "send wait"],
    "dead-stack": ["local variable", "local send", "send wait"],
    "overlap": ["overlaps", "first receive", "second receive"],
    "overwritten": ["overwrites", "first receive", "second receive"],
    "ready": ["receive is posted", "ready send", "int receive"],
    "unreceived": ["receive", "lost send"],
    "uncompleted": ["never completed", "started send"],
    "collective-alias": ["MPI_IN_PLACE", "usual sum"],
    "collective-count": ["same amount", "broadcast"],
    "collective-types": ["MPI_FLOAT", "broadcast"],
    "collective-root": ["root=1", "broadcast"],
    "collective-op": ["MPI_MAX", "usual sum"],
    "collective-order": ["in one order", "early sum", "broadcast"],
    "window-conflict": ["has a race", "the put"],
    "window-types": ["MPI_FLOAT", "the put"],
    "window-changed": ["changed the buffer", "the put", "closing fence"],
}


def at(mark):
    return site("tools/mistakes.c", f"/* {mark} */")


def check(mode, flag="--check"):
    return mpiexec(flag, "-n", 2, MISTAKES, mode)


class Checker(Scenario):
    def test_each_finding(self):
        for mode, (phrase, *marks) in FINDINGS.items():
            with self.subTest(mode):
                self.fails(check(mode), None, phrase, *map(at, marks))

    def test_the_same_calls_without_the_mistake_draw_nothing(self):
        for mode in "messages", "own-buffer", "collectives", "windows":
            with self.subTest(mode):
                result = check(mode, "--check=strict")
                self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_leak_is_a_warning_unless_strict(self):
        self.fails(check("leak"), 0, "warning", "communicator", at("leaked copy"))
        self.fails(check("leak", "--check=strict"), None, at("leaked copy"))

    def test_one_buffer_for_equal_messages_is_a_warning(self):
        self.fails(check("same-data"), 0, "warning", at("first receive"), at("second receive"))

    def test_a_freed_receive_is_an_error_unless_a_later_call_may_confirm_it(self):
        self.fails(check("freed"), 1, "error", at("freed receive"))
        self.fails(check("freed-confirmed"), 0, "warning", at("freed receive"))
        result = check("freed-cancelled")
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_repeated_finding_is_counted(self):
        result = check("repeated")
        self.fails(result, None, "50 times")
        self.assertEqual(result.stderr.count("hint:"), 1)
