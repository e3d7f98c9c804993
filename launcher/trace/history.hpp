// What a job did, put together from the records of its processes. Times are in nanoseconds from the
// start of the first call.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "job/plan.hpp"
#include "protocol/trace.hpp"
#include "report/places.hpp"

namespace minimpi {

struct History {
  static constexpr int none = -1;

  /// One function, with one chain of callers.
  struct CallSite {
    std::string function;
    Callers callers;
    /// "mp.c:3 < a.c:9"
    std::string place{};
    std::int64_t calls = 0;
    std::int64_t time = 0;
    std::int64_t waited = 0;
    std::int64_t bytes = 0;
  };

  struct Label {
    int site;
    std::string arguments;
  };

  struct Span {
    int process;
    int thread;
    int label;
    std::uint32_t repeats;
    Site site;
    std::int64_t start;
    std::int64_t end;
    /// Those that it sent; or, if it sends none, those that it received.
    std::int64_t bytes = 0;
    /// From its start, until the last rank that it needed had come.
    std::int64_t waited = 0;
    /// That rank's span.
    int waited_for = none;
    /// The spans of one collective share this number.
    int band = none;
    bool has_waited = false;
    bool is_poll = false;
    bool sends = false;
    /// The job ended before the call returned.
    bool is_stuck = false;
  };

  struct Message {
    int send_span;
    /// The call that completed the receive; none if nobody received it.
    int receive_span;
    int receiver;
    int tag;
    std::int64_t bytes;
  };

  /// One span could not end before another had started.
  struct Need {
    int waiter;
    int needed;
  };

  /// A rank's part in a collective. For a blocking one, the two spans are the same.
  struct Member {
    int began;
    int concluded;
  };

  /// A process that ended outside MPI, without finalizing.
  struct Ending {
    int process;
    std::string words;
  };

  struct Remark {
    std::string prose;
    std::vector<int> spans;
  };

  std::vector<CallSite> sites;
  std::vector<Label> labels;
  /// Each process's are together, in the order of their starts.
  std::vector<Span> spans;
  std::vector<Message> messages;
  /// Of messages.
  std::vector<Need> needs;
  /// The members of each, in the order in which they began.
  std::vector<std::vector<Member>> collectives;
  /// Each wait or test that completed a request, and the span that had started that.
  std::vector<Need> completions;
  /// What reports call each process.
  std::vector<std::string> ranks;

  /// The start of the first call, on the records' clock; and the end of the job.
  std::int64_t origin = 0;
  std::int64_t end = 0;

  bool is_simulated = false;
  /// Whether the ranks had to share cores.
  bool is_crowded = false;
  std::vector<Ending> endings;
  /// The process that the calls which never returned were waiting for, where that is clear.
  int awaited_in_vain = none;
  /// The findings that let the job go on.
  std::vector<Remark> remarks;
  std::vector<ScalingPoint> scaling;
  std::string command;
  /// Why the job ended early, and that recording stopped early; each may be empty.
  std::string failure;
  std::string cut_note;

  [[nodiscard]] const CallSite& site_of(const Span& span) const {
    return sites[labels[span.label].site];
  }
};

/// Calls that never returned end at `ended_at`, on the Clock. With `is_cut_there`, all later ones
/// are left out. Without `with_arguments`, each site has one label.
History read_history(std::span<const TraceChunk> chunks, const Processes& processes, Places& places,
                     std::int64_t ended_at, bool is_cut_there, bool with_arguments);

}  // namespace minimpi
