// The strategies behind a seed, a search and a replay.
#include <map>

#include "finding/reporting.hpp"
#include "segment/segment.hpp"
#include "tools/scheduler/choice.hpp"
#include "tools/scheduler/turns.hpp"

namespace minimpi {
namespace {

std::int64_t key_within(Urgency urgency, std::uint64_t place) {
  constexpr int place_bits = 48;
  return static_cast<std::int64_t>(std::uint64_t{static_cast<std::uint8_t>(urgency)} << place_bits |
                                   place % (std::uint64_t{1} << place_bits));
}

bool has_outcome(const Options& options, int outcome) {
  return std::ranges::count(options, outcome, &Option::outcome) > 0;
}

/// Takes bids of like urgency in turn, so that no loop can starve another process.
class Fair : public Strategy {
 public:
  std::int64_t key(Urgency urgency, const Choice& /*choice*/, const Options& /*options*/) final {
    return key_within(urgency, last_grant_);
  }
  void on_spin(const Choice& /*choice*/) final { note_grant(); }

 protected:
  void note_grant() { last_grant_ = schedule().grants; }

 private:
  std::uint64_t last_grant_ = 0;
};

/// Each seed has a temper of its own, as some races need long delays and some deadlocks need all
/// sends to agree. Processes have random priorities that seldom change, so one may wait for long.
class Dice final : public Strategy {
 public:
  Dice() {
    first_home = fixed_draw(0, job.first_ranks);
    always_buffers = unbuffered_percent_ == 0;
  }

  void on_joined() override {
    // The others may not have started yet, so whoever is first gives all their priorities.
    for (int home = 0; home < job.header->homes; ++home) {
      std::uint32_t& priority = schedule().seats[home].priority;
      priority = priority != 0 ? priority : draw(INT_MAX) + 1;
    }
  }

  int pick(Choice& choice, const Options& options, bool may_fail) override {
    if (choice.kind == Step::Kind::release) {
      return happens(75) ? 0 : Step::nothing;
    }
    if (happens(10)) {
      draw_priority();
    }
    if (!choice.is_final && choice.deferrals < 4 && happens(later_percent_)) {
      return Step::later;
    }
    if (may_fail && (options.empty() || happens(choice.is_poll ? failure_percent_ : 50))) {
      return Step::nothing;
    }
    // Where a seed buffers nothing, a test must not do so either.
    const Option& drawn = options[draw(static_cast<int>(options.size()))];
    return drawn.needs_buffering && unbuffered_percent_ == 100 && !choice.deferred_at
               ? usual_outcome(options, may_fail)
               : drawn.outcome;
  }

  std::int64_t key(Urgency urgency, const Choice& /*choice*/, const Options& /*options*/) override {
    return key_within(urgency, urgency == Urgency::real ? ~own_seat().priority : schedule().grants);
  }

  Release wants_release() override {
    return unbuffered_percent_ < 100 ? Release::maybe : Release::never;
  }
  bool withholds_buffering() override { return happens(unbuffered_percent_); }
  bool moves_data_late() override { return is_data_late_; }

  bool preempts() override {
    const bool is_due = happens(preemption_percent_);
    if (is_due) {
      draw_priority();
    }
    return is_due;
  }

 private:
  static std::uint64_t seed() { return job.header->settings.seed; }
  /// The same in all processes, whenever it is asked for.
  static int fixed_draw(std::uint64_t number, int options) {
    return static_cast<int>(scramble(scramble(seed() + 1) + number) % options);
  }
  static int draw(int options) { return fixed_draw(8 + schedule().draws++, options); }
  static bool happens(int percent) { return draw(100) < percent; }
  static void draw_priority() { own_seat().priority = draw(INT_MAX) + 1; }

  /// The first seed is as strict as --check is, and the second as lenient as a plain run.
  int unbuffered_percent_ = std::array{50, 100, 0}[seed() % 3];
  int later_percent_ = std::array{0, 10, 30, 60}[fixed_draw(1, 4)];
  int failure_percent_ = std::array{0, 20, 50, 90}[fixed_draw(2, 4)];
  int preemption_percent_ = std::array{2, 15, 50, 50}[fixed_draw(3, 4)];
  bool is_data_late_ = fixed_draw(4, 2) == 0;
};

/// Holds every send, as buffering can only hide a deadlock. A deferred choice knows from earlier
/// runs how far each process must get for its later outcomes, and only those are released.
class Script final : public Fair {
 public:
  int pick(Choice& choice, const Options& options, bool may_fail) override {
    note_grant();
    Journal& book = *journal();
    if (book.followed >= book.given.size) {
      return usual_outcome(options, may_fail);
    }
    const Step& step = book.given.items[book.followed++];
    if (step.key() != std::tuple(job.process, choice.kind, choice.number) ||
        !(has_outcome(options, step.outcome) || step.outcome == Step::later ||
          (step.outcome == Step::nothing && may_fail))) {
      book.facts.diverged = 1 + number_of(job.process);
      on_despair();
    }
    if (step.outcome == Step::later) {
      on_resumed(choice);
      book.facts.is_too_large |= !deferred_.add({job.process, choice.number, step.needs});
    }
    return step.outcome;
  }

