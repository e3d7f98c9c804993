// mpiexec --explore all: a search of the tree of decisions, depth first, with a run on each core.
#include <cmath>

#include "explore/explanation.hpp"
#include "explore/modes.hpp"
#include "explore/tree.hpp"
#include "job/replay.hpp"

namespace minimpi {
namespace {

constexpr const char* unrepeatable_advice =
    "a search needs runs that depend on nothing but MPI: no clocks, random numbers or threads";

/// The first process whose hash differs.
std::optional<int> find_unlike(const std::vector<std::uint64_t>& one,
                               const std::vector<std::uint64_t>& other) {
  const auto unlike = std::ranges::mismatch(one, other).in1;
  return unlike != one.end() ? std::optional<int>(unlike - one.begin()) : std::nullopt;
}

std::string describe_bound(Bound bound, int poll_limit, bool has_early_search) {
  switch (bound) {
    case Bound::polls:
      return text("no poll failed, and no lock or access waited, more than ", poll_limit,
                  " times in a row by choice (--explore-polls)");
    case Bound::cancel:
      return "MPI_Cancel of a send, or of a receive that had its message or a rival, was tried at "
             "one moment";
    case Bound::late_data:
      return has_early_search ? "the data of each run moved all late or all early"
                              : "data moved late in every run but one, which had all of it early";
    case Bound::window_memory:
      return "loads and stores in a window, and one rank's accesses between two flushes, were not "
             "tried in every order";
    case Bound::many_accesses:
      return text("puts and gets were tried in every order only up to ", most_ordered_stretches,
                  " stretches of memory on each rank, and twice that in all");
    case Bound::rounding:
      break;
  }
  return "accumulates of floating-point numbers were rounded in one order";
}

class Search {
 public:
  Search(Runs& runs, int workers, Clock::time_point began)
      : runs_(runs), workers_(workers), began_(began) {}

  /// Nothing if runs side by side may have disturbed each other, as by writing one file.
  std::optional<int> conclude() {
    runs_.set_deadline(runs_.plan().search_limit.deadline(began_));
    go();
    if (facts_.wants_early_data && is_through_ && !failed_ && !changeable_) {
      tree_ = {};
      has_early_data_ = true;
      is_through_ = false;
      const std::int64_t with_late_data = std::exchange(outcomes_, 0);
      go();
      outcomes_ = std::max(outcomes_, with_late_data);  // Most are in both.
    }
    if (first_ && first_->outcome.test_cases > 0) {
      return conclude_cases();
    }
    if (!failed_ && !changeable_ && is_through_) {
      repeat_first();
    }
    runs_.set_deadline(std::nullopt);
    const auto explained = failed_ ? explain_failure(runs_, failed_->outcome) : std::nullopt;
    if (had_company_ && runs_.interruption() == 0 && (changeable_ || (failed_ && !explained))) {
      return std::nullopt;
    }
    return failed_ ? conclude_failure(explained) : conclude_without_failure();
  }

 private:
  bool is_stopped() {
    return runs_.interruption() != 0 || runs_.plan().search_limit.is_met(runs_.started(), began_);
  }

  /// Whether the run was cut short by us or by the user.
  bool was_cut_short(const Run& run) {
    return run.outcome.was_cut || (run.outcome.exit_code != 0 && runs_.interruption() != 0);
  }

  void go() {
    std::map<std::int64_t, Tree::Branch> under_way;
    bool is_cut = false;
    while (!failed_ && !changeable_ && !is_cut) {
      while (runs_.running() < (facts_.has_files ? 1 : workers_)) {
        const std::optional<Tree::Branch> branch = tree_.take_branch();
        is_cut = branch && is_stopped();
        if (!branch || is_cut) {
          break;
        }
        had_company_ |= runs_.running() > 0;
        under_way[runs_.start({.scheduling = Scheduling::scripted,
                               .given = Tree::path_to(*branch),
                               .has_early_data = has_early_data_,
                               .is_fresh = !first_})] = *branch;
      }
      if (runs_.running() == 0) {
        is_through_ = !is_cut;
        return;
      }
      do {
        Run run = runs_.finish_any();
        const Tree::Branch branch = under_way.extract(run.number).mapped();
        was_cut_short(run) ? void(is_cut = true) : take(std::move(run), branch);
      } while (is_cut && !failed_ && runs_.running() > 0);
      runs_.show_progress([&] { return describe_progress(); });
    }
    runs_.cancel_all();
  }

  void take(Run run, const Tree::Branch& branch) {
    const RunFacts& facts = run.outcome.facts;
    facts_.bounds |= facts.bounds;
    facts_.is_too_large |= facts.is_too_large;
    facts_.has_threads |= facts.has_threads;
    facts_.wants_early_data |= facts.wants_early_data;
    facts_.has_files |= facts.has_files;
    if (run.outcome.has_failed() && run.outcome.test_cases == 0) {
      failed_ = std::move(run);
      return;
    }
    const auto unlike = tree_.add_run(branch, run.outcome.taken);
    if (unlike || facts.diverged != 0) {
      changeable_ = facts.diverged != 0 ? facts.diverged - 1 : number_of(unlike.value());
    }
    outcomes_ += facts.is_redundant ? 0 : 1;
    if (!first_) {
      first_ = std::move(run);
    }
  }

