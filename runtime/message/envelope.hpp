// What a message is matched by: context, source and tag.
#pragma once

#include <cstdint>

#include "objects/comm.hpp"

namespace minimpi {

/// In a receive, the source and the tag may be wildcards.
struct Envelope {
  /// The context, above 16 bits of source.
  std::uint64_t context_source = 0;
  int tag = 0;

  static constexpr int source_bits = 16;
  static constexpr std::uint64_t any_source = (1 << source_bits) - 1;

  static Envelope of(Context context, int source, int tag) {
    return {context << source_bits | static_cast<std::uint16_t>(source), tag};
  }

  [[nodiscard]] Context context() const { return context_source >> source_bits; }
  [[nodiscard]] int source() const { return static_cast<std::int16_t>(context_source); }

  [[nodiscard]] Envelope with_any_source() const { return {context_source | any_source, tag}; }
  [[nodiscard]] Envelope with_any_tag() const { return {context_source, MPI_ANY_TAG}; }

  [[nodiscard]] bool accepts(const Envelope& message) const {
    return (context_source == message.context_source ||
            context_source == message.with_any_source().context_source) &&
           (tag == message.tag || tag == MPI_ANY_TAG);
  }

  bool operator==(const Envelope&) const = default;
};

static_assert(context_variants << context_bits == Context{1} << (64 - Envelope::source_bits));
static_assert(static_cast<std::uint16_t>(MPI_ANY_SOURCE) == Envelope::any_source);

}  // namespace minimpi
