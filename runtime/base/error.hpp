// Operations report mistakes by throwing. The guard in bindings/ catches, and calls the handler.
#pragma once

#include <mpi.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "base/sentence.hpp"
#include "base/text.hpp"

namespace minimpi {

class Error : public std::runtime_error {
 public:
  Error(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  /// For a message that names calls. A report shows their lines, and what() leaves those out.
  Error(int code, const Sentence& message);

  /// An MPI_ERR_ class, or a code that one of the program's callbacks returned.
  [[nodiscard]] int code() const { return code_; }
  [[nodiscard]] Sentence detail() const;

 private:
  int code_;
  std::shared_ptr<const Sentence> detail_;
};

/// The message gives the bad value and what is allowed. The guard adds the rank and the call.
template <class... Parts>
// NOLINTNEXTLINE(performance-unnecessary-value-param): references would spill hot variables.
[[noreturn, gnu::cold, gnu::noinline]] void fail(int code, Parts... parts) {
  throw Error(code, text(parts...));
}

/// Fails with `what` and the description of errno.
[[noreturn]] void fail_with_errno(int code, const std::string& what);

template <class Value>
Value* not_null(Value* pointer, const char* name) {
  if (pointer == nullptr) [[unlikely]] {
    fail(MPI_ERR_ARG, name, " is a null pointer");
  }
  return pointer;
}

template <class Number>
Number not_negative(Number number, const char* name, int code = MPI_ERR_COUNT) {
  if (number < 0) [[unlikely]] {
    fail(code, name, " is ", number, "; it must be 0 or more");
  }
  return number;
}

}  // namespace minimpi
