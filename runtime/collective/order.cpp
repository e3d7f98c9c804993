#include "collective/order.hpp"

#include "message/transport.hpp"
#include "objects/errhandler.hpp"

namespace minimpi {
namespace {

constexpr int number_bits_in_tag = 31 - function_bits;
/// The bit above the rest of a number.
constexpr Context persistent_variant = 1 << (32 - number_bits_in_tag);
static_assert(persistent_variant < context_variants);

Sentence describe_their_call(const Message& message) {
  const Packet& packet = message.packet;
  return sentence(named_rank(packet.sender), " called ",
                  call_at({packet.sender, packet.site}, function_of_tag(packet.tag)));
}

Sentence describe_meeting(const Message& message, const Origin& ours) {
  return sentence(describe_their_call(message), " where ", named_rank(job.process), " called ",
                  call_at({job.process, ours.site}, ours.function));
}

template <class Test>
const Message* find_waiting(Test is_sought) {
  const Message* found = nullptr;
  transport->messages.for_each([&](const Queued& entry) {
    if (found == nullptr && is_sought(entry.envelope)) {
      found = &static_cast<const Message&>(entry);
    }
  });
  return found;
}

Sentence describe_leftover(const Message& message, const Comm* comm) {
  const int tag = message.envelope.tag;
  const bool is_persistent = (message.envelope.context() & variant_of(0, persistent_variant)) != 0;
  const std::optional<Origin> ours =
      comm != nullptr && !is_persistent ? recent_collective(*comm, tag) : std::nullopt;
  if (!ours) {
    return sentence(describe_their_call(message), ", but ", named_rank(job.process),
                    " made no call that matches it");
  }
  const bool is_same = function_number(ours->function) == (tag & function_mask);
  return sentence(describe_meeting(message, *ours),
                  is_same ? ", with another root or other counts" : "");
}

}  // namespace

CollectiveLabel label_for(const Comm& comm, std::uint32_t number, FunctionId function) {
  return {variant_of(comm.context(Channel::collectives), number >> number_bits_in_tag),
          collective_tag(number, function)};
}

CollectiveLabel next_persistent_label(Comm& comm, FunctionId function) {
  if (comm.persistent_collectives_made == UINT32_MAX) {
    fail(MPI_ERR_OTHER, "the limit of ", UINT32_MAX,
         " persistent collectives in the life of one communicator is reached");
  }
  CollectiveLabel label = label_for(comm, comm.persistent_collectives_made++, function);
  label.context = variant_of(label.context, persistent_variant);
  return label;
}

std::optional<Origin> recent_collective(const Comm& comm, int tag) {
  const auto& recent = comm.recent_collectives;
  for (std::uint32_t age = 1; age <= recent.size() && age <= comm.collectives_started; ++age) {
    const std::uint32_t number = comm.collectives_started - age;
    if (collective_tag(number, {}) == (tag & ~function_mask)) {
      return recent[number % recent.size()];
    }
  }
  return std::nullopt;
}

std::optional<Sentence> find_mismatch(const CollectiveLabel& label, const Origin& ours) {
  const Message* other = find_waiting([&](const Envelope& envelope) {
    return envelope.context() == label.context && envelope.tag != label.tag &&
           envelope.tag >> function_bits == label.tag >> function_bits;
  });
  return other != nullptr ? std::optional(describe_meeting(*other, ours)) : std::nullopt;
}

void explain_collective(WaitReport& report, const Comm& comm, std::uint32_t number,
                        const CollectiveLabel& label, const Origin& origin) {
  report.in_collective(comm, number, origin.function);
  if (const auto mismatch = find_mismatch(label, origin)) {
    // Another thread may keep a deadlock from ever being proved, but cannot mend this.
    if (job.record->is_thread_multiple) {
      end_with_error(MPI_ERR_OTHER, sentence("different collectives meet: ", *mismatch));
    }
    report.meets_other_collective(sentence("different collectives meet: ", *mismatch));
  }
}

void check_leftover_collectives() {
  const Message* leftover = find_waiting([](const Envelope& envelope) {
    return channel_of(envelope.context()) == Channel::collectives &&
           envelope.context() - 1 != context_of(FixedContext::finalize);
  });
  if (leftover != nullptr) {
    Comm* comm = find_comm(leftover->envelope.context());
    throw ScopedError(MPI_ERR_OTHER,
                      sentence("collectives do not match: ", describe_leftover(*leftover, comm)),
                      comm);
  }
}

}  // namespace minimpi