  /// Every run so far had its data late. One more has it early, and also shows whether the program
  /// repeats itself to its end.
  void repeat_first() {
    const Outcome& first = first_.value().outcome;
    std::vector<Decision> wishes = wishes_for(first);
    std::erase_if(wishes, [](const Decision& wish) { return !wish.step.is_decision(); });
    const auto is_like_first = [&](Variation variation) {
      variation.is_fresh = true;
      Run run = runs_.run(std::move(variation));
      is_through_ &= !was_cut_short(run);
      changeable_ = is_through_ ? find_unlike(first.calls, run.outcome.calls) : std::nullopt;
      changeable_data_ = is_through_ ? find_unlike(first.data, run.outcome.data) : std::nullopt;
      if (run.outcome.has_failed() && is_through_) {
        failed_ = std::move(run);
      }
      return !changeable_ && !changeable_data_;
    };
    // A loop may poll less often when sends are buffered, so only the very same script is a proof.
    const bool is_like = is_like_first({.scheduling = Scheduling::wished, .given = wishes});
    const int repeats = outcomes_ == 1 ? 2 : is_like ? 0 : 1;
    for (int repeat = 0;
         repeat < repeats && !failed_ && is_like_first({.scheduling = Scheduling::scripted});) {
      ++repeat;
    }
  }

  /// Then the runs go on in branches that came to light too late to be given a share.
  [[nodiscard]] bool has_outrun_estimate() const { return tree_.share_done() > 0.985; }

  [[nodiscard]] std::string describe_share() const {
    if (has_outrun_estimate()) {
      return "an unknown part";
    }
    const double share = tree_.share_done();
    return share < 0.01 ? "less than 1%" : text("about ", std::lround(100 * share), "%");
  }

  [[nodiscard]] std::string describe_progress() const {
    constexpr double year = 3e7;
    const double share = std::clamp(tree_.share_done(), 1e-18, 0.99);
    const double left =
        std::chrono::duration<double>(Clock::now() - began_).count() * (1 - share) / share;
    const std::string time = left > year   ? "years"
                             : left > 7200 ? text(std::lround(left / 3600), " hours")
                             : left > 120  ? text(std::lround(left / 60), " minutes")
                                           : text(std::lround(left), " s");
    return text(counted(outcomes_, "outcome"), " so far, ", describe_share(), " of all",
                has_outrun_estimate() ? "" : text("; perhaps ", time, " to go"));
  }

  /// Each case has had a search of its own.
  int conclude_cases() {
    runs_.say("");
    const Run& run = first_.value();
    run.show();
    if (run.outcome.exit_code == 0) {
      runs_.say(text("all outcomes pass, in ", counted(run.outcome.test_cases, "job")));
    }
    return run.outcome.exit_code == 0 ? 0 : exit_failed;
  }

  int conclude_failure(const std::optional<Explained>& explained) {
    const Run& failed = failed_.value();
    const std::string count = text("an outcome fails, after ", outcomes_, " that passed");
    if (!explained) {
      runs_.say("");
      failed.show();
      runs_.say(
          runs_.interruption() != 0
              ? count
              : text(count,
                     ", but not when it is tried again: the program does not repeat itself\nhint: ",
                     unrepeatable_advice));
      return exit_failed;
    }
    const std::string explanation =
        text(explained->lines, "\nto replay it:\n  ",
             runs_.replay_command("--replay " + write_wishes(explained->wishes)));
    runs_.show_failure({.scheduling = Scheduling::wished, .given = explained->wishes}, failed,
                       explanation);
    runs_.say(text(count, "\n", explanation));
    // A case's framework has heard of the failure, and may have expected it.
    return runs_.plan().test_reports ? failed.outcome.exit_code : exit_failed;
  }

  [[nodiscard]] std::string find_doubt() const {
    if (changeable_ || changeable_data_) {
      return text("the program does not repeat itself: with the same choices, rank ",
                  changeable_ ? text(*changeable_, " made other calls")
                              : text(changeable_data_.value(), " sent other data"),
                  "\nhint: ", unrepeatable_advice);
    }
    if (!is_through_) {
      return text("stopped by ", runs_.interruption() != 0 ? "a signal" : "--explore-limit",
                  ", at ", describe_share(), " of all");
    }
    if (facts_.has_threads) {
      return "the program calls MPI from several threads, whose order does not repeat itself";
    }
    return facts_.is_too_large
               ? text("a run is too large to follow; the limits are ", most_searched_processes,
                      " processes and ", most_steps / 2, " choices")
               : "";
  }

  int conclude_without_failure() {
    if (runs_.interruption() == 0) {
      runs_.show_success({.scheduling = Scheduling::wished});
    }
    if (const std::string doubt = find_doubt(); !doubt.empty()) {
      runs_.say(text("incomplete: ", counted(outcomes_, "outcome"), " passed, but ", doubt));
      return exit_incomplete;
    }
    std::string verdict =
        text("all outcomes pass: ", outcomes_, ", in ", counted(runs_.started(), "run"));
    for (int number = 0; facts_.bounds >> number != 0; ++number) {
      if (const auto bound = static_cast<Bound>(number); facts_.has(bound)) {
        verdict += "\n  within a bound: " +
                   describe_bound(bound, runs_.plan().poll_limit, has_early_data_);
      }
    }
    runs_.say(verdict);
    return 0;
  }

  Runs& runs_;
  int workers_;
  Clock::time_point began_;
  Tree tree_;
  /// Of all runs.
  RunFacts facts_;
  std::int64_t outcomes_ = 0;
  bool is_through_ = false;
  bool had_company_ = false;
  /// The tree is that of a second search, as late data has ruled some orders of accesses out.
  bool has_early_data_ = false;
  std::optional<Run> first_;
  std::optional<Run> failed_;
  /// A process that made other calls, or sent other data, than it did with the same choices before.
  std::optional<int> changeable_;
  std::optional<int> changeable_data_;
};

}  // namespace

int explore_all(Runs& runs) {
  const auto began = Clock::now();
  for (int workers = usable_cores();; workers = 1) {
    if (const auto exit_code = Search(runs, workers, began).conclude()) {
      return *exit_code;
    }
  }
}

}  // namespace minimpi
