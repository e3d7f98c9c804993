// mpiexec: reads the command line, and runs the job.
#include <unistd.h>

#include <filesystem>

#include "command/options.hpp"
#include "run/front.hpp"

namespace {

/// The installed one, or the one beside us in a build tree.
std::string find_locator() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const auto beside = folder / "minimpi-locate";
  return access(beside.c_str(), X_OK) == 0 ? beside : folder / MINIMPI_LOCATOR;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    auto plan = minimpi::read_command_line({argv + 1, argv + argc});
    if (!plan) {
      return 0;
    }
    plan->locator = find_locator();
    return minimpi::run_job(*plan);
  } catch (const std::exception& obstacle) {
    return minimpi::explain(obstacle);
  }
}
