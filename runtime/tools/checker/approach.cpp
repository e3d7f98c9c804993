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

std::size_t hash_by_address(const Chain& chain) {
  std::size_t hash = 0;
  // Within a script's frames lie only those of its bindings.
  if (chain.script.empty()) {
    for (const std::uintptr_t address : chain.return_addresses) {
      boost::hash_combine(hash, offset_in_file(address));
    }
  }
  for (const ScriptFrame& frame : chain.script) {
    boost::hash_combine(hash, std::pair(frame.source, frame.line));
  }
  return hash;
}

}  // namespace

Approach Approach::of(const Call& call) {
  if (call.traits().buffer_count == 0) {
    return {};
  }
  static auto& known = *new std::unordered_map<Site, std::size_t>;
  const auto [entry, is_new] = known.try_emplace(call.site());
  if (is_new) {
    entry->second = hash_by_address(callers_at(call.site()));
  }
  Approach approach{.callers = entry->second};
  for (const BufferUse& use : call.traits().buffers()) {
    if (call.value(use.address) != 0 && !call.argument(use.address).is_in_place()) {
      boost::hash_combine(approach.buffers, mark_of_buffer(call.value(use.address)));
    }
  }
  return approach;
}

const CallingLines& lines_of(ProcessSite where) {
  static auto& known = *new std::map<ProcessSite, CallingLines>;
  const auto [entry, is_new] = known.try_emplace(where);
  CallingLines& lines = entry->second;
  if (is_new) {
    run_errand(Errand::Kind::hash_callers, 0, encode(where));
    const auto frames = decode<std::vector<std::size_t>>(job.record->errand.words.view());
    std::size_t hash = 0;
    for (std::size_t depth = 0; frames && depth < frames->size(); ++depth) {
      boost::hash_combine(hash, (*frames)[depth]);
      std::fill(&lines[std::min(depth, lines.size() - 1)], lines.end(), hash);
    }
  }
  return lines;
}

}  // namespace minimpi
