// How the ranks of a file agree. Each fills in a tally, and all learn the combined one. So a
// failure on one rank becomes the same error on every rank, and none is left waiting.
#pragma once

#include <array>
#include <limits>

#include "collective/plan.hpp"

namespace minimpi {

struct Tally {
  static constexpr Count no_least = std::numeric_limits<Count>::max();

  Count least = no_least;
  Count most = std::numeric_limits<Count>::min();
  /// Stops at the largest Count.
  Count sum = 0;
  bool has_veto = false;

  // The failure of the lowest rank that has one.
  int code = MPI_SUCCESS;
  int rank = 0;
  std::array<char, 320> reason{};
};

class Agreement {
 public:
  /// Takes a place among the communicator's collectives.
  explicit Agreement(Comm& comm);
  Agreement(const Agreement&) = delete;
  Agreement& operator=(const Agreement&) = delete;
  ~Agreement() = default;

  /// Notes in `own` what `work` throws.
  void attempt(const std::function<void()>& work);
  /// Each start of this turns `own` into `all`.
  [[nodiscard]] Plan& round() const { return *round_; }
  /// From `all`.
  [[nodiscard]] std::optional<Error> failure() const;

  Tally own;
  Tally all;

 private:
  Ref<Plan> round_;
};

/// Collective: all ranks do `work`, and then all return or all fail.
void together(Comm& comm, const std::function<void()>& work);
/// The same, but only rank 0 does it, and all get the result.
Count by_first_rank(Comm& comm, const std::function<Count()>& work);
/// Collective, and so a barrier. Fails unless all ranks give the same value.
void check_same(Comm& comm, Count value, const char* name);

}  // namespace minimpi
