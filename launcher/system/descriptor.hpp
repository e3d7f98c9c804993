// Open files and pipes.
#pragma once

#include <string_view>
#include <utility>

#include "base/linux.hpp"

namespace minimpi {

/// Closes its file when it goes.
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

/// A file in memory, with no name.
Descriptor scratch_file();

/// Each waits for room as long as it takes. False, with errno set, if not all was written.
bool write_all(int descriptor, std::string_view bytes);
bool copy_file(const Descriptor& file, int to);

std::string contents_of(const Descriptor& file);

/// Whether a read would return at once.
bool is_readable(const Descriptor& pipe);

bool is_same_file(int descriptor, int other);

/// Rounded up, and never negative: as poll() wants it.
int milliseconds_until(Clock::time_point time);

}  // namespace minimpi
