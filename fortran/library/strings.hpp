// Fortran's strings are padded with blanks, and their lengths follow the other arguments.
#pragma once

#include <string>
#include <vector>

#include "library/handles.hpp"

namespace minimpi::fortran {

std::string without_padding(const char* letters, std::size_t length);
/// Also without leading blanks.
std::string trimmed(const char* letters, std::size_t length);

/// A string of up to `room` letters. If the call writes none, the variable stays as it is.
class StringResult : Converter {
 public:
  StringResult(char* variable, std::size_t length, int room);
  ~StringResult();

  operator char*() { return letters_.data(); }

 private:
  char* variable_;
  std::size_t length_;
  std::vector<char> letters_;
};

/// The room for a string, and then its length. Only C counts a final zero.
class StringRoom : Converter {
 public:
  explicit StringRoom(int* variable);
  ~StringRoom() { *variable_ = room_ > 0 ? room_ - 1 : room_; }

  operator int*() { return &room_; }

 private:
  int* variable_;
  int room_;
};

/// Strings in a list that ends with a null pointer.
class StringList {
 public:
  StringList() = default;
  StringList(const char* strings, std::size_t length, int count);

  void add(std::string string) { strings_.push_back(std::move(string)); }
  operator char**();

 private:
  std::vector<std::string> strings_;
  std::vector<char*> pointers_;
};

/// The arguments of `count` commands. Row i holds those of command i, up to a blank one.
class ArgumentLists : Converter {
 public:
  ArgumentLists(const char* table, std::size_t length, int count);

  char** first() { return pointers_.empty() ? MPI_ARGV_NULL : pointers_.front(); }
  operator char***() { return pointers_.empty() ? MPI_ARGVS_NULL : pointers_.data(); }

 private:
  std::vector<StringList> lists_;
  std::vector<char**> pointers_;
};

}  // namespace minimpi::fortran
