"""MPI_Alloc_mem and --shared-heap, as a program's own heap."""

import unittest

from scenario import IS_SANITIZED, MPIEXEC, Scenario, mpiexec, needs, needs_fortran, program
from scenario import run, under, unsanitized

PROGRAM = program("allocations")
LONG_WAYS = ["malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign"]
OFF = "minimpi: warning: --shared-heap is off "
OTHER_ALLOCATOR = """
#include <stddef.h>
void* __libc_malloc(size_t);
void* malloc(size_t bytes) { return __libc_malloc(bytes); }
"""


class SharedHeap(Scenario):
    def shared_in(self, result):
        lines = [line.split() for line in self.succeeds(result).splitlines()]
        self.assertTrue(lines)
        return [way for way, where in lines if where == "shared"]

    def is_off(self, result, reason, shared=()):
        self.assertEqual(self.shared_in(result), list(shared))
        self.assertEqual(result.stderr.count(OFF + reason), 1, result.stderr)

    @unsanitized
    def test_only_the_flag_shares_what_malloc_gives(self):
        self.assertEqual(self.shared_in(mpiexec("-n", 2, PROGRAM, "each_way")), ["MPI_Alloc_mem"])
        result = mpiexec("-n", 2, "--shared-heap", "sh", "-c", f"'{PROGRAM}' each_way; true")
        self.assertEqual(self.shared_in(result), [*LONG_WAYS, "MPI_Alloc_mem"])
        self.assertEqual(result.stderr, "")

    def test_threads_allocate_while_windows_are_made(self):
        self.succeeds(mpiexec("-n", 2, "--shared-heap", PROGRAM, "threads"))

    @unsanitized
    def test_a_forked_child_has_a_copy_of_its_own(self):
        self.assertEqual(self.shared_in(mpiexec("-n", 2, PROGRAM, "forks")), [])
        result = mpiexec("-n", 2, "--shared-heap", PROGRAM, "forks")
        self.assertEqual(self.shared_in(result), ["forked"])

    @unsanitized
    def test_fork_handlers_and_rare_calls_act_as_with_a_private_heap(self):
        for case in "corners", "fork_handlers":
            for flags in [], ["--shared-heap"]:
                self.succeeds(mpiexec("-n", 2, *flags, PROGRAM, case))

    @unsanitized
    def test_a_fork_from_a_shared_stack_is_refused(self):
        result = mpiexec("-n", 2, "--shared-heap", PROGRAM, "heap_as_stack")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("cannot fork from a stack that lies in the shared heap", result.stderr)

    @unsanitized
    def test_freed_memory_returns_to_the_system(self):
        self.succeeds(mpiexec("-n", 2, PROGRAM, "returns"))
        thrice = "; ".join([f"'{PROGRAM}' leaves"] * 3)
        self.assertEqual(self.shared_in(mpiexec("-n", 2, "sh", "-ec", thrice)), ["left"] * 3)

    def test_many_short_blocks_take_no_page_each(self):
        self.succeeds(mpiexec("-n", 2, PROGRAM, "many"))

    @unsanitized
    @needs_fortran
    def test_fortran_allocates_there(self):
        for flags, answer in ([], "F\n"), (["--shared-heap"], "T\n"):
            result = mpiexec("-n", 2, *flags, program("shared_field"))
            self.assertEqual(self.succeeds(result), answer)

    @unsanitized
    def test_it_says_when_it_is_off(self):
        job = ["-n", 2, "--shared-heap", PROGRAM, "each_way"]
        self.is_off(mpiexec("--check", *job), "under --check")
        self.is_off(run(*under("ulimit -v 4000000", MPIEXEC, *job)), "under ulimit -v")

    @unsanitized
    @needs("cc")
    def test_it_is_off_beside_another_allocator(self):
        other = self.folder() / "other.so"
        self.succeeds(run("cc", "-shared", "-fPIC", "-xc", "-", "-o", other, input=OTHER_ALLOCATOR))
        for order in f"$LD_PRELOAD:{other}", f"{other}:$LD_PRELOAD":
            script = f"LD_PRELOAD={order} '{PROGRAM}' each_way"
            result = mpiexec("-n", 2, "--shared-heap", "sh", "-c", script)
            self.is_off(result, "beside another allocator", ["MPI_Alloc_mem"])

    @unittest.skipUnless(IS_SANITIZED, "needs a sanitizer")
    def test_it_is_off_beside_a_sanitizer(self):
        self.is_off(mpiexec("-n", 2, "--shared-heap", PROGRAM, "each_way"), "beside a sanitizer")
