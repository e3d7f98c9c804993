// The one memory file that a job shares. It has no name, and vanishes with its last user.
#pragma once

#include <boost/interprocess/mapped_region.hpp>
#include <cstdint>

#include "segment/layout.hpp"

namespace minimpi {

/// Maps part of an open file for reading and writing, shared with other processes.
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
  [[nodiscard]] ProcessRecord& record(ProcessIndex process) const {
    return header().records[number_of(process)];
  }
  [[nodiscard]] Mailbox& mailbox(ProcessIndex process) const {
    return header().mailboxes[number_of(process)];
  }

  /// Makes the belts and cells read-only for this process.
  void protect_data() const;

 private:
  void map(int capacity);

  int descriptor_;
  boost::interprocess::mapped_region region_;
};

/// What /proc shows for a descriptor of a segment.
constexpr std::string_view segment_link = "/memfd:minimpi (deleted)";

/// Holds "LAUNCHER_PID DESCRIPTOR PROCESS" for each process that a launcher starts.
constexpr const char* job_variable = "MINIMPI_JOB";

}  // namespace minimpi
