// Why a job took as long as it did.
#pragma once

#include "trace/history.hpp"

namespace minimpi {

struct Analysis {
  struct Rank {
    std::string name;
    /// From its first call to its last, or to its end.
    std::int64_t life = 0;
    /// Of its first thread. The others' calls overlap those.
    std::int64_t in_mpi = 0;
    std::int64_t waited = 0;
    std::int64_t kept_others = 0;
  };

  /// A stretch of the critical path: in a span, or computing before it.
  struct Stretch {
    int span;
    bool is_computing;
    std::int64_t start;
    std::int64_t end;
  };

  /// The critical path's time in the calls of one site, or before them.
  struct Share {
    int site;
    bool is_computing;
    std::int64_t time;
  };

  std::vector<Rank> ranks;
  /// "the others waited most for rank 2: 98% of all waiting"; may be empty.
  std::string culprit;
  /// "efficiency 50% = load balance 50% x serialisation 100% x transfer 100%"
  std::string efficiency;
  /// The chain of work that the job's end had to wait for, from its start on. Empty if the job
  /// did not get to its end.
  std::vector<Stretch> path;
  /// The longest first.
  std::vector<Share> path_shares;
  std::int64_t path_time = 0;
};

Analysis analyse(const History& history);

}  // namespace minimpi
