#include "tools/checker/approach.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>
#include <unordered_map>

#include "base/encoding.hpp"
#include "finding/callers.hpp"
#include "message/transport.hpp"
#include "protocol/errand.hpp"
#include "tools/checker/storage.hpp"

extern "C" void* __libc_stack_end;  // NOLINT(*-reserved-identifier,*-naming): glibc's

namespace minimpi {
namespace {

/// Each process has its program, libraries, heap and stack at random addresses, but they are laid
/// out alike within. So an address counts from the nearest of four landmarks.
std::intptr_t portable(std::uintptr_t address) {
  static const std::array landmarks{getauxval(AT_PHDR), handle_number(&transport),
                                    handle_number(transport), handle_number(__libc_stack_end)};
  const auto offset_from = [&](std::uintptr_t mark) {
    return static_cast<std::intptr_t>(address - mark);
  };
  return offset_from(std::ranges::min(
      landmarks, {}, [&](std::uintptr_t mark) { return std::abs(offset_from(mark)); }));
}

std::uintptr_t offset_in_file(std::uintptr_t code) {
  static auto& known = *new std::unordered_map<std::uintptr_t, std::uintptr_t>;
  const auto [entry, is_new] = known.try_emplace(code);
  if (Dl_info file{}; is_new && dladdr(as_handle<const void*>(code), &file) != 0) {
    entry->second = code - handle_number(file.dli_fbase);
  }
  return entry->second;
}

/// Which block of the heap a variable gets is chance, so it goes by the calls that allocated it.
std::size_t mark_of_buffer(std::uintptr_t address) {
  const minimpi_block block = block_at(address);
  if (block.serial == 0) {
    return portable(address);
  }
  std::size_t hash = address - block.start;
  for (const void* caller : std::span(block.callers).first(block.depth)) {
    boost::hash_combine(hash, offset_in_file(handle_number(caller)));
  }
  return hash;
}

/// Takes a hash for each frame, from the innermost on.
Approach through(const std::vector<std::size_t>& frames) {
  Approach approach;
  std::size_t hash = 0;
  for (std::size_t depth = 0; depth < frames.size(); ++depth) {
    boost::hash_combine(hash, frames[depth]);
    std::fill(&approach.callers[std::min(depth, approach.callers.size() - 1)],
              approach.callers.end(), hash);
  }
  return approach;
}

std::vector<std::size_t> hashes_by_address(const Chain& chain) {
  std::vector<std::size_t> frames;
  // Within a script's frames lie only those of its bindings.
  if (chain.script.empty()) {
    std::ranges::transform(chain.return_addresses, std::back_inserter(frames), offset_in_file);
  }
  for (const ScriptFrame& frame : chain.script) {
    frames.push_back(boost::hash_value(std::pair(frame.source, frame.line)));
  }
  return frames;
}

}  // namespace

Approach Approach::of(const Call& call) {
  if (call.traits().buffer_count == 0) {
    return {};
  }
  static auto& known = *new std::unordered_map<Site, Approach>;
  const auto [entry, is_new] = known.try_emplace(call.site());
  if (is_new) {
    entry->second = through(hashes_by_address(callers_at(call.site())));
  }
  Approach approach = entry->second;
  for (const BufferUse& use : call.traits().buffers()) {
    if (call.value(use.address) != 0 && !call.argument(use.address).is_in_place()) {
      boost::hash_combine(approach.buffers, mark_of_buffer(call.value(use.address)));
    }
  }
  return approach;
}

const Approach& Approach::by_lines(ProcessSite where) {
  static auto& known = *new std::map<ProcessSite, Approach>;
  const auto [entry, is_new] = known.try_emplace(where);
  if (is_new) {
    run_errand(Errand::Kind::hash_callers, 0, encode(where));
    const std::string_view answer = job.record->errand.words.view();
    entry->second =
        through(decode<std::vector<std::size_t>>(answer).value_or(std::vector<std::size_t>{}));
  }
  return entry->second;
}

bool Approach::are_swapped(const Approach& our_first, const Approach& their_first,
                           const Approach& our_second, const Approach& their_second) {
  const auto are_swapped_in = [&](auto mark) {
    return mark(our_first) != mark(our_second) && mark(our_first) == mark(their_second) &&
           mark(our_second) == mark(their_first);
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the index is for all four
  for (std::size_t depth = 0; depth < our_first.callers.size(); ++depth) {
    if (are_swapped_in([&](const Approach& approach) { return approach.callers[depth]; })) {
      return true;
    }
  }
  return are_swapped_in([](const Approach& approach) { return approach.buffers; });
}

}  // namespace minimpi
