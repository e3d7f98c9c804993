// What the parts of the checker share: how they name calls and types.
#pragma once

#include <string>

#include "base/call.hpp"
#include "datatype/buffer.hpp"
#include "finding/reporting.hpp"
#include "tools/shared/words.hpp"

namespace minimpi {

/// A call of any process, in a form that can be sent.
struct CallMark {
  FunctionId function;
  ProcessIndex process;
  Site site;

  static CallMark of(const Origin& origin);
  static CallMark current() { return of(Call::current().origin()); }
  auto operator<=>(const CallMark&) const = default;
  static auto fields(auto& self) { return std::tie(self.function, self.process, self.site); }
};

/// "MPI_Send (ring.c:12)"
void append(Sentence& out, const CallMark& call);

/// The basic elements of some data, in order. It can be sent.
struct TypeSignature {
  struct Run {
    Count elements;
    FixedText<36> type;
  };

  Count elements = 0;
  std::uint64_t hash = 0;
  /// MPI_PACKED goes with every type.
  bool is_packed = false;
  /// How many runs of one basic type there are, and the first few, for reports.
  std::size_t runs = 0;
  std::array<Run, 3> first_runs{};

  /// Of at most that many elements.
  static TypeSignature of(const Buffer& data, Count most = std::numeric_limits<Count>::max());

  /// Whether data with this signature may be received into `room`, which may be longer.
  [[nodiscard]] bool fits(const Buffer& room) const;
};

/// "3 MPI_INT, 1 MPI_DOUBLE"
void append(Sentence& out, const TypeSignature& signature);

std::uint64_t checksum_of(const Buffer& data);

/// The annotation that goes ahead of each message.
struct SendFacts {
  static constexpr Topic topic = Topic::send_facts;

  CallMark call;
  bool is_ready_send;
  /// 0 for a collective's message.
  std::uint64_t checksum;
  TypeSignature signature;
};

}  // namespace minimpi
