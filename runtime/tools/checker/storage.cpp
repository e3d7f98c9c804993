#include "tools/checker/storage.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <algorithm>

#include "finding/callers.hpp"

namespace minimpi {
namespace {

Sentence describe_overrun(const minimpi_block& block, AddressRange needed) {
  Chain chain;
  for (const void* caller : std::span(block.callers).first(block.depth)) {
    chain.return_addresses.push_back(handle_number(caller));
  }
  const auto offset = [&](std::uintptr_t address) { return Count(address - block.start); };
  return sentence("needs bytes ", offset(needed.start), " to ", offset(needed.end) - 1,
                  " of a block of ", offset(block.end), " bytes, allocated",
                  location_of({job.process, site_of(number_chain(chain))}));
}

AddressRange stack_of_thread() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
  }
  // With no limit on the stack, the heap may grow into the range that the system names.
  constexpr std::size_t usual_limit = 8 << 20;
  const std::uintptr_t end = handle_number(lowest) + bytes;
  return {end - std::min(bytes, usual_limit), end};
}

/// A user-level thread may have its stack in a local array, with live frames below it. The stack of
/// a real thread begins with two functions of the C library, and such a one with one at most.
bool is_on_threads_own_stack() {
  const auto file_of = [](const void* code) {
    Dl_info place{};
    dladdr(code, &place);
    return place.dli_fbase;
  };
  constexpr int most_frames = 4096;
  std::vector<void*> frames(most_frames);
  const int depth = backtrace(frames.data(), most_frames);
  const auto outermost = std::span(frames).first(depth).last(std::min(depth, 3));
  return std::ranges::count(outermost, file_of(gnu_get_libc_version()), file_of) >= 2;
}

bool is_on_dead_stack(std::uintptr_t address) {
  static thread_local const AddressRange stack = stack_of_thread();
  const std::uintptr_t frame = handle_number(Call::current().frame());
  return frame < stack.end && address >= stack.start && address < frame &&
         is_on_threads_own_stack();
}

std::uintptr_t page_of(std::uintptr_t address) {
  static const std::uintptr_t page_bytes = sysconf(_SC_PAGESIZE);
  return address - address % page_bytes;
}

}  // namespace

minimpi_block block_at(std::uintptr_t address) {
  minimpi_block block{};
  if (minimpi_find_block != nullptr) {
    minimpi_find_block(address, &block);
  }
  return block;
}

bool is_mapped(AddressRange range) {
  const std::uintptr_t start = page_of(range.start);
  VALGRIND_DISABLE_ERROR_REPORTING;  // It takes this call for one that reads the memory.
  const int code = msync(as_handle<void*>(start), range.end - start, MS_ASYNC);
  VALGRIND_ENABLE_ERROR_REPORTING;
  return code == 0;
}

std::optional<Sentence> find_overrun(const void* base, std::span<const Buffer> pieces) {
  for (const Buffer& piece : pieces) {
    if (piece.bytes() == 0) {
      continue;
    }
    const bool is_one_array = repeated_type(*piece.type, true) != nullptr;
    minimpi_block block{};
    std::uintptr_t mapped_page = 1;
    for (const AddressRange& range :
         is_one_array ? AddressRanges{hull_of(piece)} : ranges_of(piece, piece.bytes())) {
      if (range.start < block.start || range.start >= block.end) {
        block = block_at(range.start);
      }
      if (block.serial == 0 && is_one_array) {
        // A displacement may lead past the end, but not as far as to a variable of another kind.
        block = block_at(handle_number(base));
        block = range.start - block.end <= block.end - block.start ? block : minimpi_block{};
      }
      // No block begins just where another ends, and no variable runs into one.
      for (const std::uintptr_t beside : {range.start - 1, range.end - 1}) {
        block = block.serial == 0 ? block_at(beside) : block;
      }
      if (block.serial != 0 && (range.start < block.start || range.end > block.end)) {
        return describe_overrun(block, range);
      }
      // The ranges are in order, and the system need not be asked twice about a page.
      const std::uintptr_t last_page = page_of(range.end - 1);
      if (block.serial == 0 && std::exchange(mapped_page, last_page) != last_page &&
          !is_mapped(range)) {
        return sentence("needs ", range.bytes(), " bytes at offset ",
                        static_cast<Count>(range.start - handle_number(base)),
                        ", which are not all allocated memory");
      }
    }
  }
  return std::nullopt;
}

void end_with_overrun(const Sentence& summary) {
  end_job(1, {.kind = FindingKind::buffer_overrun, .summary = summary});
}

void report_overrun(const Call& call, Position position, const Sentence& overrun) {
  const Sentence summary = sentence("called ", CallMark::current(), ", whose ",
                                    call.argument(position).parameter->name(), " ", overrun);
  const auto is_received = [&](const BufferUse& use) {
    return use.address == position && use.access == BufferUse::Access::written;
  };
  if (!call.traits().receives || std::ranges::none_of(call.traits().buffers(), is_received)) {
    end_with_overrun(summary);
  }
  report(FindingKind::buffer_overrun, Severity::error, summary,
         "the count of a receive must fit the buffer, however short the message is");
}

Storage::Storage(std::uintptr_t address) : address_(address), serial_(block_at(address).serial) {}

const char* Storage::loss() const {
  if (serial_ != 0) {
    return block_at(address_).serial != serial_ ? "memory that was freed" : nullptr;
  }
  return is_on_dead_stack(address_) ? "a local variable of a function that returned" : nullptr;
}

void count_calls_in_mpi(int change) {
  if (minimpi_count_calls_in_mpi != nullptr) {
    minimpi_count_calls_in_mpi(change);
  }
}

}  // namespace minimpi
