#pragma once

#include <utility>

namespace minimpi {

/// This thread's own `Data`, for what is too large to be `thread_local`. The library's fastest
/// variables put all of those into a reserve of glibc's, which after dlopen has few bytes left.
template <class Data>
Data& per_thread() {
  static thread_local Data* data = nullptr;
  struct Cleaner {
    ~Cleaner() { delete std::exchange(data, nullptr); }
  };
  // Also after the cleaner has run: a program may call MPI from an exit handler.
  if (data == nullptr) {
    static thread_local const Cleaner cleaner;
    data = new Data{};
  }
  return *data;
}

}  // namespace minimpi
