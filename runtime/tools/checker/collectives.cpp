// Each rank tells the next what its Nth collective on a communicator is, and the next compares that
// with its own. If any two ranks disagree, some pair of neighbours does.
#include <deque>
#include <map>
#include <ranges>
#include <set>

#include "message/transport.hpp"
#include "reduce/op.hpp"
#include "tools/checker/approach.hpp"
#include "tools/checker/checker.hpp"
#include "tools/checker/finding.hpp"
#include "tools/shared/call_buffers.hpp"

namespace minimpi {
namespace {

/// What must be alike on all ranks. It can be sent.
struct CommonArguments {
  std::optional<int> root;
  /// Empty if the call reduces nothing.
  FixedText<32> op{};
  std::optional<TypeSignature> operand;

  /// "root=0, MPI_SUM, 3 MPI_INT"
  [[nodiscard]] Sentence describe() const {
    Sentence words;
    if (root) {
      words = sentence("root=", *root >= 0 ? sentence(*root) : describe_rank(*root),
                       op.length > 0 ? ", " : "");
    }
    return sentence(words, op.view(), operand ? sentence(", ", *operand) : Sentence());
  }
};

struct CollectiveFacts {
  static constexpr Topic topic = Topic::collective_facts;

  Context context;
  std::uint32_t number;
  CallMark call;
  CommonArguments common;
  /// Of all its buffers on this rank.
  Count bytes;
  Approach approach;
};

Count bytes_in_buffers(const Call& call) {
  Count bytes = 0;
  for (const BufferUse& use : call.traits().buffers()) {
    for (const Buffer& piece : find_buffer(call, use).pieces) {
      bytes += piece.bytes();
    }
  }
  return bytes;
}

/// Only such calls can trade places unnoticed; others would draw a mismatch.
bool are_alike(const CollectiveFacts& one, const CollectiveFacts& other) {
  return one.context == other.context && one.call.function == other.call.function &&
         one.bytes == other.bytes && one.common.describe() == other.common.describe();
}

CommonArguments common_arguments(const Call& call) {
  const Traits& traits = call.traits();
  CommonArguments common;
  if (traits.root != no_position) {
    common.root = static_cast<int>(call.value(traits.root));
  }
  for (const auto [parameter, value] : call.arguments()) {
    const Op* op = parameter->kind == Kind::op ? find<Op>(value) : nullptr;
    if (op == nullptr) {
      continue;
    }
    common.op.assign(op->is_predefined() ? op->name : "its own operation");
    const BufferUse& result = traits.buffers().back();
    auto* type = find<Datatype>(call.value(result.datatype));
    if (type != nullptr && traits.parameters()[result.count].is_value()) {
      common.operand = TypeSignature::of({nullptr, call.value(result.count), *type});
    }
  }
  return common;
}

class CollectiveChecker final : public Observer {
 public:
  void on_collective(Comm& comm, std::uint32_t number) override {
    if (comm.is_inter() || comm.size() == 1) {
      return;
    }
    const Call& call = Call::current();
    const CollectiveFacts ours{comm.context(),         number,
                               CallMark::current(),    common_arguments(call),
                               bytes_in_buffers(call), Approach::of(call)};
    remark(comm.process_of((comm.rank() + 1) % comm.size()), ours);
    pair_up(ours);
  }

  void on_remark(const std::string& words) override {
    if (const auto theirs = find_in<CollectiveFacts>(words)) {
      pair_up(*theirs);
    }
  }

  void on_stop() override {
    for (const auto& [place, facts] : std::exchange(unpaired_, {})) {
      if (facts.call.process != job.process && !disordered_.contains(facts.context)) {
        disordered_.insert(facts.context);
        report(FindingKind::collective_mismatch, Severity::error,
               sentence("made no call that matches the ", facts.call, " of ",
                        named_rank(facts.call.process)),
               "every rank of a communicator must make each collective call");
      }
    }
  }

 private:
  struct Meeting {
    CollectiveFacts ours;
    CollectiveFacts theirs;
  };

  void pair_up(const CollectiveFacts& facts) {
    const auto [entry, is_first] = unpaired_.try_emplace({facts.context, facts.number}, facts);
    if (!is_first) {
      const bool is_ours = facts.call.process == job.process;
      compare(is_ours ? facts : entry->second, is_ours ? entry->second : facts);
      unpaired_.erase(entry);
    }
  }

  void compare(const CollectiveFacts& ours, const CollectiveFacts& theirs) {
    if (disordered_.contains(ours.context)) {
      return;
    }
    if (ours.call.function != theirs.call.function) {
      disordered_.insert(ours.context);
      report(FindingKind::collective_mismatch, Severity::error,
             sentence("called ", ours.call, " where ", named_rank(theirs.call.process), " called ",
                      theirs.call),
             "all ranks must make the same collectives in one order");
    } else if (ours.common.describe() != theirs.common.describe()) {
      report(FindingKind::collective_mismatch, Severity::error,
             sentence("called ", ours.call, " with ", ours.common.describe(), ", but ",
                      named_rank(theirs.call.process), " called ", theirs.call, " with ",
                      theirs.common.describe()));
    } else if (ours.approach.callers != theirs.approach.callers) {
      look_for_swap({ours, theirs});
    }
  }

  /// Whether two ranks each came to a second call as the other had come to the first.
  static bool are_swapped(const Meeting& then, const Meeting& now) {
    const auto are_swapped_in = [&](const auto& mark) {
      return mark(then.ours) != mark(now.ours) && mark(then.ours) == mark(now.theirs) &&
             mark(now.ours) == mark(then.theirs);
    };
    const auto are_swapped_at = [&](std::size_t depth) {
      return are_swapped_in([&](const CollectiveFacts& facts) {
        return lines_of({facts.call.process, facts.call.site})[depth];
      });
    };
    const auto depths = std::views::iota(std::size_t{0}, std::tuple_size_v<CallingLines>);
    return are_swapped_in([](const CollectiveFacts& facts) { return facts.approach.buffers; }) ||
           (then.ours.call.site != now.ours.call.site &&
            std::ranges::any_of(depths, are_swapped_at));
  }

  /// Ranks may well reach one collective in different ways. It is suspect if they later trade ways.
  void look_for_swap(const Meeting& now) {
    constexpr std::size_t most_remembered = 16;
    const auto earlier = std::ranges::find_if(unlike_, [&](const Meeting& then) {
      return are_alike(then.ours, now.ours) && are_swapped(then, now);
    });
    if (earlier == unlike_.end()) {
      unlike_.push_front(now);
      unlike_.resize(std::min(unlike_.size(), most_remembered));
      return;
    }
    report(FindingKind::collective_order, Severity::warning,
           sentence("seems to reach two collectives in the opposite order to ",
                    named_rank(now.theirs.call.process), ": its ", earlier->ours.call,
                    " met their ", earlier->theirs.call, ", and then its ", now.ours.call,
                    " met their ", now.theirs.call),
           "collectives pair up by their order alone, so each combined the other's data");
    unlike_.erase(earlier);
  }

  /// Ours or the neighbour's, whichever came first.
  std::map<std::pair<Context, std::uint32_t>, CollectiveFacts> unpaired_;
  /// Once calls are out of step, all later ones differ too.
  std::set<Context> disordered_;
  /// The latest collectives that we and the neighbour reached in different ways, newest first.
  std::deque<Meeting> unlike_;
};

}  // namespace

Observer& make_collective_checker() {
  return *new CollectiveChecker;
}

}  // namespace minimpi
