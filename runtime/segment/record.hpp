// What the launcher and a process tell each other.
//
// The launcher may read a record whose writer was killed mid-write. So nothing here is a pointer,
// each text has a fixed size, and a word written last says whether the rest is whole.
#pragma once

#include <sys/types.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/call.hpp"
#include "base/job_settings.hpp"
#include "base/linux.hpp"
#include "base/process_index.hpp"
#include "base/text.hpp"

namespace minimpi {

template <std::size_t Capacity>
struct FixedText {
  std::uint32_t length;
  std::array<char, Capacity> letters;

  /// Cuts off what does not fit.
  void assign(std::string_view from) {
    length = static_cast<std::uint32_t>(from.copy(letters.data(), Capacity));
  }
  [[nodiscard]] std::string_view view() const {
    return {letters.data(), std::min<std::size_t>(length, Capacity)};
  }
};

/// No process has this id, and unlike 0 or -1 it does not stand for a group of them.
constexpr pid_t no_process = INT32_MAX;

enum class Phase : std::uint8_t { before_init, running, finalized };

/// Written by a process that has slept for a while, or that polls in vain and was asked.
struct WaitNote {
  /// No bell has these bits set, so they mark the note of a process that polls.
  static constexpr std::uint32_t polling_mark = 3;

  /// A sleeper's note holds only while its bell has this value. Written last.
  std::atomic<std::uint32_t> bell;
  /// Under MPI_THREAD_MULTIPLE the process is stuck only if this counts all its threads.
  int blocked_threads;
  /// An encoded Waiting; see finding/waiting.hpp.
  FixedText<8000> encoded;
};

/// What a process tells a debugger of its queues, as of its latest MPI call.
struct QueueNote {
  std::atomic<bool> is_in_call;
  /// Encoded Queues; see finding/waiting.hpp.
  FixedText<16000> encoded;
};

/// Something that a process asks of the launcher. It waits for the answer, so that its memory map
/// is still there to read.
struct Errand {
  enum class Kind : std::uint32_t {
    /// Also the launcher's way to say that it has answered.
    none,
    /// The text is an encoded Finding that ends the job, with the exit code `number`. Never
    /// answered.
    fail,
    /// The text is an encoded Finding of the checker. The job goes on.
    finding,
    /// The process got the signal `number`. The text is its stack: addresses, innermost first.
    crash,
    /// The text is an encoded SpawnOrder. The answer is the first new process, or -1 and why.
    spawn,
    /// A process that is not the launcher's child, but its parent, is about to exit.
    leave,
    /// Pass on all that the process has written.
    settle,
    /// The text is an encoded Site. Remember its files, for use after the process has ended.
    note_code,
    /// The text is an encoded Site. The answer is its place, in words.
    describe_site,
    /// The text is an encoded ProcessSite. The answer is a hash for each of its callers, by line.
    hash_callers,
    /// A send that was buffered in the trial `number` has been received; see run/stalls.hpp.
    buffering_helped,
    /// The text is an encoded Finding about the given step `number`; see protocol/journal.hpp.
    tell,
    /// The process has loaded the library, and waits for the debugger to attach.
    await_debugger,
  };

  /// Written last, by each side in turn.
  Futex kind;
  int number;
  FixedText<32768> words;

  void post(Kind what, int with_number, std::string_view with_words) {
    number = with_number;
    words.assign(with_words);
    kind = static_cast<std::uint32_t>(what);
  }
  [[nodiscard]] Kind posted() const { return static_cast<Kind>(kind.load()); }
  void answer() {
    kind = static_cast<std::uint32_t>(Kind::none);
    futex_wake_all(kind);
  }
};

/// Wakes the launcher once an errand is posted and counted in launcher_bell. Harmless elsewhere.
constexpr int errand_signal = SIGURG;

/// Asks a process that runs a script where that is. Harmless elsewhere.
constexpr int script_signal = SIGURG;

/// Set for the processes that are to wait for the debugger.
constexpr const char* debugged_variable = "MINIMPI_DEBUGGED";

struct ProcessRecord {
  // The launcher writes these before it starts the process.
  /// Its MPI_COMM_WORLD is the processes from `world_start` on.
  int world_start;
  int world_size;
  /// Which of the command line's programs it runs.
  int appnum;
  /// How many processes run that program.
  int program_size;
  /// What the process that spawned it wants it to know; empty for the first ranks.
  FixedText<256> greeting;

  /// Whether the launcher's child has ended.
  std::atomic<bool> has_ended;

  /// The process that called MPI_Init, which behind a wrapper script is not the launcher's child.
  /// It is `no_process` if that is in another PID namespace than the launcher.
  std::atomic<pid_t> pid;
  /// How many programs have started MPI here. A script may run several in turn.
  std::atomic<std::uint32_t> programs;
  std::atomic<Phase> phase;
  std::atomic<bool> is_thread_multiple;

  /// Whether it answers script_signal, and its answer.
  std::atomic<bool> runs_script;
  std::atomic<ChainNumber> script_chain;
  /// Where the script was when the process crashed.
  std::atomic<ChainNumber> crashed_script_chain;
  /// The launcher sets this to the number of a trial, to have the process buffer its stuck sends.
  std::atomic<int> buffering_trial;

  WaitNote waiting;
  QueueNote queues;
  Errand errand;
};

}  // namespace minimpi
