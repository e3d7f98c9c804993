// The flags of mpiexec: for each its spellings, its values, its help and what it does.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command/hosts.hpp"
#include "job/plan.hpp"
#include "system/numbers.hpp"

namespace minimpi {

using Words = std::vector<std::string>;

/// What the flags before one program have said.
struct Choices {
  enum class Question : std::uint8_t { none, help, version };

  JobPlan& plan;
  Program program{};
  std::optional<int> ranks{};
  /// Without a number of ranks, the first of these two that is given counts.
  std::optional<Slots> mapped_slots{};
  std::optional<Slots> host_slots{};
  /// How many of the job's variables were set before this program's flags.
  std::size_t earlier_variables = plan.environment.size();
  /// The program's own values for those, from -x.
  Environment overrides{};
  std::optional<std::string> job_file{};
  /// Answered in place of running a job.
  Question question = Question::none;
};

struct Flag {
  /// Its name, then other spellings. Each takes one dash or two.
  std::string_view names;
  /// A word for each value that follows it.
  std::string_view values;
  /// Null for a flag that --help leaves to the manual page.
  const char* help;
  void (*apply)(Choices& choices, const Words& values);
  /// It holds for the program that follows, and not for the job.
  bool is_for_program = false;
  /// It may be given a value, but only after an equals sign.
  bool has_optional_value = false;
  /// Whether the command that replays a failed run of --explore repeats it.
  bool is_replayed = true;
};

/// In the order of --help.
std::span<const Flag> all_flags();

/// Refuses any other value, in the name of `flag`.
template <class Number>
Number whole_number(const std::string& value, const std::string& flag, Number least, Number most) {
  const auto number = parse_number<Number>(value);
  if (!number || *number < least || *number > most) {
    throw Refusal(exit_bad_usage, flag, " is '", value, "'; it must be a number from ", least,
                  " to the limit of ", most);
  }
  return *number;
}

/// From seconds; nothing for 0. Refuses any other value, in the name of `source`.
std::optional<Clock::duration> time_limit(const std::string& value, const char* source);

}  // namespace minimpi
