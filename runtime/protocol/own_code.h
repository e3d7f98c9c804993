/* What `mpicc --check` links in lies in the program's own file. It has a section to itself, so that
 * the launcher can leave it out of call stacks. */
#pragma once

#define MINIMPI_OWN_CODE_SECTION "minimpi_check"
#define MINIMPI_OWN_CODE __attribute__((section(MINIMPI_OWN_CODE_SECTION)))
