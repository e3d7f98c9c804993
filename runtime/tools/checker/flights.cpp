#include "tools/checker/flights.hpp"

#include <boost/container_hash/hash.hpp>
#include <set>

#include "tools/checker/races.hpp"
#include "tools/checker/touches.hpp"

namespace minimpi {
namespace {

RangeMap<std::set<Flight*>>& flights(bool are_written) {
  static auto& both = *new std::array<RangeMap<std::set<Flight*>>, 2>;
  return both[are_written ? 1 : 0];
}

/// Visits the flights that an access to the range would disturb.
void for_each_conflict(AddressRange range, bool is_write, const auto& visit) {
  const auto on_each = [&](AddressRange /*part*/, Flight* flight) { visit(*flight); };
  flights(true).for_each(range, on_each);
  if (is_write) {
    flights(false).for_each(range, on_each);
  }
}

std::uint64_t checksum_of(const AddressRanges& ranges) {
  std::uint64_t sum = 0;
  for (const AddressRange& range : ranges) {
    const std::string_view bytes(as_handle<const char*>(range.start), range.bytes());
    boost::hash_combine(sum, std::hash<std::string_view>{}(bytes));
  }
  mark_defined(&sum, sizeof sum);  // The data need not be.
  return sum;
}

bool is_receive(const BufferSpan& span) {
  return span.is_written && traits_of(span.call.function).receives;
}

/// The other end of a message knows when its data has left, or that it has not yet come.
bool is_message(const BufferSpan& span) {
  const Traits& traits = traits_of(span.call.function);
  return traits.receives || traits.is_collective || traits.send_mode != SendMode::none;
}

void note_in_windows(const BufferSpan& span, const Instant& begin, Moment end) {
  for (const AddressRange& range : span.ranges) {
    note_local_access({span.call, span.is_written, begin, end}, range);
  }
}

}  // namespace

Flight::Flight(BufferSpan its_span)
    : span(std::move(its_span)), storage_(span.ranges[0].start), begin_(now()) {
  for (const AddressRange& range : span.ranges) {
    for_each_conflict(range, span.is_written, [&](Flight& other) { check_against(other); });
  }
  if (!is_listed_) {
    return;
  }
  for (const AddressRange& range : span.ranges) {
    flights(span.is_written).update(range, [&](auto& all) { all.insert(this); });
    watch(range, span.is_written, 1);
  }
  if (keeps_order && is_message(span) && !span.is_written) {
    note_in_windows(span, begin_, begin_.moment);
  }
}

Flight::~Flight() {
  if (!is_listed_) {
    return;
  }
  for (const AddressRange& range : span.ranges) {
    flights(span.is_written).update(range, [&](auto& all) { all.erase(this); });
    watch(range, span.is_written, -1);
  }
}

void Flight::check_against(Flight& other) {
  // The buffers of one call are compared by rules of their own.
  if (is_spoiled || other.call_under_way == call_under_way) {
    return;
  }
  is_spoiled = other.is_spoiled = true;
  if (is_receive(span) && is_receive(other.span) && span.ranges == other.span.ranges) {
    // Only if their data differs is any lost; see note_match().
    report(FindingKind::buffer_overlap, Severity::warning,
           sentence("gave ", span.call, " the same buffer as ", other.span.call,
                    ", which has not completed"));
  } else {
    is_listed_ = false;  // A loop would pile them up, and compare each with all.
    report(FindingKind::buffer_overlap, Severity::error,
           sentence("gave ", span.call, " a buffer that overlaps that of ", other.span.call,
                    ", which has not completed"));
  }
}

void Flight::take_sum() {
  // Under a seed, the scheduler writes into the buffers that wait for data.
  if (!is_spoiled && !(span.is_written && job.header->settings.is_seeded)) {
    sum_ = checksum_of(span.ranges);
  }
}

void Flight::check(bool is_complete) {
  const std::optional<std::uint64_t> sum = std::exchange(sum_, {});
  if (is_spoiled) {
    return;
  }
  if (const char* loss = storage_.loss()) {
    is_spoiled = true;
    report(FindingKind::buffer_gone, Severity::error,
           sentence("gave ", span.call, " ", loss, " before ", CallMark::current()));
  } else if (sum && sum != checksum_of(span.ranges)) {
    is_spoiled = true;
    report(FindingKind::buffer_changed, Severity::error,
           sentence("changed the buffer of ", span.call, " before ", CallMark::current(),
                    is_complete ? " completed it" : ", while it was still in use"));
  }
}

void Flight::land() {
  if (call_under_way == nullptr) {
    check(true);
  }
  if (keeps_order && !is_spoiled && (span.is_written || !is_message(span))) {
    const Moment end = tick();
    note_in_windows(span, is_message(span) ? now() : begin_, end);
  }
}

Flight* Flight::note_match(const Receive& receive, std::uint64_t sent) {
  const CallMark call = CallMark::of(receive.origin);
  const AddressRanges first =
      ranges_of(receive.buffer(), std::min<Count>(receive.buffer().bytes(), 1));
  Flight* matched = nullptr;
  const Flight* rival = nullptr;
  for (const AddressRange& range : first) {
    flights(true).for_each(range, [&](AddressRange /*part*/, Flight* flight) {
      if (!flight->received_sum_ && flight->span.call == call) {
        matched = flight;
      } else if (flight->received_sum_.value_or(sent) != sent) {
        rival = flight;
      }
    });
  }
  if (matched != nullptr) {
    matched->received_sum_ = sent;
    if (rival != nullptr && rival->span.ranges == matched->span.ranges) {
      report(FindingKind::buffer_overlap, Severity::error,
             sentence("gave ", call, " a buffer that overlaps that of ", rival->span.call,
                      ", so one message overwrites the other"));
    }
  }
  return matched;
}

void check_against_flights(AddressRange range, bool is_store, Site site) {
  for_each_conflict(range, is_store, [&](Flight& flight) {
    if (!std::exchange(flight.is_spoiled, true)) {
      report(
          is_store ? FindingKind::buffer_changed : FindingKind::buffer_read, Severity::error,
          sentence(is_store ? "changed" : "read", " the buffer of ", flight.span.call,
                   location_of({job.process, with_callers(site)}), ", while it was still in use"),
          "first complete the call, with a wait, or for a window a fence, flush or unlock");
    }
  });
}

bool is_in_flight(AddressRange range) {
  bool is_found = false;
  for_each_conflict(range, true, [&](Flight& /*flight*/) { is_found = true; });
  return is_found;
}

}  // namespace minimpi
