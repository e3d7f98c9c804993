// The value of --replay: a list of wishes, each of which differs from the usual run.
//
//   2.1:0     the first choice of process 2 has the outcome 0; `n` stands for "finds nothing"
//   0u3       the sends of process 0's third call are not buffered
//   1d7       the data of process 1's seventh call moves late
#pragma once

#include "job/outcome.hpp"

namespace minimpi {

std::string write_wishes(const std::vector<Decision>& wishes);
/// Throws a Refusal.
std::vector<Decision> read_wishes(const std::string& words);

}  // namespace minimpi
