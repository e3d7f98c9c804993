#include "launch.hpp"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <new>

#include "command/options.hpp"
#include "explore/dispatch.hpp"
#include "run/front.hpp"

namespace minimpi {
namespace {

/// The installed one, or the one beside us in a build tree.
std::string find_locator() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const auto beside = folder / "minimpi-locate";
  return access(beside.c_str(), X_OK) == 0 ? beside : folder / MINIMPI_LOCATOR;
}

/// The installed folder, or that of a build tree.
std::string find_stand_ins() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const bool is_installed = access((folder / "minimpi-locate").c_str(), X_OK) != 0;
  return (folder / (is_installed ? MINIMPI_STAND_INS : "../runtime/stand_ins")).lexically_normal();
}

}  // namespace

int launch(int argc, char** argv) {
  std::set_new_handler(exit_for_lack_of_memory);
  try {
    auto plan = read_command_line({argv + 1, argv + argc});
    if (!plan) {
      return 0;
    }
    for (const std::string& warning : plan->warnings) {
      std::fprintf(stderr, "mpiexec: warning: %s\n", warning.c_str());
    }
    plan->locator = find_locator();
    plan->stand_ins = find_stand_ins();
    return run_job(*plan);
  } catch (const std::exception& obstacle) {
    return explain(obstacle);
  }
}

}  // namespace minimpi
