#include "library/strings.hpp"

#include <string_view>

#include "library/arguments.hpp"

namespace minimpi::fortran {
namespace {

/// No string of MPI's is longer, whatever room a program claims to have.
constexpr int longest_string = 1 << 20;

}  // namespace

std::string without_padding(const char* letters, std::size_t length) {
  const std::string_view all(letters, length);
  return std::string(all.substr(0, all.find_last_not_of(' ') + 1));
}

std::string trimmed(const char* letters, std::size_t length) {
  std::string string = without_padding(letters, length);
  return string.erase(0, string.find_first_not_of(' '));
}

StringResult::StringResult(char* variable, std::size_t length, int room)
    : variable_(variable),
      length_(length),
      letters_(std::clamp(room, 0, longest_string) + 1, ' ') {}

StringResult::~StringResult() {
  const auto end = std::ranges::find(letters_, '\0');
  if (end != letters_.end()) {
    const std::size_t used = std::min<std::size_t>(end - letters_.begin(), length_);
    std::fill(std::copy_n(letters_.begin(), used, variable_), variable_ + length_, ' ');
  }
}

StringRoom::StringRoom(int* variable)
    : variable_(variable),
      room_(*variable > 0 ? std::min(*variable, longest_string) + 1 : *variable) {}

StringList::StringList(const char* strings, std::size_t length, int count) {
  for (int index = 0; index < count; ++index) {
    add(trimmed(strings + index * length, length));
  }
}

StringList::operator char**() {
  pointers_.clear();
  for (std::string& string : strings_) {
    pointers_.push_back(string.data());
  }
  pointers_.push_back(nullptr);
  return pointers_.data();
}

ArgumentLists::ArgumentLists(const char* table, std::size_t length, int count) {
  if (!is_one_of(table, argv_null, minimpi_f90_argv_null) &&
      !is_one_of(table, argvs_null, minimpi_f90_argvs_null)) {
    lists_.resize(std::max(count, 0));
  }
  for (StringList& list : lists_) {
    for (const char* cell = table; !trimmed(cell, length).empty(); cell += count * length) {
      list.add(trimmed(cell, length));
    }
    pointers_.push_back(list);
    table += length;
  }
}

}  // namespace minimpi::fortran
