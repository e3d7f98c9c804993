// The record of calls behind --trace and --profile. It lies in the segment's file, so the launcher
// can read it however the processes ended.
//
//   TraceHeader | chunk | chunk | ...
//
// A process takes one chunk at a time, and fills it with records that each start with a RecordHead.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/call.hpp"

namespace minimpi {

constexpr std::size_t trace_chunk_bytes = 32768;

/// Takes the place of the first chunk.
struct TraceHeader {
  std::atomic<std::uint64_t> chunks_taken;
  /// When the room ran out, on the Clock; else 0. No process records anything after that.
  std::atomic<std::int64_t> full_at;
};

struct TraceChunk {
  int process;
  /// The bytes of whole records. Written last.
  std::atomic<std::uint32_t> used;
  std::array<std::byte, trace_chunk_bytes - 8> records;
};

enum class RecordKind : std::uint8_t {
  form,
  call,
  collective,
  sent,
  matched,
  probed,
  /// A nonblocking receive, or a nonblocking collective with its context and tag, has started.
  posted,
  joined,
  concluded,
  cancelled
};

struct RecordHead {
  RecordKind kind;
  /// The length of the record, in words of 8 bytes.
  std::uint8_t words;
  /// In a call: the thread. In a message: the process at the other end.
  std::uint16_t party;
  /// In a call: its form. In a message: the call during which this happened. A process numbers
  /// its forms and its calls from 0, as it writes them.
  std::uint32_t owner;
};

/// What the calls from one chain of callers with the same handles have in common. Encoded
/// FormArguments follow.
struct FormRecord {
  RecordHead head;
  Site site;
  /// A call that is no send or receive moves this many bytes, times its `count_index`th number.
  std::int64_t item_bytes;
  std::uint16_t count_index;
  FunctionId function;
  std::uint32_t text_length;
};

struct FormArgument {
  /// Of a number, which differs from call to call; else no_position.
  Position position = no_position;
  ShownArgument shown{};

  static auto fields(auto& self) { return std::tie(self.position, self.shown); }
};

using FormArguments = std::vector<FormArgument>;

/// The numbers among its arguments follow, a word each.
struct CallRecord {
  RecordHead head;
  std::int64_t start;
  /// 0 until it returns.
  std::int64_t end;
  /// Tests or probes in a tight loop share one record.
  std::uint32_t repeats;
  bool has_waited;
};

/// Its `party` is the communicator's lowest first member, which tells the worlds apart.
struct CollectiveRecord {
  RecordHead head;
  std::uint64_t context;
  std::uint32_t number;
};

/// That the program saw a request complete, or cancelled.
struct RequestRecord {
  RecordHead head;
  std::uint64_t request;
};

/// Messages with one envelope do not overtake each other. So the Nth that one process sent to
/// another is the Nth that was matched there, and needs no number of its own. Its request is
/// 0 if it was concluded in the same call.
struct MessageRecord : RequestRecord {
  std::uint64_t context_source;
  std::int64_t bytes;
  int tag;
};

}  // namespace minimpi
