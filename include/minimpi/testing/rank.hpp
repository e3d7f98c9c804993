// A rank's side of a test case: it runs the body, and posts what happens.
#pragma once

#include <mpi.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include "settings.hpp"

namespace minimpi {
namespace test_job {

/// Holds "DESCRIPTOR CASE" in the ranks.
constexpr const char* case_variable = "MINIMPI_TEST_CASE";

struct Role {
  bool is_rank = false;
  int event_file = -1;
  std::string wanted_case;
  /// From the launcher, so it is known before MPI_Init.
  int rank = 0;
};

inline const Role& role() {
  static const Role found = [] {
    Role role;
    if (const char* rank = std::getenv("PMI_RANK")) {
      role.rank = std::atoi(rank);
    }
    if (const char* order = std::getenv(case_variable)) {
      char* rest = nullptr;
      role.is_rank = true;
      role.event_file = static_cast<int>(std::strtol(order, &rest, 10));
      role.wanted_case = rest + 1;
      unsetenv(case_variable);  // A program that the case starts is no rank of it.
    }
    return role;
  }();
  return found;
}

/// One write keeps an event whole: the rank, the number of fields, and the fields.
inline void post(const Words& fields) {
  std::string event = std::to_string(role().rank) + '\0' + std::to_string(fields.size()) + '\0';
  for (const std::string& field : fields) {
    event.append(field.c_str(), std::strlen(field.c_str()) + 1);
  }
  if (write(role().event_file, event.data(), event.size()) < 0) {
    std::perror("minimpi: cannot report to the test program");
    std::_Exit(EXIT_FAILURE);
  }
}

/// Tells a launcher that tries many runs of the case that this one has failed.
inline void post_failure() {
  const char* file = std::getenv("MINIMPI_FAILED_CHECK");
  if (file != nullptr && write(std::atoi(file), "!", 1) < 0) {
    std::perror("minimpi: cannot report to the launcher");
  }
}

/// For summarise. `place` is "FILE:LINE", or empty.
inline void post_failed_check(const std::string& place, const std::string& words) {
  post({"failure", place, words});
  post_failure();
}

inline bool is_mpi_running() {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  return has_begun != 0 && has_ended == 0;
}

/// Unless the program's own main has started MPI.
inline void start_mpi(const Settings& settings) {
  int provided = 0;
  if (!is_mpi_running()) {
    MPI_Init_thread(nullptr, nullptr,
                    setting_of(settings, TestSetting::Kind::threads, MPI_THREAD_FUNNELED),
                    &provided);
  }
}

/// Frameworks catch these around each run of a case. In a rank they are the launcher's business,
/// which can name the line of a crash.
class SignalActions {
 public:
  static void save() {
    for (auto& entry : saved()) {
      sigaction(entry.first, nullptr, &entry.second);
    }
  }

  static void restore() {
    for (const auto& entry : saved()) {
      sigaction(entry.first, &entry.second, nullptr);
    }
  }

 private:
  static std::map<int, struct sigaction>& saved() {
    static std::map<int, struct sigaction> actions{{SIGINT, {}},  {SIGILL, {}},  {SIGFPE, {}},
                                                   {SIGSEGV, {}}, {SIGTERM, {}}, {SIGABRT, {}}};
    return actions;
  }
};

inline void run_body(void (*body)(int, int, MPI_Comm), const Settings& settings) {
  int size = 0;
  SignalActions::restore();
  start_mpi(settings);
  SignalActions::save();
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  body(role().rank, size, MPI_COMM_WORLD);
}

[[noreturn]] inline void finish_process(int exit_code = EXIT_SUCCESS) {
  if (is_mpi_running()) {
    MPI_Finalize();
  }
  std::exit(exit_code);
}

[[noreturn]] inline void finish_case() {
  post({"finished"});
  finish_process();
}

/// After a failure that skips the rest of the case. The others would wait for this rank in vain,
/// and their deadlock would only hide the cause.
[[noreturn]] inline void abandon_case() {
  post({"abandoned"});
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace test_job
}  // namespace minimpi
