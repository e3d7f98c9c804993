/* The memory of the blocks in commons.hpp, aligned as gfortran expects. */
#include <mpi.h>

_Alignas(16) int minimpi_bottom_, minimpi_in_place_, minimpi_buffer_automatic_,
    minimpi_errcodes_ignore_, minimpi_unweighted_, minimpi_weights_empty_;
_Alignas(16) char minimpi_argv_null_, minimpi_argvs_null_;
_Alignas(32) MPI_Status minimpi_status_ignore_, minimpi_statuses_ignore_;
