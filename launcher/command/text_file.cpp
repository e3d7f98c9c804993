#include "command/text_file.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstring>
#include <fstream>

#include "system/refusal.hpp"

namespace minimpi {

std::vector<std::string> read_lines(const std::string& path, const char* what) {
  constexpr std::size_t most_bytes = std::size_t{1} << 24;
  std::ifstream file(path);
  std::string all;
  for (char letter = 0; file.get(letter); all += letter) {
    if (letter == '\0') {
      throw Refusal(exit_bad_usage, "the ", what, " '", path,
                    "' is not text, or is in UTF-16; save it as UTF-8");
    }
    if (all.size() == most_bytes) {
      throw Refusal(exit_bad_usage, "the ", what, " '", path, "' passes the limit of ", most_bytes,
                    " bytes");
    }
  }
  if (!file.eof()) {
    throw Refusal(exit_bad_usage, "cannot read the ", what, " '", path,
                  "': ", std::strerror(errno));
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  all.erase(0, all.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  boost::replace_all(all, "\r\n", "\n");
  std::vector<std::string> lines;
  return boost::split(lines, all, [](char letter) { return letter == '\n' || letter == '\r'; });
}

}  // namespace minimpi
