// What lies in the shared segment. All of it starts as zero bytes, and a page takes memory only
// once it is touched.
//
//   Header | a ProcessRecord for each process | a Mailbox for each | a Belt for each | cells |
//   blocks ...
//
// Blocks (see shared_block.hpp) are mapped one by one, by the processes that share them.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <boost/interprocess/offset_ptr.hpp>
#include <cstddef>
#include <cstdint>

#include "base/linux.hpp"
#include "segment/record.hpp"

namespace minimpi {

/// Raise this with every change to this file or to record.hpp.
constexpr std::uint32_t layout_version = 6;

constexpr std::size_t cache_line = 64;
/// Cores fetch lines in pairs, so words with different writers stay this far apart.
constexpr std::size_t line_pair = 2 * cache_line;

/// Processes that one launcher can ever start, spawned ones included.
constexpr int max_processes = 4096;
/// How many more than its first ranks a job has room for.
constexpr int spawn_room = 512;

/// One packet in an inbox. A small message shares this line with the stamp that announces it.
struct alignas(cache_line) Slot {
  /// Brings the line to this core, ready for writing; on a Zen 4, no prefetch does. Anyone may do
  /// so at any time: it stores zero in the stamp's top byte, which no position reaches. C++ does
  /// not define atomics that overlap, but x86-64 and AArch64 keep each byte coherent.
  void take_line() {
    static_assert(std::endian::native == std::endian::little);
    std::atomic_ref(reinterpret_cast<std::uint8_t*>(&stamp)[sizeof stamp - 1])
        .store(0, std::memory_order_relaxed);
  }

  std::atomic<std::uint64_t> stamp;
  std::array<std::byte, cache_line - sizeof(std::uint64_t)> packet;
};

constexpr std::uint64_t inbox_slots = 1024;

struct Mailbox {
  /// Whether the owner sleeps; see bell.hpp.
  alignas(line_pair) Futex bell;

  /// Whether the owner stays in MPI until all that it has offered so far has left.
  alignas(line_pair) std::atomic<bool> awaits_its_offers;

  /// Slots that senders have claimed, ever, and a recent copy of `consumed` for them to read.
  alignas(line_pair) std::atomic<std::uint64_t> claimed;
  std::atomic<std::uint64_t> consumed_hint;

  /// Slots that the owner is done with, ever.
  alignas(line_pair) std::atomic<std::uint64_t> consumed;

  /// A bit for each process that found the inbox full and wants to be woken.
  alignas(line_pair) std::atomic<bool> is_wanted;
  std::array<std::atomic<std::uint64_t>, max_processes / 64> wanted_by;

  alignas(line_pair) std::array<Slot, inbox_slots> slots;
};

/// Long messages pass through their receiver's belt, in pieces. Each slot of the inbox owns a
/// stretch of it, so the slots that a packet claims are also the room for its piece. One piece thus
/// lies right after the other, which the processor's prefetching makes twice as fast as cells.
struct Belt {
  static constexpr std::size_t bytes_a_slot = 512;
  static constexpr std::size_t longest_piece = 32768;

  std::byte* at(std::uint64_t position) { return &bytes[position % inbox_slots * bytes_a_slot]; }
  static constexpr std::uint64_t slots_for(std::size_t piece) {
    return (piece + bytes_a_slot - 1) / bytes_a_slot;
  }

  /// A piece whose slots wrap around goes straight on.
  std::array<std::byte, inbox_slots * bytes_a_slot + longest_piece> bytes;
};

/// Cells carry the rest that fits no slot. A packet with a cell claims `slots` places in the inbox,
/// which bounds the cells in flight to a process: so the pools cannot run dry.
struct CellClass {
  std::size_t bytes;
  std::uint64_t slots;
  /// After a large cell, an untouched page keeps prefetching from taking the next one's lines.
  std::size_t stride;
};

constexpr std::array<CellClass, 2> cell_classes{{{2048, 2, 2048}, {16384, 16, 20480}}};
/// Spare cells go back to the pool this many at a time, and a process keeps up to twice as many.
constexpr std::size_t cell_batch = 8;

constexpr std::size_t cells_per_process(const CellClass& cell_class) {
  return inbox_slots / cell_class.slots + 3 * cell_batch;
}

struct alignas(line_pair) CellPool {
  boost::interprocess::offset_ptr<std::byte> cells;
  /// Cells from this index on were never used.
  std::atomic<std::uint32_t> fresh;
  /// A stack of batches: the top one's index plus 1, under a count of changes against ABA.
  std::atomic<std::uint64_t> returned;
};

struct alignas(line_pair) CoreNote {
  /// When one of our processes yielded this core, or 0 if one has got it since.
  std::atomic<std::int64_t> yielded_at;
};

struct Header {
  /// First in every release, so that a launcher and a library that disagree can say so.
  std::uint32_t version;
  JobSettings settings;
  /// Room for this many processes.
  int capacity;
  boost::interprocess::offset_ptr<ProcessRecord> records;
  boost::interprocess::offset_ptr<Mailbox> mailboxes;
  boost::interprocess::offset_ptr<Belt> belts;

  /// Processes that were started and have not ended. The launcher keeps it.
  alignas(line_pair) std::atomic<int> live_processes;
  /// Processes that have ever joined the job.
  std::atomic<int> joined_processes;
  /// Until this time on the Clock, yielding is known to be slow; see waiter.cpp.
  std::atomic<std::int64_t> contended_until;
  std::atomic<std::int64_t> contended_for;

  /// Rung after a process has posted an errand.
  alignas(line_pair) Futex launcher_bell;
  std::atomic<std::uint64_t> contexts_used;
  /// The offset in the file at which the next block starts.
  std::atomic<std::uint64_t> blocks_end;
  std::atomic<int> live_blocks;
  /// In a seeded job, a hash of what the calls returned: equal for equal executions.
  std::atomic<std::uint64_t> execution_hash;
  /// The offset in the file of the Trace; see trace.hpp.
  std::uint64_t trace_place;
  /// The same for the ports and published names, once there are any.
  std::atomic<std::uint64_t> registry_place;
  /// And for the state of the seeded scheduler.
  std::atomic<std::uint64_t> schedule_place;

  std::array<CellPool, cell_classes.size()> pools;
  std::array<CoreNote, 512> cores;
};

}  // namespace minimpi
