// The shapes of MPICH's handles and statuses. mpich.txt has the values.
#pragma once

#include <climits>
#include <type_traits>

#include "stand_ins/standard.hpp"

namespace minimpi::stand_in {

/// A handle that the program made is ours with the sign bit set. That keeps it apart from the
/// predefined ones: the few that are negative would be below 4096 in our table, and no made one is.
constexpr int made_in(int number) {
  return number ^ INT_MIN;
}

constexpr int made_out(int number) {
  return number ^ INT_MIN;
}

/// The same integer in C and in Fortran. A file's is as wide as a pointer.
template <class OurHandle, class Numbers>
struct Handle {
  using Ours = OurHandle;
  using Theirs = std::conditional_t<std::is_same_v<Ours, MPI_File>, std::intptr_t, int>;

  static Ours in(Theirs handle) { return handle_of<Ours>(Numbers::in(to_integer(handle))); }
  static Theirs out(Ours handle) { return Numbers::out(number_of(handle)); }
  static int to_integer(Theirs handle) { return static_cast<int>(handle); }
  static Theirs from_integer(int number) { return number; }
};

struct TheirStatus {
  std::uint32_t low_bytes;
  /// Bit 0 says whether it was cancelled.
  std::uint32_t high_bytes;
  int source;
  int tag;
  int error;

  [[nodiscard]] Received received() const {
    return {(std::uint64_t{high_bytes >> 1} << 32) | low_bytes, (high_bytes & 1) != 0};
  }

  void set(Received received) {
    low_bytes = static_cast<std::uint32_t>(received.bytes);
    high_bytes = static_cast<std::uint32_t>(received.bytes >> 32 << 1) | received.is_cancelled;
  }
};

}  // namespace minimpi::stand_in
