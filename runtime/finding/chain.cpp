#include "finding/chain.hpp"

#include <unistd.h>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

/// A chain starts at this many times its number, with its length.
constexpr std::uint64_t chain_alignment = 64;
using Length = std::uint32_t;
/// A process takes this much of the file at a time.
constexpr std::uint64_t chunk_bytes = 65536;

}  // namespace

ChainNumber write_chain(const Segment& segment, const Chain& chain) {
  static SharedPlace next = 0;
  static SharedPlace end = 0;
  std::string record = encode(chain);
  const auto length = static_cast<Length>(record.size());
  record.insert(0, reinterpret_cast<const char*>(&length), sizeof length);
  if (record.size() > chunk_bytes) {
    return ChainNumber::none;
  }
  if (next + record.size() > end) {
    try {
      next = segment.allocate(chunk_bytes);
    } catch (const Error&) {
      return ChainNumber::none;  // The report then gives one line, which is no reason to fail.
    }
    end = next + chunk_bytes;
  }
  const std::uint64_t number = next / chain_alignment;
  if (number > UINT32_MAX || pwrite(segment.descriptor(), record.data(), record.size(),
                                    static_cast<off_t>(next)) != std::ssize(record)) {
    return ChainNumber::none;
  }
  next += (record.size() + chain_alignment - 1) / chain_alignment * chain_alignment;
  return static_cast<ChainNumber>(number);
}

Chain read_chain(const Segment& segment, Site site) {
  if (chain_in(site) == ChainNumber::none) {
    return {{static_cast<std::uintptr_t>(site)}};
  }
  const auto place = static_cast<std::uint64_t>(chain_in(site)) * chain_alignment;
  const auto read = [&](void* to, std::size_t bytes, std::uint64_t from) {
    return std::cmp_equal(pread(segment.descriptor(), to, bytes, static_cast<off_t>(from)), bytes);
  };
  Length length = 0;
  if (!read(&length, sizeof length, place) || length > chunk_bytes) {
    return {};
  }
  std::string record(length, '\0');
  return read(record.data(), length, place + sizeof length)
             ? decode<Chain>(record).value_or(Chain{})
             : Chain{};
}

}  // namespace minimpi
