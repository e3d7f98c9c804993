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
  return lookup<Info>(info).hints.size();
}

std::string info_get_nthkey(MPI_Info info, int n) {
  const Hints& hints = lookup<Info>(info).hints;
  if (n < 0 || n >= hints.size()) {
    fail(MPI_ERR_ARG, "n is ", n, ", but the info object has ", counted(hints.size(), "key"));
  }
  return hints.key_at(n);
}

void copy_out(const std::string& value, char* out, int& room) {
  if (not_negative(room, "the length of the string's buffer", MPI_ERR_ARG) > 0) {
    out[value.copy(not_null(out, "the string's buffer"), room - 1)] = '\0';
  }
  room = static_cast<int>(value.size()) + 1;
}

}  // namespace minimpi
