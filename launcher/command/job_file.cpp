#include "command/job_file.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <optional>

#include "command/text_file.hpp"
#include "system/refusal.hpp"

namespace minimpi {
namespace {

constexpr std::string_view blanks = " \t\f\v";

/// Open MPI's comments start with two slashes, but so may a path among the arguments.
bool is_comment(std::string_view rest, bool is_first_word) {
  const bool stands_alone = rest.size() <= 2 || blanks.find(rest[2]) != std::string_view::npos;
  return rest.starts_with('#') || (rest.starts_with("//") && (is_first_word || stands_alone));
}

/// Takes one word off `rest`. Quotes keep blanks in it. Nothing if a quote is not closed.
std::optional<std::string> take_word(std::string_view& rest) {
  std::string word;
  while (!rest.empty() && blanks.find(rest[0]) == std::string_view::npos) {
    const bool is_quote = rest[0] == '"' || rest[0] == '\'';
    const std::size_t last = is_quote ? rest.find(rest[0], 1) : 0;
    if (last == std::string_view::npos) {
      return std::nullopt;
    }
    word += is_quote ? rest.substr(1, last - 1) : rest.substr(0, 1);
    rest.remove_prefix(last + 1);
  }
  return word;
}

}  // namespace

std::vector<JobLine> read_job_file(const std::string& path) {
  std::vector<JobLine> lines;
  bool is_continued = false;
  int number = 0;
  for (std::string& line : read_lines(path, "job file")) {
    ++number;
    if (!is_continued) {
      lines.push_back({number, {}});
    }
    boost::trim_right(line);
    is_continued = line.ends_with('\\');
    std::string_view rest(line.data(), line.size() - (is_continued ? 1 : 0));
    std::vector<std::string>& words = lines.back().words;
    while (rest.find_first_not_of(blanks) != std::string_view::npos) {
      rest.remove_prefix(rest.find_first_not_of(blanks));
      if (is_comment(rest, words.empty())) {
        break;
      }
      const auto word = take_word(rest);
      if (!word) {
        throw Refusal(exit_bad_usage, path, ":", number, ": a quote is not closed");
      }
      words.push_back(*word);
    }
  }
  std::erase_if(lines, [](const JobLine& line) { return line.words.empty(); });
  return lines;
}

}  // namespace minimpi
