// Whether the memory that a program names is really there: on the heap, on the stack, or at all.
#pragma once

#include <optional>

#include "tools/checker/finding.hpp"
#include "tools/checker/heap.h"
#include "tools/shared/call_buffers.hpp"

namespace minimpi {

/// "32 bytes, but ...", if the pieces of the buffer at `base` leave their block of the heap, or
/// reach memory that is not mapped.
std::optional<Sentence> find_overrun(const void* base, std::span<const Buffer> pieces);

/// The block of the heap that holds an address. Its serial is 0 if there is none.
minimpi_block block_at(std::uintptr_t address);

bool is_mapped(AddressRange range);

/// Reports a buffer that is too short. The job ends, unless the call is a receive, whose message
/// may be short enough.
void report_overrun(const Call& call, Position position, const Sentence& overrun);
[[noreturn]] void end_with_overrun(const Sentence& summary);

/// The variable or block that holds an address.
class Storage {
 public:
  explicit Storage(std::uintptr_t address);

  /// What it has become since, such as "memory that was freed". Null if it is still there.
  [[nodiscard]] const char* loss() const;
  [[nodiscard]] bool is_on_heap() const { return serial_ != 0; }

 private:
  std::uintptr_t address_;
  /// 0 if it is not on the heap.
  std::uint64_t serial_;
};

/// Between a change of +1 and one of -1, this thread's allocations are ours, and get no record.
void count_calls_in_mpi(int change);

}  // namespace minimpi
