#include "base/linux.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <filesystem>
#include <fstream>
#include <memory>
#include <new>
#include <string>

#include "base/copy.hpp"

namespace minimpi {
namespace {

namespace fs = std::filesystem;

/// The cores that one cgroup's quota pays for, in either version of the interface.
int quota_of(const fs::path& group) {
  Count quota = 0;
  Count period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<int>(std::max<Count>(quota / period, 1)) : INT_MAX;
}

/// A quota anywhere above our cgroup binds us too.
int cgroup_quota() {
  int cores = INT_MAX;
  std::ifstream groups("/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    if (controllers.empty() || ("," + controllers + ",").find(",cpu,") != std::string::npos) {
      fs::path group = fs::path("/sys/fs/cgroup") / controllers;
      cores = std::min(cores, quota_of(group));
      for (const fs::path& part : fs::path(path).relative_path()) {
        cores = std::min(cores, quota_of(group /= part));
      }
    }
  }
  return cores;
}

/// One call moves at most 2 GiB, and may move less.
template <class Transfer>
bool transfer_all(Transfer transfer, pid_t process, const void* theirs, const void* ours,
                  std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const iovec local{displaced(ours, static_cast<Count>(done)), bytes - done};
    const iovec remote{displaced(theirs, static_cast<Count>(done)), bytes - done};
    const ssize_t moved = transfer(process, &local, 1, &remote, 1, 0);
    if (moved <= 0) {
      return false;
    }
    done += static_cast<std::size_t>(moved);
  }
  return true;
}

/// The kernel copies with `rep movsb` too; see is_just_past.
bool needs_detour([[maybe_unused]] const void* to, [[maybe_unused]] const void* from,
                  [[maybe_unused]] std::size_t bytes) {
#ifdef __x86_64__
  return bytes > longest_plain_copy && is_just_past(to, from) && __builtin_cpu_is("amd") != 0;
#else
  return false;
#endif
}

/// Calls `move(offset, length, staging)` for each piece, with a buffer half a page from `theirs`.
bool take_detour(const void* theirs, std::size_t bytes, auto move) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t piece = 16 * page;
  const auto room = std::make_unique_for_overwrite<std::array<std::byte, piece + page>>();
  const auto lead =
      reinterpret_cast<std::uintptr_t>(theirs) - reinterpret_cast<std::uintptr_t>(room.get());
  for (std::size_t at = 0; at < bytes; at += piece) {
    if (!move(Count(at), Count(std::min(piece, bytes - at)), &(*room)[(lead + page / 2) % page])) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool futex_wait(const Futex& word, std::uint32_t value, std::optional<Clock::duration> limit) {
  constexpr long per_second = 1'000'000'000;
  const long nanoseconds = std::chrono::nanoseconds(limit.value_or(Clock::duration{})).count();
  const timespec span{nanoseconds / per_second, nanoseconds % per_second};
  return syscall(SYS_futex, &word, FUTEX_WAIT, value, limit ? &span : nullptr) == 0 ||
         errno != ETIMEDOUT;
}

void futex_wake_all(const Futex& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX);
}

int usable_cores() {
  cpu_set_t allowed;
  const bool fits_mask = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return std::min(fits_mask ? CPU_COUNT(&allowed) : CPU_SETSIZE, cgroup_quota());
}

bool is_under_valgrind() {
  return RUNNING_ON_VALGRIND != 0;
}

void mark_defined(const void* address, std::size_t bytes) {
  VALGRIND_MAKE_MEM_DEFINED(address, bytes);
}

std::string describe_memory_limit() {
  std::string words;
  for (const auto& [resource, flag] : {std::pair{RLIMIT_AS, "-v"}, std::pair{RLIMIT_DATA, "-d"}}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      words += text(" (ulimit ", flag, " is ", limit.rlim_cur / 1024, " KiB)");
    }
  }
  return words;
}

bool read_process(pid_t process, const void* theirs, void* ours, std::size_t bytes) {
  if (!needs_detour(ours, theirs, bytes)) {
    return transfer_all(process_vm_readv, process, theirs, ours, bytes);
  }
  return take_detour(theirs, bytes, [&](Count at, Count length, std::byte* staging) {
    const bool is_read =
        transfer_all(process_vm_readv, process, displaced(theirs, at), staging, length);
    copy_run(displaced(ours, at), staging, is_read ? length : 0);
    return is_read;
  });
}

bool write_process(pid_t process, void* theirs, const void* ours, std::size_t bytes) {
  if (!needs_detour(theirs, ours, bytes)) {
    return transfer_all(process_vm_writev, process, theirs, ours, bytes);
  }
  return take_detour(theirs, bytes, [&](Count at, Count length, std::byte* staging) {
    copy_run(staging, displaced(ours, at), length);
    return transfer_all(process_vm_writev, process, displaced(theirs, at), staging, length);
  });
}

void keep_freed_memory() {
  // By mallopt(3), freeing a mapped block raises the threshold for trimming to twice its size.
  constexpr std::size_t block_bytes = 4 << 20;
  void* volatile block = ::operator new(block_bytes, std::nothrow);
  ::operator delete(block);
}

}  // namespace minimpi
