// Asks the launcher for more processes.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace minimpi {

/// Names and values of variables. A later one wins.
using Environment = std::vector<std::pair<std::string, std::string>>;

/// Tells a process its initial error handler, by one of these names. The first is the default.
constexpr const char* errhandler_variable = "MINIMPI_INITIAL_ERRHANDLER";
constexpr std::array<std::string_view, 3> errhandler_names{"mpi_errors_are_fatal",
                                                           "mpi_errors_abort", "mpi_errors_return"};

struct Program {
  int count = 1;
  /// Its name as the user gave it, then its arguments.
  std::vector<std::string> words;
  /// Where it starts; empty for the present directory.
  std::string directory{};
  Environment environment{};

  static auto fields(auto& self) {
    return std::tie(self.count, self.words, self.directory, self.environment);
  }
};

/// What a spawn errand asks for.
struct SpawnOrder {
  /// One new world runs them all.
  std::vector<Program> programs;
  /// Each new process finds this in its record.
  std::string greeting;

  static auto fields(auto& self) { return std::tie(self.programs, self.greeting); }
};

/// Returns the index of the first new process, without waiting for any of them; the others follow
/// it. A program that was started without a launcher gets one now. Throws MPI_ERR_SPAWN.
int spawn_world(SpawnOrder order);

/// The path of the mpiexec that was installed with this library, or built with it.
std::string find_launcher();

/// `mpiexec --adopt DESCRIPTOR` supervises the job of its parent, whose segment that is.
constexpr const char* adopt_flag = "--adopt";

}  // namespace minimpi
