// The MPI call that this thread is in. Recording it costs a few stores; it is turned into words
// only for an error, a long wait or an observer.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/object.hpp"

namespace minimpi {

/// The address in the program that an MPI call returns to. The launcher finds its file and line.
enum class Site : std::uintptr_t { unknown = 0 };

/// A function's number, name and parameters, as "123MPI_Send buf:const_buffer count:count ...". The
/// kinds are those of bindings/kinds.py. Strings need no relocation when the library is loaded.
using Signature = const char*;

/// The same in every process, and for the classic and _c forms. Below 1000.
inline int function_number(Signature signature) {
  return 100 * (signature[0] - '0') + 10 * (signature[1] - '0') + (signature[2] - '0');
}

std::string_view function_name(Signature signature);
std::string_view function_name(int number);

/// Which call made something, and where.
struct Origin {
  Signature signature = "000";
  Site site = Site::unknown;
};

struct Argument {
  std::string_view name;
  std::string_view kind;
  std::intptr_t value;
};

/// The code of the Fortran library, whose frames lie between the program and us.
struct CodeRange {
  std::uintptr_t start = 0;
  std::uintptr_t length = 0;
};

inline CodeRange fortran_code;

/// Sets fortran_code, if that library is loaded.
void find_fortran_code();

class Call {
 public:
  /// `frame` is the entry point's __builtin_frame_address(0).
  Call(Signature signature, const std::intptr_t* values, const void* frame)
      : signature_(signature),
        values_(values),
        frame_(static_cast<const Frame*>(frame)),
        outer_(innermost) {
    innermost = this;
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { innermost = outer_; }

  /// There is one whenever the library runs on behalf of the program.
  static Call& current() { return *innermost; }
  static bool is_active() { return innermost != nullptr; }

  [[nodiscard]] Site site() const {
    const Frame* frame = frame_;
    while (frame->return_address - fortran_code.start < fortran_code.length) [[unlikely]] {
      frame = frame->caller;  // That library is built with frame pointers.
    }
    return Site{frame->return_address};
  }

  [[nodiscard]] Origin origin() const { return {signature_, site()}; }
  [[nodiscard]] std::string_view name() const { return function_name(signature_); }
  [[nodiscard]] std::vector<Argument> arguments() const;
  [[nodiscard]] std::intptr_t value(int position) const { return values_[position]; }
  /// The program's own frames lie above this.
  [[nodiscard]] const void* frame() const { return frame_; }
  /// Whether a callback of the program made this call from inside another.
  [[nodiscard]] bool is_nested() const { return outer_ != nullptr; }

  /// "MPI_Recv(count=1, MPI_INT, source=1, tag=7, MPI_COMM_WORLD)"
  [[nodiscard]] std::string describe() const;

 private:
  /// What a frame pointer points to, on x86-64 and AArch64 alike.
  struct Frame {
    const Frame* caller;
    std::uintptr_t return_address;
  };

  [[gnu::tls_model("initial-exec")]] static inline thread_local Call* innermost = nullptr;

  Signature signature_;
  const std::intptr_t* values_;
  const Frame* frame_;
  Call* outer_;
};

/// "tag=7" or "MPI_INT". Empty for what would not help a reader, such as an address.
std::string describe_argument(const Argument& argument);
/// "3", "MPI_ANY_SOURCE", "MPI_PROC_NULL" or "MPI_ROOT".
std::string describe_rank(std::intptr_t rank);
std::string describe_tag(std::intptr_t tag);
/// Its name, or a phrase such as "a derived datatype".
std::string describe_object(const NamedObject& object, Kind kind);

}  // namespace minimpi
