// What the launcher asks of a whole job, and the words that the tools share. Both lie in the
// segment's header, which only carries them.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>

namespace minimpi {

/// What `mpiexec --check` asked for. Under `strict`, warnings are errors too.
enum class CheckLevel : std::uint8_t { off, on, strict };

/// Who decides what the standard leaves open. With any but the first, one rank runs at a time.
enum class Scheduling : std::uint8_t {
  none,
  /// At random, by the seed.
  seeded,
  /// As the journal's given steps say, in their order, and then the first way. For a search.
  scripted,
  /// The usual way, except where a given step wishes otherwise.
  wished,
  /// By simulated time.
  simulated,
};

/// How long a message takes in a simulation.
struct Link {
  /// In nanoseconds. Each side is busy for the overhead, which is a part of the latency.
  double latency;
  double overhead;
  double bytes_a_nanosecond;
};

/// Fixed before the first rank starts.
struct JobSettings {
  /// 0 for a program that was started without a launcher.
  pid_t launcher = 0;
  int first_ranks = 1;
  int cores = 1;
  CheckLevel check = CheckLevel::off;
  bool checks_nan = false;
  /// Whether the command line starts some ranks under Valgrind.
  bool has_valgrind = false;
  /// Whether one rank runs at a time.
  bool is_seeded = false;
  Scheduling scheduling = Scheduling::none;
  std::uint64_t seed = 0;
  /// How often in a row a test or a probe may fail although it could succeed.
  int poll_limit = 0;
  /// Whether output must come in the order in which the ranks take turns.
  bool orders_output = false;
  /// Whether each observed call gets its chain of callers.
  bool notes_callers = true;
  /// The ranks of each world are dealt in blocks over so many pretended nodes; 0 for none.
  int nodes = 0;
  Link within_node{};
  Link between_nodes{};
  /// Whether the tools leave short sends buffered, as `--ignore buffering` asks.
  bool keeps_buffering = false;
  /// Whether `--shared-heap` was given.
  bool shares_allocations = false;
  /// Whether some ranks run under `--gdb`.
  bool is_debugged = false;
  /// Room for the records of protocol/trace.hpp; 0 if no calls are recorded.
  std::uint64_t trace_bytes = 0;
};

struct ToolWords {
  /// In a seeded job, a hash of what the calls returned: equal for equal executions.
  std::atomic<std::uint64_t> execution_hash;
  /// Who reports the job's first NaN; see tools/checker/nan.cpp.
  std::atomic<std::uint64_t> nan_claim;
  /// The offset in the segment's file of the Trace; see protocol/trace.hpp.
  std::uint64_t trace_place;
  /// The same for the state of the seeded scheduler.
  std::atomic<std::uint64_t> schedule_place;
  /// And for the Journal, if the launcher keeps one.
  std::uint64_t journal_place;
  /// In a simulation, the latest time that any process has reached, in nanoseconds.
  std::atomic<std::int64_t> simulated_until;
  /// How many jobs the processes have started for the cases of a unit test.
  std::atomic<int> test_cases;
};

}  // namespace minimpi
