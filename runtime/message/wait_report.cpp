#include "message/wait_report.hpp"

#include <algorithm>

#include "message/transport.hpp"

namespace minimpi {
namespace {

constexpr int most_requests_listed = 6;
constexpr std::size_t most_needs_listed = 64;
constexpr std::size_t most_envelopes_compared = 16;

}  // namespace

void WaitReport::add(std::initializer_list<std::string_view> fields) {
  for (const std::string_view field : fields) {
    // A name that the program chose may hold anything.
    std::ranges::replace_copy_if(
        field, std::back_inserter(lines_),
        [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
    lines_ += '\t';
  }
  lines_.back() = '\n';
}

void WaitReport::blocked_in(const Call& call) {
  add({"call", call.describe(), mark_site(job.process, call.site())});
}

void WaitReport::waits_for(const Request& request) {
  if (request.is_pending()) {
    if (requests_++ < most_requests_listed) {
      add({"request", request.describe(), mark_site(job.process, request.origin.site)});
    }
    request.explain(*this);
  }
}

void WaitReport::in_collective(const Comm& comm, std::uint32_t number, std::string_view name) {
  if (requests_ <= most_requests_listed) {
    add({"collective", text(comm.context()), text(number), name});
  }
}

void WaitReport::hint(const std::string& sentence) {
  if (lines_.find(sentence) == std::string::npos) {
    add({"hint", sentence});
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

std::string WaitReport::finish() {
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
    hint(describe_unreceived(*closest, !std::ranges::all_of(awaited_, is_on_world)) +
         " that nobody received");
  }
  std::size_t listed = 0;
  for (auto process = needed_.begin(); process != needed_.end() && listed++ < most_needs_listed;
       ++process) {
    add({"needs", text(number_of(*process))});
  }
  return lines_;
}

std::string describe_unreceived(const Message& message, bool names_world) {
  const Context context = message.envelope.context();
  std::string place;
  if (names_world || context != context_of(FixedContext::world)) {
    const Comm* comm = find_comm(context);
    place = " on " + (comm != nullptr ? comm->describe() : "another communicator");
  }
  return text(process_name(message.packet.sender), " sent ", process_name(job.process),
              " a message with tag ", message.envelope.tag, place, " (",
              mark_site(message.packet.sender, message.packet.site), ")");
}

}  // namespace minimpi
