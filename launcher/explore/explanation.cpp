#include "explore/explanation.hpp"

#include <span>

namespace minimpi {
namespace {

using Wishes = std::vector<Decision>;

/// Then the wishes that are left will do, even if fewer would.
constexpr std::chrono::seconds time_to_shrink{30};
constexpr std::size_t most_wishes_told = 8;
/// When the usual run fails, so many other outcomes are tried in search of one that passes.
constexpr std::size_t most_alternatives = 64;

bool seldom_matters(const Decision& decision) {
  return decision.step.seldom_matters;
}

/// Steps with another outcome for each, those that would explain most first.
std::vector<std::pair<Step, int>> list_changes(Wishes taken) {
  std::vector<std::pair<Step, int>> changes;
  std::ranges::stable_partition(taken, std::not_fn(seldom_matters));
  for (const Decision& decision : taken) {
    for (const int other : decision.others) {
      changes.emplace_back(decision.step, other);
    }
  }
  // Then late data for early, and for an action one place later.
  for (const auto kind : {Step::Kind::late_data, Step::Kind::choice}) {
    for (const auto& [step, others, needs] : taken) {
      if (step.kind == kind && (step.outcome >= 0) == (kind == Step::Kind::choice)) {
        changes.emplace_back(step, step.outcome + 1);
      }
    }
  }
  return changes;
}

class Explainer {
 public:
  Explainer(Runs& runs, const Outcome& failed) : runs_(runs), failed_(failed) {}

  bool fails(const Wishes& wishes) {
    runs_.show_progress([&] {
      return text("a run has failed; trying it with ", counted(std::ssize(wishes), "choice"));
    });
    latest_ = run(wishes);
    return latest_.exit_code == failed_.exit_code &&
           latest_.has_failed_check == failed_.has_failed_check;
  }

  /// Drops ever smaller stretches, as long as the failure stays.
  void shrink(Wishes& wishes) {
    // To delay a shared lock delays what is done under it, which is the likelier cause.
    Wishes weighty = wishes;
    if (std::erase_if(weighty, seldom_matters) > 0 && fails(weighty)) {
      wishes = std::move(weighty);
    }
    for (std::size_t stretch = wishes.size(); stretch > 0 && has_time();) {
      const std::size_t before = wishes.size();
      for (std::size_t end = wishes.size(); end > 0 && has_time(); end -= std::min(end, stretch)) {
        Wishes fewer = wishes;
        fewer.erase(fewer.begin() + static_cast<long>(end - std::min(end, stretch)),
                    fewer.begin() + static_cast<long>(end));
        if (fails(fewer)) {
          wishes = std::move(fewer);
        }
      }
      // One wish may have been needed only because of another that has gone since.
      const bool tries_again = stretch == 1 && wishes.size() < before && wishes.size() > 1;
      stretch = tries_again ? 1 : stretch == 1 ? 0 : (std::min(stretch, wishes.size() + 1) + 1) / 2;
    }
  }

  std::string tell_wishes(const Wishes& wishes) {
    std::string lines;
    for (std::size_t index = 0; index < std::min(wishes.size(), most_wishes_told); ++index) {
      Wishes without = wishes;
      without[index].step.outcome = Step::unwished;
      lines += contrast(wishes, without, index);
    }
    return text("it fails when:", lines,
                wishes.size() > most_wishes_told
                    ? text("\n  (and ", wishes.size() - most_wishes_told, " more)")
                    : "");
  }

  /// The run with no wishes fails. Looks for one choice that would let it pass.
  std::string tell_usual_run() {
    fails({});
    const auto changes = list_changes(latest_.taken);
    for (const auto& [step, other] :
         std::span(changes).first(std::min(changes.size(), most_alternatives))) {
      Wishes cure{{step}};
      cure[0].step.outcome = other;
      if (has_time() && !fails(cure) && !latest_.has_failed()) {
        return "it fails when:" + contrast({{step}}, cure, 0);
      }
    }
    return changes.empty()
               ? "it fails with no choice to blame"
               : "it fails in the usual order, and in each of the others that were tried";
  }

 private:
  [[nodiscard]] bool has_time() const { return Clock::now() < until_ && runs_.interruption() == 0; }

  Outcome run(const Wishes& wishes) {
    const Variation wished{.scheduling = Scheduling::wished, .given = wishes, .is_impatient = true};
    return runs_.interruption() == 0 ? runs_.run(wished).outcome : Outcome{};
  }

  std::optional<Told> tell(Wishes wishes, std::size_t index) {
    wishes[index].step.is_told = true;
    const auto told = run(wishes).told;
    return told.empty() ? std::nullopt : std::optional(told[0]);
  }

  std::string contrast(const Wishes& failing, const Wishes& passing, std::size_t index) {
    const std::optional<Told> told = tell(failing, index);
    if (!told) {
      return "";
    }
    const auto other =
        failing[index].step.kind == Step::Kind::choice ? tell(passing, index) : std::nullopt;
    std::string line =
        text("\n  ", told->rank, "  ", told->call, "  ", told->place, "  ", told->does);
    if (other && other->does != told->does) {
      line += !told->instead.empty() && !other->instead.empty()
                  ? ", not " + other->instead
                  : "; in a passing run it " + other->does;
    }
    return line;
  }

  Runs& runs_;
  const Outcome& failed_;
  Outcome latest_;
  Clock::time_point until_ = Clock::now() + time_to_shrink;
};

}  // namespace

std::vector<Decision> wishes_for(const Outcome& outcome) {
  Wishes wishes;
  for (const Decision& decision : outcome.taken) {
    // Sends are buffered and data is early anyway, unless there is a wish against it.
    const Step& step = decision.step;
    if (step.kind == Step::Kind::choice ? step.outcome != Step::later
                                        : step.kind != Step::Kind::release && step.outcome >= 0) {
      wishes.push_back({step});
    }
  }
  return wishes;
}

std::optional<Explained> explain_failure(Runs& runs, const Outcome& failed) {
  Explainer explainer(runs, failed);
  Wishes wishes = wishes_for(failed);
  if (runs.interruption() != 0 || !explainer.fails(wishes)) {
    return std::nullopt;
  }
  explainer.shrink(wishes);
  const std::string lines =
      wishes.empty() ? explainer.tell_usual_run() : explainer.tell_wishes(wishes);
  return runs.interruption() == 0 ? std::optional(Explained{wishes, lines}) : std::nullopt;
}

}  // namespace minimpi
