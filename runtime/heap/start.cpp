#include "heap/start.hpp"

#include <pthread.h>

#include <cstdio>

#include "heap/blocks.hpp"
#include "heap/preloaded.h"
#include "segment/job.hpp"
#include "segment/policy.hpp"

// NOLINTNEXTLINE(*-reserved-identifier, *-naming, cert-dcl*): each sanitizer with a heap has it
extern "C" [[gnu::weak, gnu::visibility("default")]] std::size_t __sanitizer_get_allocated_size(
    const volatile void* block);

namespace minimpi {
namespace {

/// What keeps --shared-heap from working, or null if it works.
const char* try_to_start(bool shares_allocations) {
  static constexpr minimpi_heap_calls calls{
      allocate_block,
      free_block,
      length_of_block,
      [](const void* address, Count bytes) { return place_in_heap(address, bytes) != 0; },
      before_fork,
      after_fork_in_parent,
      after_fork_in_child};
  // These must see each block, and no other process may write into it behind their back.
  if (__sanitizer_get_allocated_size != nullptr || is_under_valgrind()) {
    return "beside a sanitizer or Valgrind";
  }
  if (!policy.shares_heap) {
    return "under --check, --seed, --explore, --simulate and Valgrind";
  }
  if (is_address_space_limited()) {
    return "under ulimit -v";
  }
  open_heap();
  if (shares_allocations && minimpi_allocate_from != nullptr && minimpi_allocate_from(&calls)) {
    return nullptr;
  }
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  return "beside another allocator, or without the LD_PRELOAD that mpiexec sets";
}

}  // namespace

void start_heap() {
  const bool is_asked = job.header->settings.shares_allocations;
  if (!is_asked && job.header->homes == 1) {
    return;
  }
  const char* obstacle = try_to_start(is_asked);
  if (is_asked && obstacle != nullptr && !job.header->has_warned_of_heap.exchange(true)) {
    std::fprintf(stderr, "minimpi: warning: --shared-heap is off %s\n", obstacle);
  }
}

}  // namespace minimpi
