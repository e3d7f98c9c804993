#include "heap/blocks.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <span>

#include "base/linux.hpp"
#include "segment/job.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

using HeapBlock = HeapList::Block;

/// A new page costs a fault, and programs free and allocate the same arrays at each step. So the
/// blocks that were freed last are kept, up to the size that glibc keeps too.
constexpr Count most_spare_bytes = 32 << 20;
constexpr std::size_t most_spare_blocks = 64;
/// Past so many blocks, one that would leave most of its page unused is not worth having.
constexpr std::size_t most_blocks_for_short = 256;

/// Nothing here calls malloc while it holds the mutex.
struct Heap {
  std::mutex mutex;
  /// Sorted by address. Null until the heap is open.
  std::atomic<HeapList*> list = nullptr;
  /// The oldest first.
  std::array<HeapBlock, most_spare_blocks + 1> spares{};
  std::size_t spare_count = 0;
  /// In a forked child, whose blocks are private copies.
  bool is_copy = false;

  [[nodiscard]] std::span<HeapBlock> blocks() const {
    return {list.load()->blocks.data(), list.load()->count};
  }
};

constinit Heap heap;

/// The last block that starts at or below the address, or null.
HeapBlock* block_before(const void* address) {
  const std::span blocks = heap.blocks();
  const auto after = std::ranges::upper_bound(blocks, address, std::less{}, &HeapBlock::start);
  return after != blocks.begin() ? &after[-1] : nullptr;
}

HeapBlock* live_block_at(const void* start) {
  HeapBlock* block = block_before(start);
  return block != nullptr && block->start == start && !block->is_spare ? block : nullptr;
}

HeapBlock& take_spare(std::size_t index) {
  HeapBlock& block = *block_before(heap.spares[index].start);
  std::shift_left(&heap.spares[index], heap.spares.data() + heap.spare_count--, 1);
  block.is_spare = false;
  return block;
}

void remove_block(HeapBlock& block) {
  const HeapBlock removed = block;
  HeapList& list = *heap.list;
  list.is_changing = true;
  std::shift_left(&block, std::to_address(heap.blocks().end()), 1);
  --list.count;
  list.is_changing = false;
  munmap(removed.start, removed.bytes);
  if (!heap.is_copy) {
    job.segment->release(removed.place, removed.bytes);
  }
}

void* add_block(SharedPlace place, Count bytes) {
  HeapList& list = *heap.list;
  void* const start = list.count == list.blocks.size()
                          ? MAP_FAILED
                          : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                                 job.segment->descriptor(), static_cast<off_t>(place));
  if (start == MAP_FAILED) {
    job.segment->release(place, bytes);
    return nullptr;
  }
  HeapBlock* const before = block_before(start);
  HeapBlock* const entry = before != nullptr ? before + 1 : list.blocks.data();
  list.is_changing = true;
  std::shift_right(entry, list.blocks.data() + ++list.count, 1);
  *entry = {start, place, bytes, false};
  list.is_changing = false;
  return start;
}

// A forked child must not share the blocks. So the parent copies them to private memory just before
// the fork, and the child moves those copies into their places.

HeapList list_for_child;
std::array<void*, std::tuple_size_v<decltype(HeapList::blocks)>> copies_for_child;

/// Skips the pages that were never touched. It reads the file, as a page may be protected.
bool copy_touched_pages(const HeapBlock& block, void* to) {
  const int file = job.segment->descriptor();
  const auto first = static_cast<off_t>(block.place);
  const off_t end = first + block.bytes;
  for (off_t data = lseek(file, first, SEEK_DATA); data >= 0 && data < end;) {
    const off_t hole = std::min(lseek(file, data, SEEK_HOLE), end);
    const ssize_t done = pread(file, displaced(to, data - first), hole - data, data);
    if (done <= 0) {
      return false;
    }
    data = lseek(file, data + done, SEEK_DATA);
  }
  return true;
}

}  // namespace

