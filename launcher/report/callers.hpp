// Puts places and chains of callers into words.
#pragma once

#include <string>
#include <vector>

#include "finding/place.hpp"

namespace minimpi {

/// What a row of a report did, and where. The second may be empty.
using Cells = std::pair<std::string, std::string>;

/// The line, or else "in FUNCTION", or else the offset in the file.
std::string describe(const Place& place);

/// Those worth showing. Of a library with no lines, only the way in and the way out are.
Callers essential(const Callers& callers);

/// {"in send", "mp.c:3"}, {"called from main", "a.c:9"}
std::vector<Cells> list_callers(const Callers& callers);

/// How many of the essential callers it takes to get out of the file of the first, which may be
/// just a wrapper. 1 if none of them does.
std::size_t depth_past_wrapper(const Callers& shown);

/// "mp.c:3 < a.c:9", for that many essential callers.
std::string describe_briefly(const Callers& shown, std::size_t depth);
std::string describe_briefly(const Callers& callers);

}  // namespace minimpi
