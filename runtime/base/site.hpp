// Where in a program an MPI call was made.
#pragma once

#include <compare>
#include <cstdint>
#include <tuple>

#include "base/process_index.hpp"

namespace minimpi {

/// The address in the program that an MPI call returns to, or else the number of the call's whole
/// chain of callers; see finding/callers.hpp. The launcher finds the files and lines.
enum class Site : std::uintptr_t { unknown = 0 };

enum class ChainNumber : std::uint32_t { none = 0 };

/// No address of a program has this bit.
constexpr std::uintptr_t chain_mark = std::uintptr_t{1} << 63;

constexpr Site site_of(ChainNumber chain) {
  return Site{chain_mark | static_cast<std::uintptr_t>(chain)};
}

constexpr ChainNumber chain_in(Site site) {
  const auto bits = static_cast<std::uintptr_t>(site);
  return (bits & chain_mark) != 0 ? static_cast<ChainNumber>(bits) : ChainNumber::none;
}

/// A site means something only together with its process.
struct ProcessSite {
  ProcessIndex process{};
  Site site = Site::unknown;

  auto operator<=>(const ProcessSite&) const = default;
  static auto fields(auto& self) { return std::tie(self.process, self.site); }
};

}  // namespace minimpi
