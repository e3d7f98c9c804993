// Times, sizes and shares in a few digits, and tables of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace minimpi {

using TableRow = std::vector<std::string>;

std::string duration(std::int64_t nanoseconds);
std::string byte_size(std::int64_t bytes);
std::string percent(std::int64_t part, std::int64_t whole);

/// The first `left_columns` are aligned to the left, and the others to the right.
std::string aligned(const std::vector<TableRow>& rows, std::size_t left_columns);

}  // namespace minimpi
