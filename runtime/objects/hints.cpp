#include "objects/hints.hpp"

#include <boost/multi_index/key.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>
#include <cstdint>
#include <map>

namespace minimpi {

namespace multi = boost::multi_index;

/// By key, and by age. A ranked index finds its nth entry without walking there.
struct Hints::Entries {
  struct Entry {
    std::string key;
    mutable std::string value;
    std::uint64_t age;
  };

  multi::multi_index_container<Entry,
                               multi::indexed_by<multi::ranked_unique<multi::key<&Entry::age>>>>
      by_age;
  /// Not a second index: those point only into the middle of an entry, which Valgrind calls a leak.
  std::map<std::string_view, const Entry*> by_key;
  std::uint64_t ever_set = 0;
};

Hints::Hints() = default;
Hints::Hints(Hints&& other) noexcept = default;
Hints::~Hints() = default;

Hints::Hints(std::initializer_list<std::pair<std::string, std::string>> entries) {
  for (const auto& [key, value] : entries) {
    set(key, value);
  }
}

Hints::Hints(const Hints& other) {
  for (int index = 0; index < other.size(); ++index) {
    set(other.key_at(index), *other.find(other.key_at(index)));
  }
}

Hints& Hints::operator=(Hints other) noexcept {
  entries_ = std::move(other.entries_);
  return *this;
}

int Hints::size() const {
  return entries_ ? static_cast<int>(entries_->by_key.size()) : 0;
}

const std::string& Hints::key_at(int index) const {
  return entries_->by_age.nth(index)->key;
}

const std::string* Hints::find(std::string_view key) const {
  if (!entries_) {
    return nullptr;
  }
  const auto found = entries_->by_key.find(key);
  return found != entries_->by_key.end() ? &found->second->value : nullptr;
}

bool Hints::says(std::string_view key) const {
  const std::string* value = find(key);
  return value != nullptr && *value == "true";
}

void Hints::set(const std::string& key, const std::string& value) {
  if (!entries_) {
    entries_ = std::make_unique<Entries>();
  }
  if (const auto found = entries_->by_key.find(key); found != entries_->by_key.end()) {
    found->second->value = value;
    return;
  }
  const auto entry = entries_->by_age.insert({key, value, entries_->ever_set++}).first;
  try {
    entries_->by_key.emplace(entry->key, &*entry);
  } catch (const std::bad_alloc&) {
    entries_->by_age.erase(entry);
    throw;
  }
}

bool Hints::erase(std::string_view key) {
  if (find(key) == nullptr) {
    return false;
  }
  const std::uint64_t age = entries_->by_key.extract(key).mapped()->age;
  entries_->by_age.erase(age);
  return true;
}

void Hints::update(const Hints& given) {
  for (int index = 0; index < size(); ++index) {
    if (const std::string* value = given.find(key_at(index))) {
      set(key_at(index), *value);
    }
  }
}

}  // namespace minimpi
