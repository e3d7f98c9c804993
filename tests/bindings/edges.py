"""MPI's lifetime, the profiling interface, and what the library exports."""

from scenario import BUILD, COUNTED, Scenario, mpiexec, needs, program, run, unsanitized

LIFETIME = program("lifetime")


class Edges(Scenario):
    def test_finalize_runs_callbacks_and_only_the_program_passes_through_its_wrapper(self):
        self.assertEqual(self.succeeds(mpiexec(LIFETIME)), "set last\nset first\n2 barriers\n")

    def test_calls_at_the_wrong_time(self):
        self.fails(mpiexec(LIFETIME, "before"), None, "MPI_Barrier", "MPI_Init")
        self.fails(mpiexec(LIFETIME, "after"), None, "MPI_Barrier", "finalized")
        self.fails(mpiexec(LIFETIME, "twice"), None, "MPI_Init")

    def test_an_abort_ends_all_ranks_with_its_code(self):
        self.fails(mpiexec("-n", 3, program("environment"), 9, env=COUNTED), 9, "MPI_Abort")

    @needs("readelf")
    @unsanitized
    def test_thread_locals_fit_the_reserve_that_glibc_keeps_for_dlopen(self):
        headers = self.succeeds(run("readelf", "-lW", BUILD / "runtime/libmpi_abi.so"))
        (size,) = (line.split()[5] for line in headers.splitlines() if " TLS " in line)
        self.assertLessEqual(int(size, 16), 512)

    @needs("nm")
    @unsanitized
    def test_each_function_has_a_twin_and_nothing_else_is_exported(self):
        listing = self.succeeds(run("nm", "-D", "--defined-only", BUILD / "runtime/libmpi_abi.so"))
        kinds = {line.split()[2]: line.split()[1] for line in listing.splitlines()}
        for_layers = "add_layer", "count_own_calls", "substitute", "set_bsend_overhead"
        for_layers += ("describe_site",)
        for_checks = "declare_buffer", "refuse_call", "filters", "touch", "order"
        for name in for_layers + for_checks:
            del kinds["minimpi_" + name]
        weak = {name for name, kind in kinds.items() if kind == "W"}
        self.assertGreaterEqual(len(weak), 662)
        self.assertEqual(kinds.keys() - weak, {"P" + name for name in weak})
        self.assertEqual([name for name in weak if not name.startswith("MPI_")], [])
