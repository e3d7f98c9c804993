// Carries the ranks' output to the launcher's own, in whole lines.
//
// Each rank writes to pipes of its own, the sources; our standard output and error are the sinks.
// An unfinished line is shown once its source has been quiet for a moment, as it may be a prompt.
// That source then owns the sink, and others are held until it ends the line or takes too long.
// A held source that has piled up too much is stalled: we stop reading it, so its rank waits.
// Nothing here blocks, so a pager that has stopped reading cannot keep a job from being ended.
//
// In a seeded job the order must not depend on time. So only whole lines pass, and only from ranks
// that take turns; what ranks write after MPI_Finalize comes at the end, in rank order.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "job/plan.hpp"
#include "job/processes.hpp"
#include "system/descriptor.hpp"

namespace minimpi {

class Streams {
 public:
  /// The ends that a process writes to. Where our own two are one file, `error` is not open.
  struct Ends {
    Descriptor output;
    Descriptor error;
  };

  explicit Streams(const JobPlan& plan);

  Ends open(const Process& process);

  /// Carries output until `wake` can be read, something has moved, or the time has come.
  void carry(const Descriptor& wake, Clock::time_point until);

  /// Takes all that a process has written, so that it comes before a report.
  void catch_up(ProcessIndex process);
  /// Takes all that is left, and closes every source.
  void close_all();

  /// Adds the launcher's own lines to standard error.
  void report(const std::string& lines);

  /// Lets a sink that is a pipe hold more, so that we need not wait for a slow reader.
  void widen_sinks();

  /// Of all that the processes have written.
  [[nodiscard]] std::uint64_t bytes_taken() const { return bytes_taken_; }
  [[nodiscard]] bool is_flushed() const;
  /// The errno of the first write that failed, or 0.
  [[nodiscard]] int write_error() const { return write_error_; }

 private:
  struct Source;

  struct Sink {
    int descriptor = -1;
    bool is_file = false;
    bool is_terminal = false;
    bool is_broken = false;
    bool is_mid_line = false;
    /// The source whose line is unfinished. The others wait for it until `held_until`.
    const Source* owner = nullptr;
    Clock::time_point held_until;
    int stalled_sources = 0;
    std::string queue;
    /// How much of the queue has been written.
    std::size_t written = 0;
  };

  struct Source {
    const Process* process;
    Descriptor pipe;
    Sink* sink;
    std::string tag;
    std::string copy_path;
    std::string pending{};
    /// How much of that is whole lines.
    std::size_t line_bytes = 0;
    bool is_stalled = false;
    Clock::time_point last_read{};
    /// In a seeded job: its process has begun to take turns with the others.
    bool has_had_turn = false;
  };

  Descriptor open_source(const Process& process, Sink& sink);
  void take(Source& source);
  void add_pending(Source& source, std::string_view piece);
  void keep_copy(const Source& source, std::string_view bytes);
  void pass_pending();
  [[nodiscard]] std::size_t ready_bytes(const Source& source, Clock::time_point now) const;
  void pass(Source& source, Clock::time_point now);
  void flush(Sink& sink);
  [[nodiscard]] bool is_full() const;

  const JobPlan& plan_;
  Descriptor ready_sources_;
  std::array<Sink, 2> sinks_;
  Sink* error_sink_ = &sinks_[1];
  std::deque<Source> sources_;
  /// Those with pending bytes, longest waiting first.
  std::vector<Source*> waiting_;
  std::vector<char> read_room_;
  bool keeps_seeded_order_;
  /// Set during catch_up(), when that process's lines pass even out of turn.
  std::optional<ProcessIndex> catching_up_;
  std::uint64_t bytes_taken_ = 0;
  int write_error_ = 0;
};

}  // namespace minimpi
