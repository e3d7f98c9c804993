// Descriptors, and what /proc tells about other processes.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/linux.hpp"

namespace minimpi {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// Both ends are closed on exec.
struct Pipe {
  Pipe();

  Descriptor reader;
  Descriptor writer;
};

/// Throws a Refusal that describes errno and, if it stands for a limit, names that limit.
[[noreturn]] void refuse_with_errno(const std::string& what);

/// Returns `result`, unless it is a system call's way to say that it failed.
int checked(int result, const char* what);

bool is_same_file(int descriptor, int other);

/// Rounded up, and never negative: as poll() wants it.
int milliseconds_until(Clock::time_point time);

struct ProcessStatus {
  /// The letter that ps shows; 'X' for a process that is gone.
  char state = 'X';
  pid_t parent = 0;
  pid_t tracer = 0;
  int threads = 0;

  [[nodiscard]] bool has_ended() const { return state == 'X' || (state == 'Z' && threads <= 1); }
  [[nodiscard]] bool is_held() const { return tracer != 0 || state == 'T'; }
};

ProcessStatus status_of(pid_t process);

/// Executable code from a file.
struct Mapping {
  std::uintptr_t start;
  std::uintptr_t end;
  std::uint64_t offset;
  std::string file;
};

std::vector<Mapping> code_mappings_of(pid_t process);

/// Whether any child, running or ended, is still to be waited for.
bool has_children();

/// Kills and waits for every process below this one, which must be a subreaper.
void end_descendants();

/// The cores that this process may use. A core's second hardware thread comes after all first ones.
std::vector<int> cores_to_bind();

}  // namespace minimpi
