// All members must make a communicator's collectives in the same order. Each call gets a number,
// and its messages carry that number and the function. So different calls never exchange data, and
// a message that is left over shows which two met.
#pragma once

#include <optional>

#include "message/progress.hpp"
#include "segment/job.hpp"

namespace minimpi {

constexpr int function_bits = 10;
constexpr int function_mask = (1 << function_bits) - 1;

/// Returns the number of the current call on this communicator.
inline std::uint32_t enrol_collective(Comm& comm) {
  const std::uint32_t number = comm.collectives_started++;
  ++collective_count;
  comm.recent_collectives[number % comm.recent_collectives.size()] = Call::current().origin();
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_collective, comm, number);
  }
  return number;
}

/// Holds the function, and the low bits of the number.
inline int collective_tag(std::uint32_t number, FunctionId function) {
  return static_cast<int>((number << function_bits | function_number(function)) & INT_MAX);
}

/// What all messages of one collective carry.
struct CollectiveLabel {
  /// A variant of the communicator's, which holds the rest of the number.
  Context context = 0;
  int tag = 0;
};

CollectiveLabel label_for(const Comm& comm, std::uint32_t number, FunctionId function);
/// A persistent collective may be started at any later time, when the numbers of calls have wrapped
/// around. So these are numbered apart, and never wrap.
CollectiveLabel next_persistent_label(Comm& comm, FunctionId function);

inline FunctionId function_of_tag(int tag) {
  return function_numbered(tag & function_mask);
}

/// This rank's call with that tag's number, if it was one of the latest.
std::optional<Origin> recent_collective(const Comm& comm, int tag);

/// "rank 0 called MPI_Bcast (a.c:7) where rank 1 called MPI_Barrier (a.c:9)", if a waiting message
/// shows that.
std::optional<Sentence> find_mismatch(const CollectiveLabel& label, const Origin& ours);

void explain_collective(WaitReport& report, const Comm& comm, std::uint32_t number,
                        const CollectiveLabel& label, const Origin& origin);

/// Raises an error if a collective's message was never received. For when all have arrived.
void check_leftover_collectives();

}  // namespace minimpi
