// What a command line makes of the plan, and what a bad one is told.
#include "command/options.hpp"

#include <doctest/doctest.h>

#include <iterator>
#include <set>
#include <sstream>

#include "command/flags.hpp"

namespace minimpi {
namespace {

Words words_in(std::string_view line) {
  std::istringstream stream{std::string(line)};
  return {std::istream_iterator<std::string>(stream), {}};
}

JobPlan plan_of(std::string_view line) {
  return read_command_line(words_in(line)).value();
}

/// Empty if the line is accepted.
std::string refusal_of(const Words& words) {
  try {
    read_command_line(words);
  } catch (const Refusal& refusal) {
    CHECK(refusal.exit_code() == exit_bad_usage);
    return refusal.what();
  }
  return "";
}

TEST_CASE("the number of ranks has many spellings") {
  for (const char* flag : {"-n 3", "--n 3", "-np 3", "--np=3", "-np=3", "-n3", "-np3", "-c 3",
                           "-N 3", "-n 1 -n 3", "-n 3 --", "-H localhost:2,,localhost"}) {
    CAPTURE(flag);
    const JobPlan plan = plan_of(text(flag, " a.out"));
    CHECK(plan.ranks() == 3);
    CHECK(plan.programs.at(0).words == Words{"a.out"});
  }
}

TEST_CASE("no spelling belongs to two flags, and each says when its values are missing") {
  std::set<std::string> seen;
  for (const Flag& flag : all_flags()) {
    for (const std::string& name : words_in(flag.names)) {
      CHECK(seen.insert(name).second);
      if (!flag.values.empty()) {
        CHECK(refusal_of({"-" + name}) == text("'-", name, "' must be followed by ", flag.values));
      } else if (!flag.has_optional_value) {
        CHECK(refusal_of({"--" + name + "=1", "a.out"}) == text("'--", name, "=1' takes no value"));
      }
    }
  }
}

TEST_CASE("a value may look like anything") {
  for (const char* value :
       {"", "n", "-n", "--", "-", "--help", "--wdir=", "--env=A=b", "-1", "a=b"}) {
    CAPTURE(value);
    const JobPlan plan = read_command_line({"-genv", "A", value, "-wdir", value, "a.out"}).value();
    CHECK(plan.environment == Environment{{"A", value}});
    CHECK(plan.programs.at(0).directory == value);
    CHECK(plan.programs.at(0).words == Words{"a.out"});
  }
}

TEST_CASE("variables keep their order, in one word or two") {
  const JobPlan plan = plan_of("-x A=1 -genv B=2=3 --genv=C 4 -x D --genv=A=5 -env E= a.out");
  CHECK(plan.environment == Environment{{"A", "1"}, {"B", "2=3"}, {"C", "4"}, {"A", "5"}});
  CHECK(plan.programs.at(0).environment == Environment{{"E", ""}});
}

TEST_CASE("--check takes a value only after an equals sign") {
  CHECK(plan_of("a.out").check == CheckLevel::off);
  CHECK(plan_of("--check=Strict a.out").check == CheckLevel::strict);
  CHECK(refusal_of({"--check", "strict", "a.out"}).ends_with("did you mean --check=strict?"));
  for (const char* command : {"./strict", "-- strict 1"}) {
    const JobPlan plan = plan_of(text("--check ", command));
    CHECK(plan.check == CheckLevel::on);
    CHECK(plan.programs.at(0).words.at(0).ends_with("strict"));
  }
}

TEST_CASE("each program has its own flags and arguments") {
  const JobPlan plan = plan_of("-n 2 -wd here one -n 5 -- --help : --profile --wdir= two");
  REQUIRE(plan.programs.size() == 2);
  CHECK(plan.programs[0].words == words_in("one -n 5 -- --help"));
  CHECK(plan.programs[0].directory == "here");
  CHECK(plan.programs[1].directory.empty());
  CHECK(plan.ranks() == 3);
  CHECK(plan.prints_profile);
}

TEST_CASE("the replay is the line as typed, without its seeds") {
  const JobPlan plan = plan_of("--explore 9 -n2 --seed=4 -env A=b --check one --seed 1 : -- two");
  CHECK(plan.seed == 4);
  CHECK(plan.seeds_to_explore == 9);
  CHECK(plan.replay_words == words_in("-n2 -env A=b --check one --seed 1 : -- two"));
}

TEST_CASE("an unknown flag gets the nearest known one") {
  for (const auto& [typed, nearest] : {std::pair{"-timout", "--timeout"},
                                       {"--tag", "--tag-output"},
                                       {"--NP=2", "-np"},
                                       {"--chek=", "--check"}}) {
    CHECK(refusal_of({typed, "a.out"}) ==
          text("unknown option '", typed, "'; did you mean '", nearest, "'? (see mpiexec --help)"));
  }
}

}  // namespace
}  // namespace minimpi
