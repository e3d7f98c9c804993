// The shared heap: blocks of the program's own memory that lie in the segment's file. Another
// process can map them (see views.hpp), so their data needs no copy on its way there.
//
// Any thread may call these at any time, also from inside malloc.
#pragma once

#include <cstddef>

#include "segment/allocator.hpp"

namespace minimpi {

/// Then there are no new blocks, as each rank needs address space for those of all the others.
bool is_address_space_limited();

/// Until this is called, there are no blocks.
void open_heap();

/// Handlers for pthread_atfork, which give a child a private copy of the blocks.
void before_fork();
void after_fork_in_parent();
void after_fork_in_child();

/// Whole pages. Null if the memory has to come from elsewhere.
void* allocate_block(Count bytes, bool is_zeroed);
/// False if no block starts there.
bool free_block(void* start);
/// 0 if no block starts there.
Count length_of_block(const void* start);

/// Where these bytes lie in the segment's file; 0 unless one block holds them all.
SharedPlace place_in_heap(const void* address, Count bytes);

}  // namespace minimpi
