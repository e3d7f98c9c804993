// Where in a program an MPI call was made.
#pragma once

#include <compare>
#include <cstdint>
#include <tuple>

#include "base/process_index.hpp"

namespace minimpi {

/// The address in the program that an MPI call returns to. The launcher finds its file and line.
enum class Site : std::uintptr_t { unknown = 0 };

/// A site means something only together with its process.
struct ProcessSite {
  ProcessIndex process{};
  Site site = Site::unknown;

  auto operator<=>(const ProcessSite&) const = default;
  static auto fields(auto& self) { return std::tie(self.process, self.site); }
};

}  // namespace minimpi
