"""The ways to start and to end a Fortran program, in each interface."""

from scenario import COUNTED, Scenario, mpiexec, needs_fortran, program

PROGRAMS = [program("fortran_own_calls"), program("fortran_own_calls_f08")]


@needs_fortran
class OwnCalls(Scenario):
    def test_a_start_with_threads(self):
        for each in PROGRAMS:
            self.succeeds(mpiexec("-n", 1, each, "threads", env=COUNTED))

    def test_an_abort_flushes_the_output(self):
        for each in PROGRAMS:
            result = mpiexec("-n", 1, each, "abort", env=COUNTED)
            self.fails(result, 7, "MPI_Abort")
            self.assertEqual(result.stdout, "last words\n")
