#include "process/foreign_launcher.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace minimpi {
namespace {

long number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::strtol(value, nullptr, 10) : 0;
}

}  // namespace

void warn_of_foreign_launcher() {
  static constexpr std::array<std::pair<const char*, const char*>, 3> sizes_and_ranks{{
      {"PMI_SIZE", "PMI_RANK"},
      {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
      {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
  }};
  for (const auto& [size, rank] : sizes_and_ranks) {
    if (number_in(size) > 1 && number_in(rank) == 0) {
      std::fprintf(stderr,
                   "minimpi: warning: another MPI's launcher started this program (%s=%ld), so it "
                   "runs as %ld separate worlds of one rank; use minimpi's mpiexec, or put that "
                   "MPI's libmpi_abi in LD_LIBRARY_PATH\n",
                   size, number_in(size), number_in(size));
      return;
    }
  }
}

}  // namespace minimpi
