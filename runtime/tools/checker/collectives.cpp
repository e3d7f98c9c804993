// Each rank tells the next what its Nth collective on a communicator is, and the next compares that
// with its own. If any two ranks disagree, some pair of neighbours does.
#include <map>
#include <set>

#include "message/transport.hpp"
#include "reduce/op.hpp"
#include "tools/checker/checker.hpp"
#include "tools/checker/finding.hpp"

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
  Context context;
  std::uint32_t number;
  CallMark call;
  CommonArguments common;
};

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
    const CollectiveFacts ours{comm.context(), number, CallMark::current(),
                               common_arguments(Call::current())};
    transport->outbox.post_words(comm.process_of((comm.rank() + 1) % comm.size()),
                                 PacketKind::remark, words_of(ours));
    pair_up(ours);
  }

  void on_remark(const std::string& words) override { pair_up(value_of<CollectiveFacts>(words)); }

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
    }
  }

  /// Ours or the neighbour's, whichever came first.
  std::map<std::pair<Context, std::uint32_t>, CollectiveFacts> unpaired_;
  /// Once calls are out of step, all later ones differ too.
  std::set<Context> disordered_;
};

}  // namespace

Observer& make_collective_checker() {
  return *new CollectiveChecker;
}

}  // namespace minimpi
