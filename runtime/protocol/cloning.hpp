// Loading a program takes longer than most runs of a search. So in the first run, rank 0 leaves a
// copy of itself as it is before any of the program's own code has run: the *model*. Later ranks
// are clones of that. The supervisor, which is the parent of all of them, orders each through a
// pipe.
//
// The model allocates nothing, so a clone's heap is that of a fresh start.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <span>
#include <tuple>

namespace minimpi {

/// Asks for a model. Holds the descriptors for the orders and for the answers.
constexpr const char* model_variable = "MINIMPI_MODEL";

/// An open file, which another process is to have under the number `to`.
struct PassedFile {
  int from = 0;
  int to = 0;
  int flags = 0;
  off_t offset = 0;

  static PassedFile of(int from, int to) {
    return {from, to, fcntl(from, F_GETFL), lseek(from, 0, SEEK_CUR)};
  }
  static auto fields(auto& self) { return std::tie(self.from, self.to, self.flags, self.offset); }
};

/// Opens them anew. A file that is lent twice in a row keeps one position.
inline bool take_files(pid_t owner, std::span<const PassedFile> files) {
  const PassedFile* previous = nullptr;
  for (const PassedFile& file : files) {
    std::array<char, 48> path{};
    std::snprintf(path.data(), path.size(), "/proc/%d/fd/%d", owner, file.from);
    const bool is_repeat = previous != nullptr && previous->from == file.from;
    const int opened = is_repeat ? dup(previous->to) : open(path.data(), file.flags);
    if (opened < 0 || (opened != file.to && (dup2(opened, file.to) < 0 || close(opened) != 0)) ||
        (file.offset > 0 && lseek(file.to, file.offset, SEEK_SET) < 0)) {
      return false;
    }
    previous = &file;
  }
  return true;
}

/// The answer is the id of the clone, or -1.
struct CloneOrder {
  /// Each is NAME=VALUE, or empty. The model has them too, with other values.
  std::array<std::array<char, 64>, 4> variables;
  std::array<PassedFile, 5> files;
  std::size_t file_count;
};

/// These two wait, and fail if the other end is closed. A pipe keeps so short a value whole.
bool send_value(int pipe, const auto& value) {
  return write(pipe, &value, sizeof value) == sizeof value;
}

bool receive_value(int pipe, auto& value) {
  return read(pipe, &value, sizeof value) == sizeof value;
}

}  // namespace minimpi
