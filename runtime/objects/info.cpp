#include "objects/info.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace minimpi {
namespace {

const std::string& checked_key(const std::string& key) {
  if (key.empty() || key.size() >= MPI_MAX_INFO_KEY) {
    fail(MPI_ERR_INFO_KEY, "the key has ", key.size(), " characters; it must have 1 to ",
         MPI_MAX_INFO_KEY - 1);
  }
  return key;
}

const std::string* value_of(MPI_Info info, const std::string& key) {
  return lookup<Info>(info).hints.find(checked_key(key));
}

}  // namespace

const std::string* Hints::find(std::string_view key) const {
  const auto found = std::ranges::find(entries_, key, &Entry::first);
  return found != entries_.end() ? &found->second : nullptr;
}

bool Hints::says(std::string_view key) const {
  const std::string* value = find(key);
  return value != nullptr && *value == "true";
}

void Hints::set(const std::string& key, const std::string& value) {
  const auto found = std::ranges::find(entries_, key, &Entry::first);
  if (found != entries_.end()) {
    found->second = value;
  } else {
    entries_.emplace_back(key, value);
  }
}

bool Hints::erase(std::string_view key) {
  return std::erase_if(entries_, [&](const Entry& entry) { return entry.first == key; }) > 0;
}

void Hints::update(const Hints& given) {
  for (auto& [key, value] : entries_) {
    if (const std::string* found = given.find(key)) {
      value = *found;
    }
  }
}

const Hints& hints_of(const Info* info) {
  static const Hints none;
  return info != nullptr ? info->hints : none;
}

Count asked_alignment(const Info* info) {
  std::uint32_t alignment = 1;
  if (const std::string* asked = hints_of(info).find("mpi_minimum_memory_alignment")) {
    const auto read = std::from_chars(asked->data(), asked->data() + asked->size(), alignment);
    if (read.ec != std::errc() || !std::has_single_bit(alignment)) {
      fail(MPI_ERR_INFO_VALUE, "mpi_minimum_memory_alignment is \"", *asked,
           "\"; it must be a power of two");
    }
  }
  return alignment;
}

Ref<Info> info_create() {
  return make<Info>();
}

Ref<Info> info_dup(MPI_Info info) {
  return make<Info>(lookup<Info>(info).hints);
}

void info_set(MPI_Info info, const std::string& key, const std::string& value) {
  if (value.size() > MPI_MAX_INFO_VAL) {
    fail(MPI_ERR_INFO_VALUE, "the value has ", value.size(), " characters; the limit is ",
         MPI_MAX_INFO_VAL);
  }
  lookup<Info>(info).hints.set(checked_key(key), value);
}

void info_delete(MPI_Info info, const std::string& key) {
  if (!lookup<Info>(info).hints.erase(checked_key(key))) {
    fail(MPI_ERR_INFO_NOKEY, "the info object has no key \"", key, "\"");
  }
}

bool info_get(MPI_Info info, const std::string& key, int length, char* value) {
  not_negative(length, "valuelen", MPI_ERR_ARG);
  const std::string* found = value_of(info, key);
  if (found != nullptr) {
    value[found->copy(not_null(value, "value"), length)] = '\0';
  }
  return found != nullptr;
}

bool info_get_string(MPI_Info info, const std::string& key, int& room, char* value) {
  const std::string* found = value_of(info, key);
  if (found != nullptr) {
    copy_out(*found, value, room);
  }
  return found != nullptr;
}

std::tuple<std::optional<int>, bool> info_get_valuelen(MPI_Info info, const std::string& key) {
  const std::string* found = value_of(info, key);
  if (found == nullptr) {
    return {std::nullopt, false};
  }
  return {static_cast<int>(found->size()), true};
}

int info_get_nkeys(MPI_Info info) {
  return static_cast<int>(lookup<Info>(info).hints.entries().size());
}

std::string info_get_nthkey(MPI_Info info, int n) {
  const auto& entries = lookup<Info>(info).hints.entries();
  if (n < 0 || n >= std::ssize(entries)) {
    fail(MPI_ERR_ARG, "n is ", n, ", but the info object has ",
         counted(std::ssize(entries), "key"));
  }
  return entries[n].first;
}

void copy_out(const std::string& value, char* out, int& room) {
  if (not_negative(room, "the length of the string's buffer", MPI_ERR_ARG) > 0) {
    out[value.copy(not_null(out, "the string's buffer"), room - 1)] = '\0';
  }
  room = static_cast<int>(value.size()) + 1;
}

}  // namespace minimpi
