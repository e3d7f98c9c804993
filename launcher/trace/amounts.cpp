#include "trace/amounts.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/text.hpp"

namespace minimpi {
namespace {

/// Three digits, in the largest unit that leaves one before the point.
std::string scaled(std::int64_t amount, double step, std::initializer_list<const char*> units) {
  auto value = static_cast<double>(amount);
  const auto* unit = units.begin();
  for (; value >= step && unit + 1 != units.end(); ++unit) {
    value /= step;
  }
  const int decimals = unit == units.begin() || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  std::array<char, 40> digits{};
  std::snprintf(digits.data(), digits.size(), "%.*f %s", decimals, value, *unit);
  return digits.data();
}

}  // namespace

std::string byte_size(std::int64_t bytes) {
  return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB"});
}

std::string duration(std::int64_t nanoseconds) {
  return scaled(nanoseconds, 1000, {"ns", "us", "ms", "s"});
}

std::string percent(std::int64_t part, std::int64_t whole) {
  return text(whole > 0 ? (100 * part + whole / 2) / whole : 0, "%");
}

std::string aligned(const std::vector<TableRow>& rows, std::size_t left_columns) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const TableRow& row : rows) {
    std::ranges::transform(row, widths, widths.begin(), [](const std::string& cell, auto width) {
      return std::max(cell.size(), width);
    });
  }
  std::string lines;
  for (const TableRow& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - row[column].size(), ' ');
      lines += column < left_columns ? text("  ", row[column], padding)
                                     : text("  ", padding, row[column]);
    }
    lines += '\n';
  }
  return lines;
}

}  // namespace minimpi
