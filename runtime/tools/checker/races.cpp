#include "tools/checker/races.hpp"

#include <algorithm>
#include <set>

#include "base/encoding.hpp"
#include "tools/checker/touches.hpp"

namespace minimpi {
namespace {

/// A TimedAccess on its way to the target.
struct SentAccess {
  TimedAccess access;
  /// Stands for `access.begin.past`.
  std::size_t clock;

  static auto fields(auto& self) {
    auto& access = self.access;
    return std::tie(access.call, access.is_write, access.begin.moment, access.end,
                    access.atomic_type, access.atomic_bytes, access.range, self.clock);
  }
};

struct AccessBatch {
  Context window;
  bool is_until_wait;
  std::vector<VectorClock> clocks;
  std::vector<SentAccess> accesses;

  static auto fields(auto& self) {
    return std::tie(self.window, self.is_until_wait, self.clocks, self.accesses);
  }
};

/// Heads each remark of a delivery, which may need several.
struct BatchPart {
  ProcessIndex sender;
  bool is_last;
};

struct Memory {
  RangeMap<std::vector<WindowMemory>> exposed;
  /// By the context of a window: the base of our part, and the accesses that await MPI_Win_wait.
  std::map<Context, std::uintptr_t> bases;
  std::map<Context, std::vector<TimedAccess>> awaited;
  /// The latest access of each sort that each strand has made to a byte. An earlier one could race
  /// only with what we hear of late.
  RangeMap<std::vector<TimedAccess>> history;
  std::map<std::pair<const Window*, int>, std::vector<TimedAccess>> undelivered;
  std::map<ProcessIndex, std::string> arriving;
  std::set<std::pair<CallMark, CallMark>> reported;
};

Memory& memory() {
  static auto* const only = new Memory;
  return *only;
}

bool is_load_or_store(const TimedAccess& access) {
  return access.call.function == FunctionId::none;
}

/// Accumulates are atomic with each other only if their elements coincide.
bool are_atomic(const TimedAccess& one, const TimedAccess& other) {
  return one.atomic_type != 0 && one.atomic_type == other.atomic_type &&
         one.range.start % one.atomic_bytes == other.range.start % one.atomic_bytes;
}

bool comes_after(const TimedAccess& access, const TimedAccess& earlier) {
  return access.begin.follows(earlier.end) ||
         (earlier.atomic_type != 0 && earlier.is_write && access.call.process == job.process &&
          earlier.call.process != job.process && access.begin.follows(landing_of(earlier)));
}

bool do_race(const TimedAccess& one, const TimedAccess& other) {
  const bool is_mpis_matter =
      !is_load_or_store(one) || !is_load_or_store(other) || one.call.process != other.call.process;
  return (one.is_write || other.is_write) && is_mpis_matter && !are_atomic(one, other) &&
         !comes_after(one, other) && !comes_after(other, one);
}

Sentence describe(const TimedAccess& access) {
  const auto [function, process, site] = access.call;
  return sentence(named_rank(process), access.is_write ? " writes it" : " reads it",
                  is_load_or_store(access) ? sentence(location_of({process, site}))
                                           : sentence(" in ", access.call));
}

void report_race(const TimedAccess& one, const TimedAccess& other, std::uintptr_t address) {
  const auto& [second, first] = std::minmax(
      one, other,
      [](const TimedAccess& left, const TimedAccess& right) { return left.call < right.call; });
  const WindowMemory* place = exposed_at(address);
  if (place == nullptr || !memory().reported.emplace(first.call, second.call).second) {
    return;
  }
  report(FindingKind::window_conflict, Severity::error,
         sentence("has a race on byte ", address - place->range.start, " of its window: ",
                  describe(first), ", and ", describe(second), ", with no order between them"),
         first.atomic_type != 0 && second.atomic_type != 0
             ? "accumulates are atomic only if they have the same type and alignment"
             : "complete one with a fence, flush or unlock, and synchronize before the other");
}

/// `base` is what the access's range counts from.
void judge(const TimedAccess& access, std::uintptr_t base) {
  const AddressRange range{base + access.range.start, base + access.range.end};
  memory().history.for_each(range, [&](AddressRange part, const TimedAccess& earlier) {
    if (do_race(access, earlier)) {
      report_race(access, earlier, part.start);
    }
  });
  const auto sort_of = [](const TimedAccess& any) {
    return std::tuple(any.call.process, any.end.strand, any.is_write, any.atomic_type,
                      is_load_or_store(any));
  };
  // Only its alignment still matters, and without the rest it equals its neighbours.
  TimedAccess kept = access;
  kept.range = {access.range.start % std::max(access.atomic_bytes, 1), 0};
  memory().history.update(range, [&](std::vector<TimedAccess>& latest) {
    const auto like = std::ranges::find(latest, sort_of(access), sort_of);
    (like != latest.end() ? *like : latest.emplace_back()) = kept;
  });
}

void accept(Context window, const TimedAccess& access, bool is_until_wait) {
  const auto base = memory().bases.find(window);
  if (base == memory().bases.end()) {
    return;
  }
  if (is_until_wait && access.is_write) {
    memory().awaited[window].push_back(access);
  } else {
    judge(access, base->second);
  }
}

std::uintptr_t base_of(const Window& window, int rank) {
  return handle_number(window.members[rank].base);
}

}  // namespace

void expose(const WindowMemory& exposed) {
  const Window& window = *exposed.window;
  memory().bases[window.comm->context()] = base_of(window, window.comm->rank());
  memory().exposed.update(exposed.range, [&](auto& all) { all.push_back(exposed); });
  watch(exposed.range, true, 1);
}

void conceal(const WindowMemory& exposed) {
  memory().exposed.update(exposed.range, [&](auto& all) { std::erase(all, exposed); });
  memory().history.update(exposed.range, [](auto& accesses) { accesses.clear(); });
  memory().undelivered.erase({exposed.window, exposed.rank});
  watch(exposed.range, true, -1);
}

void forget_window(Context window) {
  memory().bases.erase(window);
  memory().awaited.erase(window);
}

const WindowMemory* exposed_at(std::uintptr_t address) {
  const WindowMemory* found = nullptr;
  memory().exposed.for_each({address, address + 1}, [&](AddressRange, const WindowMemory& exposed) {
    found = found != nullptr ? found : &exposed;
  });
  return found;
}

void note_local_access(const TimedAccess& access, AddressRange range) {
  std::uintptr_t judged_until = 0;  // Windows may overlap.
  memory().exposed.for_each(range, [&](AddressRange part, const WindowMemory& exposed) {
    const std::uintptr_t base = base_of(*exposed.window, exposed.rank);
    TimedAccess within = access;
    within.range = {part.start - base, part.end - base};
    if (exposed.rank != exposed.window->comm->rank()) {
      memory().undelivered[{exposed.window, exposed.rank}].push_back(within);
    } else if (std::exchange(judged_until, part.end) != part.end) {
      judge(within, base);
    }
  });
}

void deliver(const Window& window, int rank, std::span<const TimedAccess> accesses,
             bool is_until_wait) {
  AccessBatch delivery{window.comm->context(), is_until_wait, {}, {}};
  const VectorClock* latest_clock = nullptr;
  for (const TimedAccess& access : accesses) {
    if (rank == window.comm->rank()) {
      accept(delivery.window, access, is_until_wait);
      continue;
    }
    if (std::exchange(latest_clock, access.begin.past.get()) != access.begin.past.get()) {
      delivery.clocks.push_back(*latest_clock);
    }
    delivery.accesses.push_back({access, delivery.clocks.size() - 1});
  }
  const std::string bytes = delivery.accesses.empty() ? "" : encode(delivery);
  constexpr std::size_t room = longest_value - sizeof(BatchPart);
  for (std::size_t done = 0; done < bytes.size(); done += room) {
    const BatchPart head{job.process, done + room >= bytes.size()};
    post_bytes(
        window.comm->process_of(rank), PacketKind::remark, Topic::accesses,
        std::string(reinterpret_cast<const char*>(&head), sizeof head).append(bytes, done, room));
  }
}

void deliver_local_accesses() {
  for (const auto& [target, accesses] : std::exchange(memory().undelivered, {})) {
    deliver(*target.first, target.second, accesses, false);
  }
}

void take_delivery(const std::string& remark) {
  const std::string bytes = bytes_in(remark, Topic::accesses);
  BatchPart head{};
  if (bytes.copy(reinterpret_cast<char*>(&head), sizeof head) == 0) {
    return;
  }
  memory().arriving[head.sender].append(bytes, sizeof head);
  if (!head.is_last) {
    return;
  }
  AccessBatch delivery =
      decode<AccessBatch>(memory().arriving.extract(head.sender).mapped()).value();
  std::vector<std::shared_ptr<const VectorClock>> clocks;
  for (VectorClock& clock : delivery.clocks) {
    clocks.push_back(std::make_shared<VectorClock>(std::move(clock)));
  }
  for (auto& [access, clock] : delivery.accesses) {
    access.begin.past = clocks[clock];
    accept(delivery.window, access, delivery.is_until_wait);
  }
}

void end_awaited_accesses(const Window& window) {
  const Moment end = tick();
  for (TimedAccess& access : std::exchange(memory().awaited[window.comm->context()], {})) {
    access.end = end;
    accept(window.comm->context(), access, false);
  }
}

}  // namespace minimpi