void before_fork() {
  if (!heap.is_copy && place_in_heap(__builtin_frame_address(0), 1) != 0) {
    dprintf(STDERR_FILENO, "minimpi: cannot fork from a stack that lies in the shared heap\n");
    std::abort();
  }
  heap.mutex.lock();
  if (heap.is_copy) {
    return;
  }
  const Uncancellable uncancellable;
  list_for_child.count = 0;
  for (const HeapBlock& block : heap.blocks()) {
    void* copy = mmap(nullptr, block.bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy != MAP_FAILED && !block.is_spare && !copy_touched_pages(block, copy)) {
      munmap(std::exchange(copy, MAP_FAILED), block.bytes);
    }
    copies_for_child[list_for_child.count] = copy;
    list_for_child.blocks[list_for_child.count++] = block;
  }
}

void after_fork_in_parent() {
  for (std::size_t index = 0; index < list_for_child.count && !heap.is_copy; ++index) {
    munmap(copies_for_child[index], list_for_child.blocks[index].bytes);
  }
  heap.mutex.unlock();
}

void after_fork_in_child() {
  for (std::size_t index = 0; index < list_for_child.count && !heap.is_copy; ++index) {
    const HeapBlock& block = list_for_child.blocks[index];
    if (mremap(copies_for_child[index], block.bytes, block.bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
               block.start) == MAP_FAILED) {
      dprintf(STDERR_FILENO, "minimpi: no memory for a forked child's copy of the shared heap\n");
      _exit(MPI_ERR_NO_MEM);
    }
  }
  heap.is_copy = true;
  heap.list = &list_for_child;
  heap.mutex.unlock();
}

bool is_address_space_limited() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

void open_heap() {
  job.segment->release_heap(job.process);  // Of an earlier program of this rank's script.
  heap.list = &job.mailbox->heap;
}

void* allocate_block(Count bytes, bool is_zeroed) {
  static const Count page = sysconf(_SC_PAGESIZE);
  if (heap.list == nullptr || heap.is_copy || bytes <= 0 || bytes > INT64_MAX / 2) {
    return nullptr;
  }
  const Count whole = round_up(bytes, page);
  std::unique_lock lock(heap.mutex);
  for (std::size_t index = heap.spare_count; index-- > 0;) {
    if (const Count room = heap.spares[index].bytes; whole <= room && room <= whole + whole / 4) {
      void* const start = take_spare(index).start;
      lock.unlock();
      return is_zeroed ? std::memset(start, 0, bytes) : start;
    }
  }
  if (heap.blocks().size() >= (bytes < page ? most_blocks_for_short : copies_for_child.size()) ||
      is_address_space_limited()) {
    return nullptr;
  }
  lock.unlock();
  try {
    const SharedPlace place = job.segment->allocate(whole);
    lock.lock();
    return add_block(place, whole);
  } catch (const std::exception&) {
    return nullptr;
  }
}

bool free_block(void* start) {
  if (heap.list == nullptr) {
    return false;
  }
  const std::lock_guard lock(heap.mutex);
  HeapBlock* const block = live_block_at(start);
  if (block == nullptr) {
    return false;
  }
  if (block->bytes > most_spare_bytes || heap.is_copy) {
    remove_block(*block);
    return true;
  }
  block->is_spare = true;
  heap.spares[heap.spare_count++] = *block;
  Count kept = 0;
  for (std::size_t index = heap.spare_count, newer = 0; index-- > 0; ++newer) {
    kept += heap.spares[index].bytes;
    if (kept > most_spare_bytes || newer == most_spare_blocks) {
      remove_block(take_spare(index));
    }
  }
  return true;
}

Count length_of_block(const void* start) {
  if (heap.list == nullptr) {
    return 0;
  }
  const std::lock_guard lock(heap.mutex);
  const HeapBlock* block = live_block_at(start);
  return block != nullptr ? block->bytes : 0;
}

SharedPlace place_in_heap(const void* address, Count bytes) {
  const HeapList* list = heap.list;
  if (list == nullptr || list->count == 0) {
    return 0;
  }
  const std::lock_guard lock(heap.mutex);
  const HeapBlock* block = block_before(address);
  if (block == nullptr) {
    return 0;
  }
  const Count offset = displaced(address, 0) - displaced(block->start, 0);
  return bytes <= block->bytes - offset ? block->place + offset : 0;
}

}  // namespace minimpi
