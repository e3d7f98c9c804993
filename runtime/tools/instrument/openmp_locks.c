/* A file of its own, as these are also in OpenMP libraries that lack the functions of GCC's. */
#include "hooks.h"

WRAP_LOCK(omp_set_lock)
WRAP_LOCK(omp_unset_lock)
WRAP_LOCK(omp_test_lock)
WRAP_LOCK(omp_set_nest_lock)
WRAP_LOCK(omp_unset_nest_lock)
WRAP_LOCK(omp_test_nest_lock)
WRAP_LOCK(omp_set_lock_)
WRAP_LOCK(omp_unset_lock_)
WRAP_LOCK(omp_test_lock_)
WRAP_LOCK(omp_set_nest_lock_)
WRAP_LOCK(omp_unset_nest_lock_)
WRAP_LOCK(omp_test_nest_lock_)
