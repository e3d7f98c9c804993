#include "system/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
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

Descriptor scratch_file() {
  return Descriptor(checked(memfd_create("scratch", MFD_CLOEXEC), "cannot make a scratch file"));
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    pollfd writable{descriptor, POLLOUT, 0};
    poll(&writable, 1, -1);
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EAGAIN) {
      return false;
    }
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

bool copy_file(const Descriptor& file, int to) {
  std::array<char, 65536> piece{};
  for (off_t offset = 0;;) {
    const ssize_t bytes = pread(file.number(), piece.data(), piece.size(), offset);
    if (bytes <= 0 || !write_all(to, std::string_view(piece.data(), bytes))) {
      return bytes == 0;
    }
    offset += bytes;
  }
}

std::string contents_of(const Descriptor& file) {
  std::string bytes(std::max<off_t>(lseek(file.number(), 0, SEEK_END), 0), '\0');
  bytes.resize(std::max<ssize_t>(pread(file.number(), bytes.data(), bytes.size(), 0), 0));
  return bytes;
}

bool is_readable(const Descriptor& pipe) {
  pollfd readable{pipe.number(), POLLIN, 0};
  return poll(&readable, 1, 0) > 0;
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
