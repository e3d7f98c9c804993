#include "report/vigil.hpp"

#include <ctime>

#include "segment/bell.hpp"
#include "system/proc.hpp"

namespace minimpi {
namespace {

using namespace std::chrono_literals;

/// A loop may sleep this long between its polls.
constexpr Clock::duration longest_poll_gap = 5s;
/// With more processor time than this for each poll, a loop does real work between them.
constexpr Clock::duration most_time_a_poll = 200us;
/// Other threads may tick now and then.
constexpr Clock::duration idle_time_a_measurement = 20ms;
constexpr Clock::duration measurement_interval = 1s;

Clock::duration processor_time_of(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) {
    clock_gettime(clock, &time);
  }
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

void Vigil::look(const Processes& all) {
  const auto now = Clock::now();
  std::uint64_t work = 0;
  for (const Process& process : all) {
    work += process.is_live() ? process.mailbox->claimed + process.mailbox->work_done : 1;
  }
  const bool has_moved = work != std::exchange(work_, work);
  const bool measures = !has_moved && now - measured_at_ >= measurement_interval;
  bool is_quiet = !has_moved;
  for (const Process& process : all) {
    if (!process.is_live()) {
      continue;
    }
    Sighting& sighting = sightings_[process.index];
    if (const std::uint32_t tests = process.mailbox->vain_tests;
        tests != std::exchange(sighting.tests, tests)) {
      sighting.polled_at = now;
      process.mailbox->is_poll_note_wanted = process.mailbox->is_poll_note_wanted || !has_moved;
    }
    is_quiet &=
        state_of(process.mailbox->bell) == BellState::asleep || has_polled_lately(process.index);
    if (measures && is_quiet) {
      is_quiet = !computes(process);
    }
  }
  measured_at_ = measures ? now : measured_at_;
  if (!is_quiet) {
    restart();
  }
}

bool Vigil::has_polled_lately(ProcessIndex process) const {
  const auto found = sightings_.find(process);
  return found != sightings_.end() && found->second.tests != 0 &&
         Clock::now() - found->second.polled_at < longest_poll_gap;
}

/// A process that a signal or a debugger has stopped counts as one that does.
bool Vigil::computes(const Process& process) {
  Sighting& sighting = sightings_[process.index];
  const Clock::duration time = processor_time_of(process.program());
  const std::uint32_t tests =
      sighting.tests - std::exchange(sighting.measured_tests, sighting.tests);
  return time - std::exchange(sighting.processor_time, time) >
             tests * most_time_a_poll + idle_time_a_measurement ||
         status_of(process.program()).is_stopped();
}

}  // namespace minimpi
