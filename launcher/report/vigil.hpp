// Watches for a job that gets nowhere although some ranks are awake, because they only poll. That
// cannot be proved to be a deadlock: a loop may yet give up, or a timer run out.
#pragma once

#include <map>

#include "job/processes.hpp"

namespace minimpi {

class Vigil {
 public:
  /// Call several times a second. Also asks those that poll in vain to say what for.
  void look(const Processes& all);
  void restart() { quiet_since_ = Clock::now(); }

  /// For so long nothing has moved, and each process has slept in MPI or polled.
  [[nodiscard]] Clock::duration quiet_time() const { return Clock::now() - quiet_since_; }
  [[nodiscard]] bool has_polled_lately(ProcessIndex process) const;

 private:
  struct Sighting {
    std::uint32_t tests = 0;
    Clock::time_point polled_at{};
    /// As of the last measurement.
    std::uint32_t measured_tests = 0;
    Clock::duration processor_time{};
  };

  bool computes(const Process& process);

  std::map<ProcessIndex, Sighting> sightings_;
  /// Grows with every message, request and collective of the job.
  std::uint64_t work_ = 0;
  Clock::time_point quiet_since_ = Clock::now();
  Clock::time_point measured_at_{};
};

}  // namespace minimpi
