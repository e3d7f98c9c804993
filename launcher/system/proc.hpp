// What Linux tells about other processes and about the cores.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace minimpi {

struct ProcessStatus {
  /// The letter that ps shows; 'X' for a process that is gone.
  char state = 'X';
  pid_t tracer = 0;
  int threads = 0;
  /// Bit 0 stands for signal 1.
  std::uint64_t ignored_signals = 0;
  std::uint64_t caught_signals = 0;

  [[nodiscard]] bool has_ended() const { return state == 'X' || (state == 'Z' && threads <= 1); }
  [[nodiscard]] bool ignores(int signal) const {
    return (ignored_signals >> (signal - 1) & 1) != 0;
  }
  [[nodiscard]] bool dies_of(int signal) const {
    return ((ignored_signals | caught_signals) >> (signal - 1) & 1) == 0;
  }
  /// By a signal, or by a debugger.
  [[nodiscard]] bool is_stopped() const { return state == 'T' || state == 't'; }
  [[nodiscard]] bool is_held() const { return tracer != 0 || is_stopped(); }
};

ProcessStatus status_of(pid_t process);

/// A part of a file in a process's memory. Under an emulator, even code is not executable there.
struct Mapping {
  std::uintptr_t start;
  std::uintptr_t end;
  std::uint64_t offset;
  std::string file;
};

std::vector<Mapping> file_mappings_of(pid_t process);

/// Whether /proc shows this process under its own id, and lists its children. Only then can the
/// next two spare one.
bool has_full_proc();

/// Whether any child, running or ended, is still to be waited for.
bool has_children(pid_t spared = 0);

/// Kills and waits for every process below this one, which must be a subreaper.
void end_descendants(pid_t spared = 0);

/// The cores that this process may use. A core's second hardware thread comes after all first ones.
std::vector<int> cores_to_bind();

/// How many groups those cores form, by one of the lists in /sys/devices/system/cpu/cpuN/topology.
int count_core_groups(const char* list);

}  // namespace minimpi
