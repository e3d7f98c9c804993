#include "run/explore.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <set>

#include "system/descriptor.hpp"

namespace minimpi {
namespace {

/// A pipe that stays open and silent, as under many test runners, must not hold us up.
constexpr int input_patience_ms = 200;
constexpr std::size_t most_input_bytes = std::size_t{1} << 28;

Descriptor scratch_file() {
  return Descriptor(checked(memfd_create("explore", MFD_CLOEXEC), "cannot make a scratch file"));
}

/// Copies until `from` ends or stays silent. Returns false if there were more than `most` bytes.
bool copy_stream(int from, int to, std::size_t most = SIZE_MAX) {
  std::array<char, 4096> piece{};
  pollfd readable{from, POLLIN, 0};
  pollfd writable{to, POLLOUT, 0};
  std::size_t copied = 0;
  while (copied <= most && poll(&readable, 1, input_patience_ms) > 0) {
    const ssize_t bytes = read(from, piece.data(), piece.size());
    if (bytes <= 0 || poll(&writable, 1, -1) < 0 || write(to, piece.data(), bytes) != bytes) {
      break;
    }
    copied += bytes;
  }
  return copied <= most;
}

/// Our standard input, in a form that every run can read from its start.
Descriptor keep_input() {
  if (lseek(STDIN_FILENO, 0, SEEK_CUR) == 0) {
    return Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  }
  Descriptor kept = scratch_file();
  if (isatty(STDIN_FILENO) == 0 && !copy_stream(STDIN_FILENO, kept.number(), most_input_bytes)) {
    throw Refusal(exit_bad_usage, "--explore keeps at most ", most_input_bytes,
                  " bytes of piped input; redirect it from a file");
  }
  return kept;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_/.,:=+@%").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) {
    return word;
  }
  std::string quoted = "'";
  for (const char letter : word) {
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return quoted + "'";
}

std::string replay_command(const JobPlan& plan) {
  std::string command = text(shell_word(program_invocation_name), " --seed ", *plan.seed);
  for (const std::string& word : plan.replay_words) {
    command += text(" ", shell_word(word));
  }
  return command;
}

void show_output(const Descriptor& kept, int stream) {
  lseek(kept.number(), 0, SEEK_SET);
  copy_stream(kept.number(), stream);
}

}  // namespace

int explore(JobPlan plan, const JobRunner& run) {
  const Descriptor input = keep_input();
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  const bool is_merged = is_same_file(STDOUT_FILENO, STDERR_FILENO);
  const std::uint64_t first_seed = plan.seed.value_or(1);
  std::set<std::uint64_t> executions;
  for (int passed = 0; passed < plan.seeds_to_explore; ++passed) {
    plan.seed = first_seed + passed;
    if (shows_progress) {
      std::fputs(text("mpiexec: seed ", *plan.seed, ", run ", passed + 1, " of ",
                      plan.seeds_to_explore, "; ", executions.size(), " distinct so far")
                     .c_str(),
                 stderr);
    }
    const Descriptor output = scratch_file();
    const Descriptor errors = scratch_file();
    lseek(input.number(), 0, SEEK_SET);
    const Outcome outcome =
        run(plan, {input.number(), output.number(), (is_merged ? output : errors).number()});
    std::fputs(shows_progress ? "\r\033[K" : "", stderr);
    if (outcome.exit_code != 0 || outcome.interruption != 0) {
      show_output(output, STDOUT_FILENO);
      show_output(errors, STDERR_FILENO);
      if (!outcome.has_run) {
        return outcome.exit_code;
      }
      throw Refusal(
          outcome.interruption != 0 ? exit_code_of_signal(outcome.interruption) : outcome.exit_code,
          "seed ", *plan.seed, outcome.interruption != 0 ? " was interrupted" : " failed",
          ", after ", passed, " that passed; to replay it:\n  ", replay_command(plan));
    }
    executions.insert(outcome.execution_hash);
  }
  std::fprintf(stderr, "mpiexec: %s passed, with %s\n",
               counted(plan.seeds_to_explore, "seed").c_str(),
               counted(std::ssize(executions), "distinct execution").c_str());
  return 0;
}

}  // namespace minimpi
