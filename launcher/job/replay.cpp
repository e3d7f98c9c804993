#include "job/replay.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>

#include "segment/layout.hpp"
#include "system/numbers.hpp"
#include "system/refusal.hpp"

namespace minimpi {
namespace {

constexpr const char* no_wishes = "usual";

char letter_of(Step::Kind kind) {
  return kind == Step::Kind::unbuffered ? 'u' : kind == Step::Kind::late_data ? 'd' : '.';
}

std::optional<Step> read_wish(const std::string& words) {
  for (const auto kind : {Step::Kind::choice, Step::Kind::unbuffered, Step::Kind::late_data}) {
    const auto letter = words.find(letter_of(kind));
    const auto colon = words.find(':');
    if (letter == std::string::npos ||
        (kind == Step::Kind::choice) != (colon != std::string::npos)) {
      continue;
    }
    const std::string last = colon != std::string::npos ? words.substr(colon + 1) : "0";
    const auto process = parse_number<int>(words.substr(0, letter));
    const auto number = parse_number<int>(words.substr(letter + 1, colon - letter - 1));
    const auto outcome = last == "n" ? Step::nothing : parse_number<int>(last);
    if (process >= 0 && process < process_indices && number > 0 && outcome >= Step::nothing) {
      return Step{kind, false, process_at(process.value()), number.value(), outcome.value()};
    }
  }
  return std::nullopt;
}

}  // namespace

std::string write_wishes(const std::vector<Decision>& wishes) {
  std::vector<std::string> words;
  for (const Decision& wish : wishes) {
    const Step& step = wish.step;
    words.push_back(
        text(number_of(step.process), std::string(1, letter_of(step.kind)), step.number));
    if (step.kind == Step::Kind::choice) {
      words.back() += step.outcome == Step::nothing ? ":n" : text(":", step.outcome);
    }
  }
  return words.empty() ? no_wishes : boost::join(words, ",");
}

std::vector<Decision> read_wishes(const std::string& words) {
  std::vector<std::string> pieces;
  std::vector<Decision> wishes;
  boost::split(pieces, words, boost::is_any_of(","));
  for (const std::string& piece : words == no_wishes ? std::vector<std::string>{} : pieces) {
    const std::optional<Step> step = read_wish(piece);
    if (!step) {
      throw Refusal(exit_bad_usage, "--replay cannot read '", piece,
                    "'; copy the value that --explore printed");
    }
    wishes.push_back({*step});
  }
  return wishes;
}

}  // namespace minimpi
