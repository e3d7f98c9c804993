#include "system/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "system/refusal.hpp"

namespace minimpi {

Descriptor::~Descriptor() {
  if (is_open()) {
    close(number_);
  }
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot open a pipe");
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

bool is_same_file(int descriptor, int other) {
  std::array<struct stat, 2> files{};
  return fstat(descriptor, files.data()) == 0 && fstat(other, &files[1]) == 0 &&
         files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino;
}

int milliseconds_until(Clock::time_point time) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now());
  return static_cast<int>(std::max<std::int64_t>(left.count(), 0));
}

}  // namespace minimpi
