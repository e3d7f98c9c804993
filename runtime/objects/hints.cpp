#include "objects/hints.hpp"

#include <boost/multi_index/key.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>
#include <cstdint>

namespace minimpi {

namespace multi = boost::multi_index;

/// By key, and by age. A ranked index finds its nth entry without walking there.
struct Hints::Entries {
  struct Entry {
    std::string key;
    mutable std::string value;
    std::uint64_t age;
  };

  multi::multi_index_container<
      Entry, multi::indexed_by<multi::ordered_unique<multi::key<&Entry::key>, std::less<>>,
                               multi::ranked_unique<multi::key<&Entry::age>>>>
      all;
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

Hints::Hints(const Hints& other)
    : entries_(other.entries_ ? std::make_unique<Entries>(*other.entries_) : nullptr) {}

Hints& Hints::operator=(Hints other) noexcept {
  entries_ = std::move(other.entries_);
  return *this;
}

int Hints::size() const {
  return entries_ ? static_cast<int>(entries_->all.size()) : 0;
}

const std::string& Hints::key_at(int index) const {
  return entries_->all.get<1>().nth(index)->key;
}

const std::string* Hints::find(std::string_view key) const {
  if (!entries_) {
    return nullptr;
  }
  const auto found = entries_->all.find(key);
  return found != entries_->all.end() ? &found->value : nullptr;
}

bool Hints::says(std::string_view key) const {
  const std::string* value = find(key);
  return value != nullptr && *value == "true";
}

void Hints::set(const std::string& key, const std::string& value) {
  if (!entries_) {
    entries_ = std::make_unique<Entries>();
  }
  entries_->all.insert({key, "", entries_->ever_set++}).first->value = value;
}

bool Hints::erase(std::string_view key) {
  return entries_ && entries_->all.erase(std::string(key)) > 0;
}

void Hints::update(const Hints& given) {
  for (int index = 0; index < size(); ++index) {
    if (const std::string* value = given.find(key_at(index))) {
      set(key_at(index), *value);
    }
  }
}

}  // namespace minimpi
