// What lies in the shared segment. All of it starts as zero bytes, and a page takes memory only
// once it is touched.
//
//   Header | a ProcessRecord for each first rank | a Mailbox for each | a Belt for each | cells |
//   the rest, which allocator.hpp hands out
//
// A process's record, mailbox, belt and share of the cells are its home. The home of a spawned
// process is allocated, and passes to a later one when it has ended. Those homes, and blocks (see
// shared_block.hpp), are mapped one by one, by the processes that need them.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/linux.hpp"
#include "segment/allocator.hpp"
#include "segment/record.hpp"

namespace minimpi {

/// Raise this with every change to this file, record.hpp or base/job_settings.hpp.
constexpr std::uint32_t layout_version = 30;

constexpr std::size_t cache_line = 64;
/// Cores fetch lines in pairs, so words with different writers stay this far apart.
constexpr std::size_t line_pair = 2 * cache_line;

/// Processes that a job can have at one time.
constexpr int max_processes = 4096;
/// After so many, the indices of ended processes are used again.
constexpr int process_indices = 32768;

/// A set of homes, by their numbers.
class HomeSet {
 public:
  void insert(int home) { words_[home / 64] |= bit_of(home); }
  void erase(int home) { words_[home / 64] &= ~bit_of(home); }
  [[nodiscard]] bool contains(int home) const { return (words_[home / 64] & bit_of(home)) != 0; }

  [[nodiscard]] int size() const {
    int size = 0;
    for (const std::uint64_t word : words_) {
      size += std::popcount(word);
    }
    return size;
  }

  /// Removes each member, and calls `visit` with it.
  template <class Visitor>
  void take_each(Visitor visit) {
    for (int first = 0; first < max_processes; first += 64) {
      auto& word = words_[first / 64];
      for (std::uint64_t bits = word != 0 ? word.exchange(0) : 0; bits != 0; bits &= bits - 1) {
        visit(first + std::countr_zero(bits));
      }
    }
  }

 private:
  static std::uint64_t bit_of(int home) { return std::uint64_t{1} << home % 64; }

  std::array<std::atomic<std::uint64_t>, max_processes / 64> words_;
};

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

using CellIndex = std::uint32_t;

struct SpareCells {
  std::size_t count;
  std::array<CellIndex, 2 * cell_batch> cells;
};

/// What a process that has stopped using MPI leaves for the next one in its home.
struct Handover {
  std::uint64_t inbox_position;
  /// Packets before this position were meant for an earlier process. The launcher sets it.
  std::uint64_t stale_until;
  std::array<SpareCells, cell_classes.size()> spares;
};

/// A process's blocks of the shared heap; see heap/blocks.hpp. They are listed here so that another
/// can free them once it has ended.
struct HeapList {
  struct Block {
    void* start;
    SharedPlace place;
    Count bytes;
    bool is_spare;
  };

  /// If its process ends meanwhile, a block may be listed twice.
  std::atomic<bool> is_changing;
  std::atomic<std::size_t> count;
  std::array<Block, 4096> blocks;
};

struct Mailbox {
  /// Whether the owner sleeps; see bell.hpp.
  alignas(line_pair) Futex bell;

  /// See message/stay.hpp.
  alignas(line_pair) std::atomic<std::uint64_t> stay;

  /// Slots that senders have claimed, ever, and a recent copy of `consumed` for them to read.
  alignas(line_pair) std::atomic<std::uint64_t> claimed;
  std::atomic<std::uint64_t> consumed_hint;

  /// Slots that the owner is done with, ever.
  alignas(line_pair) std::atomic<std::uint64_t> consumed;

  /// The processes that found the inbox full and want to be woken.
  alignas(line_pair) std::atomic<bool> is_wanted;
  HomeSet wanted_by;

  /// How many receivers hold the owner's messages back, and whose messages the owner holds back;
  /// see message/holds.hpp.
  alignas(line_pair) std::atomic<int> holds_on_owner;
  HomeSet held;
  /// Counts the times that the owner has looked for work in vain without going to sleep for good.
  alignas(line_pair) std::atomic<std::uint32_t> vain_polls;
  /// Counts only the tests and probes among those, and the work that was done before the last one.
  std::atomic<std::uint32_t> vain_tests;
  std::atomic<std::uint32_t> work_done;
  /// The launcher sets this to ask for a note of what the owner polls for.
  std::atomic<bool> is_poll_note_wanted;
  Handover handover;

  alignas(line_pair) std::array<Slot, inbox_slots> slots;
  HeapList heap;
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

struct alignas(line_pair) CellPool {
  /// Cells are numbered through all homes. Those from this index on were never used.
  std::atomic<std::uint32_t> fresh;
  /// A stack of batches: the top one's index plus 1, under a count of changes against ABA.
  std::atomic<std::uint64_t> returned;
};

struct alignas(line_pair) CoreNote {
  /// When one of our processes yielded this core, or 0 if one has got it since.
  std::atomic<std::int64_t> yielded_at;
  /// Which of them was the last to stop spinning here.
  std::atomic<ProcessIndex> last_waiter;
};

/// Where one home lies in this process's address space.
struct Home {
  ProcessRecord* record;
  Mailbox* mailbox;
  Belt* belt;
  std::array<std::byte*, cell_classes.size()> cells;
};

/// Where a process lives, and what reports call it.
struct ProcessAddress {
  std::uint16_t home;
  std::uint16_t rank;
  /// 0 for the first ranks; each spawn makes another.
  int world;
};

struct Header {
  [[nodiscard]] ProcessAddress address_of(ProcessIndex process) const {
    const auto number = static_cast<std::uint16_t>(process);
    return number < settings.first_ranks ? ProcessAddress{number, number, 0} : addresses[number];
  }

  /// First in every release, so that a launcher and a library that disagree can say so.
  std::uint32_t version;
  JobSettings settings;
  /// The first ranks' homes, and those that the launcher has added.
  std::atomic<int> homes;

  /// Processes that were started and have not ended. The launcher keeps it.
  alignas(line_pair) std::atomic<int> live_processes;
  /// Processes that have ever joined the job.
  std::atomic<int> joined_processes;
  /// Until this time on the Clock, yielding is known to be slow; see waiter.cpp.
  std::atomic<std::int64_t> contended_until;
  std::atomic<std::int64_t> contended_for;

  /// How often a first rank has started a later program, and how many of those programs have all
  /// their ranks; see process/succession.hpp.
  std::atomic<std::uint32_t> successors;
  Futex successions;

  /// Rung after a process has posted an errand.
  alignas(line_pair) Futex launcher_bell;
  std::atomic<std::uint64_t> contexts_used;
  /// The bytes of all boards; see collective/board.cpp.
  std::atomic<Count> board_line_bytes;
  std::atomic<Count> board_stage_bytes;
  /// The offset in the file of the ports and published names, once there are any.
  std::atomic<SharedPlace> registry_place;
  ToolWords tools;
  std::atomic<bool> has_warned_of_heap;

  std::array<CellPool, cell_classes.size()> pools;
  std::array<CoreNote, 512> cores;

  FreeSpace free_space;
  /// The launcher writes these, for spawned processes and their homes.
  std::array<ProcessAddress, process_indices> addresses;
  std::array<SharedPlace, max_processes> home_places;
};

}  // namespace minimpi
