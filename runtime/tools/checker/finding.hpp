// What the parts of the checker share: how they word a finding, and how they look at buffers.
#pragma once

#include <string>

#include "base/call.hpp"
#include "datatype/buffer.hpp"
#include "segment/errand.hpp"

namespace minimpi {

/// The parts follow "rank N ". A finding fails the job, but lets it go on.
template <class... Parts>
[[gnu::cold]] void report_finding(const Parts&... parts) {
  run_errand(Errand::Kind::finding, 0, text(parts...));
}

/// For what is wrong, but does no harm in this run. Only --check=strict fails the job for it.
template <class... Parts>
[[gnu::cold]] void report_warning(const Parts&... parts) {
  run_errand(Errand::Kind::warning, 0, text(parts...));
}

/// A call of any process, in a form that can be sent.
struct CallMark {
  FunctionId function;
  ProcessIndex process;
  Site site;

  static CallMark of(const Origin& origin);
  static CallMark current() { return of(Call::current().origin()); }
};

/// "MPI_Send (ring.c:12)"
void append(std::string& out, const CallMark& call);

/// A value as the words of an annotation or remark, and back.
template <class Value>
std::string words_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Value>
Value value_of(const std::string& words) {
  Value value;
  words.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

/// The basic elements of some data, in order. It can be sent.
struct TypeSignature {
  Count elements = 0;
  std::uint64_t hash = 0;
  /// MPI_PACKED goes with every type.
  bool is_packed = false;
  /// "3 MPI_INT, 1 MPI_DOUBLE"
  FixedText<100> words{};

  /// Of at most that many elements.
  static TypeSignature of(const Buffer& data, Count most = std::numeric_limits<Count>::max());

  /// Whether data with this signature may be received into `room`, which may be longer.
  [[nodiscard]] bool fits(const Buffer& room) const;
};

void append(std::string& out, const TypeSignature& signature);

std::uint64_t checksum_of(const Buffer& data);

/// The annotation that goes ahead of each message.
struct SendFacts {
  CallMark call;
  bool is_ready_send;
  /// 0 for a collective's message.
  std::uint64_t checksum;
  TypeSignature signature;
};

/// Overlaps are sought only among the first so many runs of a buffer.
constexpr int most_runs_compared = 1024;

struct AddressRange {
  std::uintptr_t start;
  std::uintptr_t end;

  auto operator<=>(const AddressRange&) const = default;
  [[nodiscard]] bool overlaps(const AddressRange& other) const {
    return start < other.end && other.start < end;
  }
};

/// In order of address.
std::vector<AddressRange> ranges_of(const Buffer& data);

/// Whether it is in the frame of a function of this thread that has returned.
bool is_on_dead_stack(const void* address);

}  // namespace minimpi
