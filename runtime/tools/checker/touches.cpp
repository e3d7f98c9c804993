#include "tools/checker/touches.hpp"

#include <execinfo.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <unordered_map>

#include "finding/callers.hpp"
#include "tools/checker/races.hpp"
#include "tools/checker/storage.hpp"

namespace minimpi {
namespace {

std::atomic<unsigned char*> filters = nullptr;

/// Changes whenever a clock may have, or what is watched.
std::atomic<std::uint64_t> generation = 1;

/// The accesses that one instruction has lately made to a window, side by side. A loop adds to it
/// without a lock, and it is judged as one.
struct Run {
  TimedAccess access;
  Site instruction{};
  std::uint64_t generation = 0;
  /// How far it may grow without another look.
  std::uintptr_t limit = 0;
};

struct Thread {
  /// A signal handler may interrupt us.
  bool is_busy = false;
  bool has_runs = false;
  std::array<Run, 61> runs;
};

/// Never destroyed, as a thread may touch memory while it ends.
Thread& this_thread() {
  [[gnu::tls_model("initial-exec")]] static thread_local Thread* thread = nullptr;
  return *(thread != nullptr ? thread : thread = new Thread);
}

void end_run(Run& run) {
  if (std::exchange(run.generation, 0) != 0) {
    note_local_access(run.access, run.access.range);
  }
}

bool passes_filter(AddressRange range, bool is_store) {
  const unsigned char* filter = filters;
  for (std::uintptr_t stretch = range.start >> minimpi_stretch_bits;
       filter != nullptr && stretch <= (range.end - 1) >> minimpi_stretch_bits; ++stretch) {
    const std::size_t place = minimpi_place_in_filter(stretch << minimpi_stretch_bits);
    if (filter[(is_store ? minimpi_filter_bytes : 0) + place] != 0) {
      return true;
    }
  }
  return false;
}

void look_closely(Run& run, AddressRange range, bool is_store, Site site) {
  const std::scoped_lock lock(clock_mutex);
  check_against_flights(range, is_store, site);
  if (const WindowMemory* exposed = exposed_at(range.start)) {
    end_run(run);
    // Callers lead out of std::copy and the like, but take microseconds to find.
    constexpr int times_followed = 100;
    static auto& times_seen = *new std::unordered_map<Site, int>;
    int& times = times_seen[site];
    times = std::min(times, times_followed) + 1;
    const CallMark place{FunctionId::none, job.process,
                         times <= times_followed ? with_callers(site) : site};
    const Instant instant = now();
    constexpr std::size_t look_ahead = 4096;
    const AddressRange ahead{range.end, std::min(exposed->range.end, range.end + look_ahead)};
    run = {{place, is_store, instant, instant.moment, 0, 0, range},
           site,
           generation,
           is_in_flight(ahead) ? range.end : ahead.end};
    this_thread().has_runs = true;
  }
}

}  // namespace

Site with_callers(Site instruction) {
  std::array<void*, 48> frames{};
  Chain chain;
  for (const void* frame : std::span(frames).first(backtrace(frames.data(), frames.size()))) {
    if (!chain.return_addresses.empty() || Site{handle_number(frame)} == instruction) {
      chain.return_addresses.push_back(handle_number(frame));
    }
  }
  const ChainNumber number =
      chain.return_addresses.empty() ? ChainNumber::none : number_chain(chain);
  return number != ChainNumber::none ? site_of(number) : instruction;
}

bool is_instrumented() {
  return filters != nullptr;
}

void watch(AddressRange range, bool includes_loads, int change) {
  unsigned char* const filter = filters;
  if (filter == nullptr || range.bytes() == 0) {
    return;
  }
  ++generation;
  constexpr std::size_t widest_access = 16;  // One that begins before the range may reach into it.
  for (std::uintptr_t stretch =
           (range.start - std::min(range.start, widest_access - 1)) >> minimpi_stretch_bits;
       stretch <= (range.end - 1) >> minimpi_stretch_bits; ++stretch) {
    for (std::size_t side = includes_loads ? 0 : 1; side < 2; ++side) {
      unsigned char& count = filter[side * minimpi_filter_bytes +
                                    minimpi_place_in_filter(stretch << minimpi_stretch_bits)];
      if (count != UCHAR_MAX && count + change >= 0) {  // A full one stays so.
        count += change;
      }
    }
  }
}

void settle_touches() {
  if (is_instrumented()) {
    ++generation;
    if (Thread& thread = this_thread(); std::exchange(thread.has_runs, false)) {
      std::ranges::for_each(thread.runs, end_run);
    }
  }
}

const unsigned char* share_filters() {
  static auto* const made =
      static_cast<unsigned char*>(std::calloc(2, minimpi_filter_bytes));  // NOLINT(*-no-malloc)
  return filters = made;
}

void touch(AddressRange range, bool is_store, Site site) {
  // A callback, such as the program's own reduction, works on buffers on MPI's behalf.
  if (Call::is_active() || !passes_filter(range, is_store)) {
    return;
  }
  Thread& thread = this_thread();
  Run& run =
      thread.runs[(static_cast<std::size_t>(site) + (is_store ? 1 : 0)) % thread.runs.size()];
  AddressRange& so_far = run.access.range;
  if (run.generation == generation && run.instruction == site && range.start >= so_far.start &&
      range.start <= so_far.end && range.end <= run.limit) {
    so_far.end = std::max(so_far.end, range.end);
  } else if (!std::exchange(thread.is_busy, true)) {
    count_calls_in_mpi(1);
    look_closely(run, range, is_store, site);
    count_calls_in_mpi(-1);
    thread.is_busy = false;
  }
}

void order_threads(minimpi_step step, minimpi_gate gate) {
  if (step == minimpi_enter_strand || step == minimpi_leave_strand) {
    step == minimpi_enter_strand ? enter_own_strand() : leave_own_strand();
    return;
  }
  if (step == minimpi_join_strands) {
    const std::scoped_lock lock(clock_mutex);
    join_strands();
  }
  if (!keeps_order || std::exchange(this_thread().is_busy, true)) {
    return;
  }
  static auto& gates = *new std::array<VectorClock, minimpi_gate_count>;
  const std::scoped_lock lock(clock_mutex);
  settle_touches();
  if (step == minimpi_enter_side_strand || step == minimpi_leave_side_strand) {
    step == minimpi_enter_side_strand ? enter_side_strand() : leave_side_strand();
  } else {
    step == minimpi_come ? release_into(gates[gate]) : acquire(gates[gate].moments);
  }
  if (gate == minimpi_locks) {
    order_through_shared_windows();
  }
  this_thread().is_busy = false;
}

}  // namespace minimpi
