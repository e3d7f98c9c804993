// The one memory file that a job shares. It has no name, and vanishes with its last user.
#pragma once

#include <boost/interprocess/mapped_region.hpp>
#include <cstdint>
#include <vector>

#include "segment/layout.hpp"

namespace minimpi {

/// Maps part of an open file for reading and writing, shared with other processes. Core dumps leave
/// it out, as they would touch, and so allocate, every page.
boost::interprocess::mapped_region map_shared(int descriptor, std::uint64_t offset,
                                              std::size_t bytes);

class Segment {
 public:
  /// A new segment, with the records of the first ranks filled in. Closed on exec.
  explicit Segment(const JobSettings& settings);
  /// Maps a launcher's segment, and takes over the descriptor.
  explicit Segment(int descriptor);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] Header& header() const { return *static_cast<Header*>(region_.get_address()); }

  /// Maps it, if it is a spawned process's and this is the first use.
  [[nodiscard]] Home home(int number) const;
  [[nodiscard]] ProcessRecord& record(ProcessIndex process) const {
    return *home(header().address_of(process).home).record;
  }
  [[nodiscard]] Mailbox& mailbox(ProcessIndex process) const {
    return *home(header().address_of(process).home).mailbox;
  }

  [[nodiscard]] SharedPlace allocate(Count bytes) const {
    return allocate_shared(descriptor_, header().free_space, bytes);
  }
  void release(SharedPlace place, Count bytes) const {
    release_shared(descriptor_, header().free_space, place, bytes);
  }
  /// Frees the shared heap that a program has left in that process's home.
  void release_heap(ProcessIndex process) const;
  /// For the launcher. Returns the number of the new home.
  [[nodiscard]] int add_home() const;

 private:
  int descriptor_;
  boost::interprocess::mapped_region region_;
  /// By their number, less that of the first ranks.
  mutable std::vector<boost::interprocess::mapped_region> later_homes_;
};

/// What /proc shows for a descriptor of a segment.
constexpr std::string_view segment_link = "/memfd:minimpi (deleted)";

/// Holds "LAUNCHER_PID DESCRIPTOR PROCESS" for each process that a launcher starts.
constexpr const char* job_variable = "MINIMPI_JOB";

}  // namespace minimpi
