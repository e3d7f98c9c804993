#include "message/wait_report.hpp"

#include <algorithm>

#include "message/transport.hpp"

namespace minimpi {
namespace {

constexpr int most_requests_listed = 6;
constexpr std::size_t most_needs_listed = 64;
constexpr std::size_t most_hints_listed = 16;
constexpr std::size_t most_envelopes_compared = 16;

}  // namespace

void WaitReport::blocked_in(const Call& call) {
  waiting_.calls.push_back(show_call(call));
}

void WaitReport::waits_for(const Request& request) {
  if (request.is_pending()) {
    if (requests_++ < most_requests_listed) {
      waiting_.calls.push_back({request.origin.function,
                                {job.process, request.origin.site},
                                request.shown_arguments(),
                                true});
    }
    request.explain(*this);
  }
}

void WaitReport::in_collective(const Comm& comm, std::uint32_t number, FunctionId function) {
  if (requests_ <= most_requests_listed) {
    waiting_.collectives.push_back({comm.context(), number, function});
  }
}

void WaitReport::hint(const Sentence& words) {
  if (waiting_.hints.size() < most_hints_listed && std::ranges::count(waiting_.hints, words) == 0) {
    waiting_.hints.push_back(words);
  }
}

void WaitReport::would_buffer(const Origin& origin) {
  if (std::ssize(waiting_.unbuffered) < most_requests_listed) {
    waiting_.unbuffered.push_back({origin.function, {job.process, origin.site}});
  }
}

int WaitReport::closeness(const Envelope& message) const {
  int best = 0;
  for (const Envelope& sought :
       std::span(awaited_).first(std::min(awaited_.size(), most_envelopes_compared))) {
    const bool has_source =
        sought.source() == MPI_ANY_SOURCE || sought.source() == message.source();
    const bool has_tag = sought.tag == MPI_ANY_TAG || sought.tag == message.tag;
    best =
        std::max(best, int{has_source} + int{has_tag} + int{sought.context() == message.context()});
  }
  return best;
}

Waiting WaitReport::finish() {
  const Message* closest = nullptr;
  transport->messages.for_each([&](const Queued& entry) {
    if (channel_of(entry.envelope.context()) == Channel::messages &&
        (closest == nullptr || closeness(entry.envelope) > closeness(closest->envelope))) {
      closest = &static_cast<const Message&>(entry);
    }
  });
  // The sender of an offer is listed itself, waiting; it is worth a hint only as a near miss.
  if (closest != nullptr &&
      (closest->packet.kind != PacketKind::offer || closeness(closest->envelope) >= 2)) {
    const auto is_on_world = [](const Envelope& sought) {
      return sought.context() == context_of(FixedContext::world);
    };
    hint(sentence(describe_unreceived(*closest, !std::ranges::all_of(awaited_, is_on_world)),
                  " that nobody received"));
  }
  std::copy_n(needed_.begin(), std::min(needed_.size(), most_needs_listed),
              std::back_inserter(waiting_.needs));
  return std::move(waiting_);
}

Sentence describe_unreceived(const Message& message, bool names_world) {
  const Context context = message.envelope.context();
  Sentence place;
  if (names_world || context != context_of(FixedContext::world)) {
    const Comm* comm = find_comm(context);
    place =
        comm != nullptr
            ? sentence(" on ", ShownArgument::of_object(*comm, Kind::comm).in_words(job.process))
            : sentence(" on another communicator");
  }
  return sentence(named_rank(message.packet.sender), " sent ", named_rank(job.process),
                  " a message with tag ", message.envelope.tag, place,
                  call_at({message.packet.sender, message.packet.site}));
}

}  // namespace minimpi
