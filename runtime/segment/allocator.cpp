#include "segment/allocator.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <utility>

#include "base/linux.hpp"

namespace minimpi {
namespace {

/// Unlike a word in shared memory, the kernel's lock is freed if its holder is killed.
class FileLock {
 public:
  explicit FileLock(int descriptor) : descriptor_(descriptor) { set(F_WRLCK); }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { set(F_UNLCK); }

 private:
  void set(short type) const {
    struct flock first_byte{};  // The others are for presence.hpp.
    first_byte.l_type = type;
    first_byte.l_len = 1;
    while (fcntl(descriptor_, F_SETLKW, &first_byte) != 0 && errno == EINTR) {
    }
  }

  /// The kernel's lock keeps out only other processes.
  static inline std::mutex threads;

  Uncancellable uncancellable_;
  std::lock_guard<std::mutex> among_threads_{threads};
  int descriptor_;
};

Count machine_memory() {
  struct sysinfo machine{};
  sysinfo(&machine);
  return static_cast<Count>((machine.totalram + machine.totalswap) * machine.mem_unit);
}

Count whole_pages(Count bytes) {
  return round_up(bytes, sysconf(_SC_PAGESIZE));
}

}  // namespace

std::uint64_t FreeSpace::take(std::uint64_t bytes) {
  const std::span listed(stretches.data(), count);
  const auto fit = std::ranges::find_if(
      listed, [&](const Stretch& stretch) { return stretch.end - stretch.start >= bytes; });
  if (fit == listed.end()) {
    return std::exchange(end, end + bytes);
  }
  const std::uint64_t start = std::exchange(fit->start, fit->start + bytes);
  if (fit->start == fit->end) {
    std::shift_left(fit, listed.end(), 1);
    --count;
  }
  return start;
}

void FreeSpace::give_back(std::uint64_t start, std::uint64_t bytes) {
  Stretch merged{start, start + bytes};
  Stretch* const listed_end = stretches.data() + count;
  // The neighbours that touch it, none to two, leave the list and become part of it.
  Stretch* const first =
      std::ranges::lower_bound(stretches.data(), listed_end, start, {}, &Stretch::end);
  Stretch* last = first;
  for (; last != listed_end && last->start <= merged.end; ++last) {
    merged = {std::min(merged.start, last->start), std::max(merged.end, last->end)};
  }
  std::shift_left(first, listed_end, last - first);
  count -= last - first;
  if (merged.end == end) {
    end = merged.start;
  } else if (count < stretches.size()) {
    std::shift_right(first, stretches.data() + ++count, 1);
    *first = merged;
  }
}

void resize_shared(int descriptor, std::uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (bytes > limit.rlim_cur) {
    fail(MPI_ERR_NO_MEM, "the job needs ", bytes, " bytes of shared memory, but ulimit -f allows ",
         limit.rlim_cur);
  }
  if (ftruncate(descriptor, static_cast<off_t>(bytes)) != 0) {
    fail_with_errno(MPI_ERR_NO_MEM, text("cannot make ", bytes, " bytes of shared memory"));
  }
}

SharedPlace allocate_shared(int descriptor, FreeSpace& space, Count bytes) {
  if (bytes > machine_memory()) {
    fail(MPI_ERR_NO_MEM, bytes, " bytes of shared memory are more than the machine's ",
         machine_memory());
  }
  const FileLock lock(descriptor);
  const SharedPlace place = space.take(whole_pages(bytes));
  struct stat file{};
  try {
    if (fstat(descriptor, &file) != 0 || std::cmp_less(file.st_size, space.end)) {
      resize_shared(descriptor, space.end);
    }
  } catch (const Error&) {
    space.give_back(place, whole_pages(bytes));
    throw;
  }
  return place;
}

void release_shared(int descriptor, FreeSpace& space, SharedPlace place, Count bytes) {
  const Uncancellable uncancellable;
  // Only a hole reads as zeros to the next user.
  if (fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(place),
                whole_pages(bytes)) == 0) {
    const FileLock lock(descriptor);
    space.give_back(place, whole_pages(bytes));
  }
}

}  // namespace minimpi
