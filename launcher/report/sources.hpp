// Reads from a program's or a library's file what its instructions were made from.
#pragma once

#include <elfutils/libdwfl.h>

#include <memory>
#include <string>

#include "finding/place.hpp"

namespace minimpi {

using Session = std::unique_ptr<Dwfl, decltype(&dwfl_end)>;

Session begin_session();

/// For the instruction at that offset of the file. What is not known is left empty.
Located locate(const std::string& file, std::uint64_t offset);

}  // namespace minimpi
