// How the launcher gives up: with a reason, and an exit code.
#pragma once

#include <stdexcept>
#include <string>

#include "base/text.hpp"

namespace minimpi {

/// The launcher's own exit codes. The last three are those of timeout(1) and the shells.
constexpr int exit_failed = 1;
constexpr int exit_bad_usage = 2;
constexpr int exit_timed_out = 124;
constexpr int exit_cannot_run = 126;
constexpr int exit_not_found = 127;

constexpr int exit_code_of_signal(int number) {
  return 128 + number;
}

/// A reason not to start, or not to go on. The message follows "mpiexec: ".
class Refusal : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Refusal(int exit_code, const Parts&... parts)
      : std::runtime_error(text(parts...)), exit_code_(exit_code) {}

  [[nodiscard]] int exit_code() const { return exit_code_; }

 private:
  int exit_code_;
};

/// Throws a Refusal that describes errno and, if it stands for a limit, names that limit.
[[noreturn]] void refuse_with_errno(const std::string& what);

/// For std::set_new_handler. An exception would not do, as describing one takes memory too.
[[noreturn]] void exit_for_lack_of_memory();

/// Returns `result`, unless it is a system call's way to say that it failed.
int checked(int result, const char* what);

}  // namespace minimpi
