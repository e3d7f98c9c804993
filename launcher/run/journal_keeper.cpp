#include "run/journal_keeper.hpp"

#include <span>

namespace minimpi {

JournalKeeper::JournalKeeper(const JobPlan& plan, const Segment& segment) {
  if (!plan.is_explored && plan.scheduling != Scheduling::wished) {
    return;
  }
  const SharedPlace place = segment.header().tools.journal_place =
      segment.allocate(sizeof(Journal));
  region_ = map_shared(segment.descriptor(), place, sizeof(Journal));
  journal_ = static_cast<Journal*>(region_.get_address());
  journal_->has_early_data = plan.has_early_data;
  for (const Decision& decision : plan.given) {
    Step step = decision.step;
    if (!decision.needs.empty()) {
      Needs needs{};
      const auto middle = decision.needs.begin() + most_searched_processes;
      std::copy(decision.needs.begin(), middle, needs.least.begin());
      std::copy(middle, decision.needs.end(), needs.most.begin());
      journal_->needs.add(needs);
      step.needs = journal_->needs.size;
    }
    journal_->given.add(step);
  }
}

void JournalKeeper::read_into(Outcome& outcome) const {
  if (journal_ == nullptr) {
    return;
  }
  outcome.facts = journal_->facts;
  outcome.calls.assign(journal_->calls.begin(), journal_->calls.end());
  outcome.data.assign(journal_->data.begin(), journal_->data.end());
  const std::span others(journal_->others.begin(), journal_->others.end());
  const std::span all_needs(journal_->needs.begin(), journal_->needs.end());
  // A stray write of the program may have got here.
  for (const Step& step : journal_->taken) {
    Decision& decision = outcome.taken.emplace_back(Decision{step});
    if (std::size_t{step.first_other} + step.other_count <= others.size()) {
      const auto own = others.subspan(step.first_other, step.other_count);
      decision.others.assign(own.begin(), own.end());
    }
    if (step.needs > 0 && step.needs <= all_needs.size()) {
      const Needs& needs = all_needs[step.needs - 1];
      decision.needs.assign(needs.least.begin(), needs.least.end());
      decision.needs.insert(decision.needs.end(), needs.most.begin(), needs.most.end());
    }
  }
}

}  // namespace minimpi