  void on_resumed(const Choice& choice) override {
    const auto* end = std::remove_if(deferred_.begin(), deferred_.end(), [&](const Deferred& one) {
      return one.process == job.process && one.number == choice.number;
    });
    deferred_.size = end - deferred_.begin();
  }

  void on_despair() override {
    journal()->facts.is_redundant = true;
    end_job(1, {.kind = FindingKind::interrupted, .summary = sentence("has left this run")});
  }

  Release wants_release() override {
    Release wish = Release::never;
    for (const Deferred& one : deferred_) {
      const Needs& needs = journal()->needs.items[one.needs - 1];
      const int home = own_home() % most_searched_processes;
      wish = std::max(wish, needs.least[home] > call_number  ? Release::surely
                            : needs.most[home] > call_number ? Release::maybe
                                                             : Release::never);
    }
    return wish;
  }

  bool withholds_buffering() override { return true; }
  bool moves_data_late() override { return !journal()->has_early_data; }

 private:
  struct Deferred {
    ProcessIndex process;
    int number;
    std::uint32_t needs;
  };

  Shelf<Deferred, 1024>& deferred_ = shared_state<Shelf<Deferred, 1024>>(Sharer::script);
};

/// With no wishes, a run is as much like a plain one as it can be: sends are buffered, data moves
/// early, polls succeed at once, and the lowest rank comes first. A wish that cannot come true is
/// dropped, so that any list of them gives a legal run.
class Wishes final : public Fair {
 public:
  Wishes() {
    always_buffers = true;
    for (const Step& step : journal()->given) {
      always_buffers &= step.kind != Step::Kind::unbuffered;
      if (step.process == job.process) {
        own_[{step.kind, step.number}] = &step;
      }
    }
  }

  int pick(Choice& choice, const Options& options, bool may_fail) override {
    note_grant();
    const int wish = wish_for(choice.kind, choice.number);
    if (wish == Step::nothing && may_fail) {
      return wish;
    }
    if (wish >= 0 && !choice.is_ordering && has_outcome(options, wish)) {
      return wish;
    }
    const bool may_come = wish >= 0 && (!choice.is_ordering || options[0].outcome < wish);
    return may_come && !choice.is_final ? Step::later : usual_outcome(options, may_fail);
  }

  bool withholds_buffering() override { return wish_for(Step::Kind::unbuffered, call_number) >= 0; }
  bool moves_data_late() override { return wish_for(Step::Kind::late_data, call_number) >= 0; }
  [[nodiscard]] bool hurries_data() const override { return true; }

  std::optional<int> finds_told(Step::Kind kind, int number) override {
    const auto found = own_.find({kind, number});
    return found != own_.end() && found->second->is_told
               ? std::optional<int>(found->second - journal()->given.begin())
               : std::nullopt;
  }

 private:
  [[nodiscard]] int wish_for(Step::Kind kind, int number) const {
    const auto found = own_.find({kind, number});
    return found != own_.end() ? found->second->outcome : Step::unwished;
  }

  std::map<std::pair<Step::Kind, int>, const Step*> own_;
};

}  // namespace

int usual_outcome(const Options& options, bool may_fail) {
  const auto firm = std::ranges::find(options, false, &Option::needs_buffering);
  return firm != options.end() ? firm->outcome : may_fail ? Step::nothing : options.at(0).outcome;
}

Journal* journal() {
  if (job.header->tools.journal_place == 0) {
    return nullptr;
  }
  // Never destroyed, as the program may use MPI while it exits.
  static const auto* const region = new auto(
      map_shared(job.segment->descriptor(), job.header->tools.journal_place, sizeof(Journal)));
  return static_cast<Journal*>(region->get_address());
}

std::unique_ptr<Strategy> make_dice() {
  return std::make_unique<Dice>();
}

std::unique_ptr<Strategy> make_script() {
  return std::make_unique<Script>();
}

std::unique_ptr<Strategy> make_wishes() {
  return std::make_unique<Wishes>();
}

}  // namespace minimpi
