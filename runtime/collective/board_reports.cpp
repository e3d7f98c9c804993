// What a member of a board says when it waits for long, or finds that the members' calls differ.
#include "collective/board.hpp"

namespace minimpi {

void Board::explain(WaitReport& report) const {
  for (int member = 0; member < size_; ++member) {
    if (!is_same_round(line(member).stamp, stamp_)) {
      report.needs(comm_.process_of(member));
    }
  }
  const std::uint32_t number = comm_.collectives_started - 1;
  const auto& recent = comm_.recent_collectives;
  const Origin& origin = recent[number % recent.size()];
  explain_collective(report, comm_, number, label_for(comm_, number, origin.function), origin);
}

std::optional<int> Board::find_unlike() const {
  for (int member = 0; member < size_; ++member) {
    const std::uint64_t difference = line(member).stamp ^ stamp_;
    if (difference != 0 && difference >> round_shift == 0) {
      return member;
    }
  }
  return std::nullopt;
}

void Board::fail_mismatch() {
  outcome() = abandoned;
  ring_all();
  const int member = find_unlike().value();
  const std::uint64_t theirs = line(member).stamp;
  lines_ = nullptr;
  while (transport->advance()) {  // A message may show what that member called before.
  }
  const std::uint32_t number = comm_.collectives_started - 1;
  const Origin ours = Call::current().origin();
  const int our_tag = collective_tag(number, ours.function);
  const int their_tag =
      (our_tag & -stamped_tags) | static_cast<int>((theirs & call_mask) >> tag_shift);
  const std::string their_call = text(process_name(comm_.process_of(member)), " called ",
                                      function_name(function_of_tag(their_tag)));
  if (their_tag == our_tag) {
    fail(MPI_ERR_TRUNCATE, their_call, " with ", static_cast<std::uint32_t>(theirs),
         " bytes, and this rank with ", static_cast<std::uint32_t>(stamp_));
  }
  if (const std::optional<Origin> met = recent_collective(comm_, their_tag)) {
    throw Error(MPI_ERR_OTHER,
                sentence("different collectives meet: ", their_call, " where this rank called ",
                         call_at({job.process, met->site}, met->function)));
  }
  throw Error(MPI_ERR_OTHER,
              sentence("different collectives meet: ",
                       find_mismatch(label_for(comm_, number, ours.function), ours)
                           .value_or(their_call + " after other collectives than this rank")));
}

}  // namespace minimpi
