// A process's number among all those of its job. It has a type of its own so that it cannot be
// taken for a rank, which counts within one group. Only in the first MPI_COMM_WORLD are they equal.
#pragma once

#include <cstdint>

namespace minimpi {

enum class ProcessIndex : std::uint16_t {};

constexpr ProcessIndex process_at(int number) {
  return static_cast<ProcessIndex>(number);
}

constexpr int number_of(ProcessIndex process) {
  return static_cast<int>(process);
}

}  // namespace minimpi
