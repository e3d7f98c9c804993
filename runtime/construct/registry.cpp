#include "construct/registry.hpp"

#include <sched.h>

#include <span>

#include "segment/bell.hpp"
#include "segment/job.hpp"
#include "segment/segment.hpp"
#include "segment/shared_block.hpp"

namespace minimpi {

struct Registry::Shared {
  /// Room for the longest name, and a word before it.
  using Text = FixedText<MPI_MAX_PORT_NAME + 16>;

  struct Entry {
    Text key;
    Text value;
  };

  std::atomic<bool> is_locked;
  std::atomic<std::uint64_t> version;
  std::size_t count;
  std::array<Entry, max_processes> entries;

  std::span<Entry> used() { return std::span(entries).first(count); }
};

Registry::Shared& Registry::shared() {
  static std::byte* const memory =
      SharedBlock::of_whole_job(job.header->registry_place, sizeof(Shared));
  return *reinterpret_cast<Shared*>(memory);
}

Registry::Registry() {
  while (shared().is_locked.exchange(true)) {
    sched_yield();
  }
}

Registry::~Registry() {
  shared().version += is_changed_ ? 1 : 0;
  shared().is_locked = false;
  for (int home = 0; is_changed_ && home < job.header->homes; ++home) {
    ring(job.home(home).mailbox->bell);
  }
}

std::optional<std::string> Registry::find(const std::string& key) const {
  for (const Shared::Entry& entry : shared().used()) {
    if (entry.key.view() == key) {
      return std::string(entry.value.view());
    }
  }
  return std::nullopt;
}

void Registry::add(const std::string& key, const std::string& value) {
  if (shared().count == shared().entries.size()) {
    fail(MPI_ERR_OTHER, "the limit of ", shared().count, " open ports and names is reached");
  }
  Shared::Entry& entry = shared().entries[shared().count++];
  entry.key.assign(key);
  entry.value.assign(value);
  is_changed_ = true;
}

bool Registry::erase(const std::string& key, const std::string& value) {
  const std::span used = shared().used();
  const auto found = std::ranges::find_if(used, [&](const Shared::Entry& entry) {
    return entry.key.view() == key && entry.value.view() == value;
  });
  if (found == used.end()) {
    return false;
  }
  std::move(found + 1, used.end(), found);
  --shared().count;
  is_changed_ = true;
  return true;
}

std::uint64_t Registry::version() {
  return shared().version;
}

}  // namespace minimpi
