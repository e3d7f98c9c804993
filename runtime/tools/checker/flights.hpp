// A buffer is *in flight* from the call that hands it to MPI until the program learns that MPI is
// done with it. Meanwhile nothing else may write it, nor read it if MPI writes it.
//
// Callers hold clock_mutex.
#pragma once

#include "message/receive.hpp"
#include "tools/checker/storage.hpp"
#include "tools/shared/clocks.hpp"

namespace minimpi {

/// One buffer of a call.
struct BufferSpan {
  CallMark call;
  bool is_written;
  /// In order, and not empty.
  AddressRanges ranges;
};

class Flight {
 public:
  /// Reports any conflict with another.
  explicit Flight(BufferSpan its_span);
  Flight(const Flight&) = delete;
  Flight& operator=(const Flight&) = delete;
  ~Flight();

  /// Notes the contents, which MPI will leave alone until check() is called.
  void take_sum();
  [[nodiscard]] bool has_sum() const { return sum_.has_value(); }
  void drop_sum() { sum_.reset(); }
  /// Reports if the memory is gone, or has changed since take_sum().
  void check(bool is_complete);
  /// The current call completes it.
  void land();

  /// For a receive that has been matched. `sent` is the checksum of its message.
  static Flight* note_match(const Receive& receive, std::uint64_t sent);

  const BufferSpan span;
  /// The call that began it, until that returns.
  const Call* call_under_way = &Call::current();
  /// It has been reported, so nothing more is said of it.
  bool is_spoiled = false;
  /// While MPI may write it in any call: its request, and how often it is still summed in between.
  Ref<Request> moved_by;
  int sums_left = 0;

 private:
  void check_against(Flight& other);

  bool is_listed_ = true;
  Storage storage_;
  Instant begin_;
  std::optional<std::uint64_t> sum_;
  std::optional<std::uint64_t> received_sum_;
};

}  // namespace minimpi
