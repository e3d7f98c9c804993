#include "command/parser.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/program_options/cmdline.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "command/nearest.hpp"

namespace minimpi {
namespace {

namespace po = boost::program_options;

Words words_in(std::string_view list) {
  Words words;
  return list.empty() ? words : boost::split(words, list, boost::is_any_of(" "));
}

bool is_flag(const std::string& word) {
  return word.starts_with('-') && word.find_first_not_of('-') != std::string::npos;
}

/// Tells Boost that the words from `start` on are the program's, whatever they look like.
void mark_program(Words& words, int start) {
  if (words[start] != "--") {
    words.insert(words.begin() + start, "--");
  }
}

/// Tells Boost how many values a flag takes, and leads back from a spelling to its flag.
class FlagValues final : public po::untyped_value {
 public:
  explicit FlagValues(const Flag& flag) : flag_(flag), count_(words_in(flag.values).size()) {}

  [[nodiscard]] const Flag& flag() const { return flag_; }
  [[nodiscard]] std::string name() const override { return std::string(flag_.values); }
  [[nodiscard]] unsigned min_tokens() const override { return count_; }
  [[nodiscard]] unsigned max_tokens() const override {
    return flag_.has_optional_value ? 1 : count_;
  }

 private:
  const Flag& flag_;
  unsigned count_;
};

class Parser {
 public:
  Parser() {
    for (const Flag& flag : all_flags()) {
      for (const std::string& name : words_in(flag.names)) {
        spellings_.add_options()(name.c_str(), new FlagValues(flag));
      }
    }
  }

  ParsedProgram parse(const Words& words) {
    ParsedProgram parsed;
    auto next = words.begin();
    for (const po::option& option : run_boost(words)) {
      if (option.string_key.empty()) {
        parsed.command.push_back(option.value[0]);
      } else {
        const auto start = std::exchange(next, next + std::ssize(option.original_tokens));
        parsed.flags.push_back({&find(option.string_key)->flag(), option.value, {start, next}});
      }
    }
    parsed.typed_command.assign(next, words.end());
    return parsed;
  }

 private:
  std::vector<po::option> run_boost(const Words& words) {
    namespace style = po::command_line_style;
    try {
      return po::command_line_parser(words)
          .options(spellings_)
          .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
          .extra_style_parser([this](Words& rest) { return translate_dialect(rest); })
          .run()
          .options;
    } catch (const po::unknown_option&) {
      const std::string nearest = nearest_spelling();
      throw Refusal(exit_bad_usage, "unknown option '", typed_, "'; did you mean '",
                    nearest.size() > 2 ? "--" : "-", nearest, "'? (see mpiexec --help)");
    } catch (const po::invalid_command_line_syntax& error) {
      if (error.kind() == po::invalid_syntax::extra_parameter) {
        throw Refusal(exit_bad_usage, "'", typed_, "' takes no value");
      }
      throw Refusal(exit_bad_usage, "'", typed_, "' must be followed by ", find(name_)->name());
    }
  }

  /// Boost shows us each word first. What launchers allow and Boost does not is rewritten for it,
  /// or else returned as a finished option.
  std::vector<po::option> translate_dialect(Words& rest) {
    typed_ = rest[0];
    if (!is_flag(typed_)) {
      // Boost also shows us each value, alone, and would refuse one that then reads as a program.
      if (rest.size() > 1) {
        mark_program(rest, 0);
      }
      return {};
    }
    std::string word = typed_.substr(typed_.find_first_not_of('-'));
    // -n4 and -np4
    if (const auto digit = word.find_first_of("0123456789");
        digit != std::string::npos &&
        (word.substr(0, digit) == "n" || word.substr(0, digit) == "np")) {
      word.insert(digit, "=");
    }
    rest[0] = "--" + word;
    name_ = word.substr(0, word.find('='));

    if (name_.empty()) {
      rest[0] = "--?";  // Boost would take a flag without a name for the program.
      return {};
    }
    const bool has_value = word != name_;
    const std::string value = has_value         ? word.substr(name_.size() + 1)
                              : rest.size() > 1 ? rest[1]
                                                : "";
    const auto finished = [&](const Words& values) {
      po::option option(name_, values);
      const auto end = rest.begin() + (has_value ? 1 : 2);
      option.original_tokens.assign(rest.begin(), end);
      rest.erase(rest.begin(), end);
      return std::vector{option};
    };
    const FlagValues* known = find(name_);
    if (known != nullptr && known->flag().has_optional_value && rest.size() > 1 &&
        !is_flag(rest[1])) {
      mark_program(rest, 1);
    }
    // NAME=VALUE stands for two values.
    if (const auto equals = value.find('=');
        known != nullptr && known->min_tokens() == 2 && equals != std::string::npos) {
      return finished({value.substr(0, equals), value.substr(equals + 1)});
    }
    // --wdir=$EMPTY
    return has_value && value.empty() ? finished({""}) : std::vector<po::option>{};
  }

  [[nodiscard]] const FlagValues* find(const std::string& name) const {
    const po::option_description* found = spellings_.find_nothrow(name, false);
    return found != nullptr ? static_cast<const FlagValues*>(found->semantic().get()) : nullptr;
  }

  [[nodiscard]] std::string nearest_spelling() const {
    const auto distance = [&](const auto& spelling) {
      const std::string& known = spelling->long_name();
      const bool is_shortened = name_.size() > 2 && known.starts_with(name_);
      return is_shortened ? 1 : edit_distance(boost::to_lower_copy(name_), known);
    };
    return std::ranges::min(spellings_.options(), {}, distance)->long_name();
  }

  po::options_description spellings_;
  /// The word that Boost is at, and the name of the flag in it.
  std::string typed_;
  std::string name_;
};

}  // namespace

ParsedProgram parse_program(const Words& words) {
  return Parser().parse(words);
}

std::string describe_flags() {
  constexpr unsigned line_length = 100;
  po::options_description listed("Options, with one dash or two", line_length);
  for (const Flag& flag : all_flags()) {
    if (flag.help != nullptr) {
      listed.add_options()(words_in(flag.names)[0].c_str(), new FlagValues(flag), flag.help);
    }
  }
  std::ostringstream list;
  list << listed;
  return list.str();
}

}  // namespace minimpi
