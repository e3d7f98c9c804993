// A *choice* is something that the standard leaves open and a program can observe: which message a
// wildcard takes, which request completes, whether a test succeeds, when an atomic happens. It is
// decided only when the job is still, so its options are all that are possible by then. A
// *strategy* picks one, or defers the choice until an option appears that is not possible yet.
#pragma once

#include <memory>

#include "finding/finding.hpp"
#include "message/arbiter.hpp"
#include "message/matching.hpp"
#include "protocol/journal.hpp"

namespace minimpi {

struct Option {
  int outcome = 0;
  /// Possible only if a send or collective that is held is buffered after all.
  bool needs_buffering = false;
  /// In a simulation, from when it is possible.
  std::int64_t time = 0;
};

using Options = std::vector<Option>;

/// An outcome in words: "takes rank 0's message (a.c:19)", and "rank 0's (a.c:19)" for contrast.
struct Telling {
  Sentence does;
  Sentence instead{};
};

struct Choice : ListHook {
  Step::Kind kind = Step::Kind::choice;
  int number = 0;
  /// Whether Step::nothing is an outcome, and whether that is a failed poll.
  bool may_fail = false;
  bool is_poll = false;
  /// For an action on a window or a file.
  bool is_ordering = false;
  /// See Step.
  bool seldom_matters = false;
  Site site = Site::unknown;

  /// Those that are possible now, the usual one first. Unset for a loop that only gives way.
  std::function<Options()> options;
  /// Carries an outcome out. `step` is its place in the journal, if it has one.
  std::function<void(int outcome, std::optional<std::uint32_t> step)> take;
  std::function<ShownCall()> show;
  std::function<Telling(int outcome)> tell;

  /// While it is deferred: the outcomes that it has passed over, and the count of grants by then.
  std::vector<int> passed_over{};
  std::optional<std::uint64_t> deferred_at{};
  int deferrals = 0;
  /// It was deferred in vain, and will not be again.
  bool is_final = false;
};

/// When a bid is granted, from first to last.
enum class Urgency : std::uint8_t {
  /// It has options.
  real,
  /// A poll that can only fail, or a loop that gives way.
  vain,
  /// Buffering a send, so that a deferred choice gets its later outcome.
  release,
  /// Giving up on a later outcome.
  despair,
  /// A loop that has been round many times.
  spin,
};

class Strategy {
 public:
  virtual ~Strategy() = default;

  /// An outcome among the options, or Step::nothing if `may_fail`, or Step::later.
  virtual int pick(Choice& choice, const Options& options, bool may_fail) = 0;
  /// Orders the bids of all processes.
  virtual std::int64_t key(Urgency urgency, const Choice& choice, const Options& options) = 0;
  /// This process has its first turn.
  virtual void on_joined() {}
  /// A deferred choice has got its outcome.
  virtual void on_resumed(const Choice& /*choice*/) {}
  /// Returns if the choice may take an earlier outcome after all.
  virtual void on_despair() {}
  /// A loop has given way, or a poll has failed that has been round too often for a decision.
  virtual void on_spin(const Choice& /*choice*/) {}

  enum class Release : std::uint8_t { never, maybe, surely };
  /// For the sends that the current call is stuck on, while some choice is deferred.
  virtual Release wants_release() { return Release::never; }
  /// These two are about the current call.
  virtual bool withholds_buffering() { return false; }
  virtual bool moves_data_late() { return false; }
  /// Whether a receive that is not late should have its data before it returns, if it can.
  [[nodiscard]] virtual bool hurries_data() const { return false; }
  /// Whether another process should run before the current call.
  virtual bool preempts() { return false; }
  /// The place among the given steps of one that the launcher wants to hear about.
  virtual std::optional<int> finds_told(Step::Kind /*kind*/, int /*number*/) {
    return std::nullopt;
  }

  int first_home = 0;
  /// Whether no send or collective of the job is ever held.
  bool always_buffers = false;
};

/// The usual outcome: the first option that needs no buffering, else Step::nothing if it may.
int usual_outcome(const Options& options, bool may_fail);

/// The number of this process's current call. Queries and nested calls do not count.
inline int call_number = 0;

/// Null unless the launcher keeps one.
Journal* journal();

inline void note_bound(Bound bound) {
  if (journal() != nullptr) {
    journal()->facts.add(bound);
  }
}

/// What a process does to a window or a file in one step.
struct Act {
  /// All on one target.
  std::vector<SharedAction> parts;
  /// The call that asked for it, if that is not the current one...
  std::optional<ShownCall> call{};
  /// ... the number that was set aside for its choice then, and all that came before that call.
  int number = 0;
  std::optional<Progress> past{};
  /// Whether the current call has more to do after it.
  bool has_sequel = false;
  /// A put or a get.
  bool is_plain = false;

  [[nodiscard]] Origin origin() const {
    return call ? Origin{call->function, call->where.site} : Call::current().origin();
  }
};

std::unique_ptr<Strategy> make_dice();
std::unique_ptr<Strategy> make_script();
std::unique_ptr<Strategy> make_wishes();

}  // namespace minimpi
