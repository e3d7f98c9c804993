// Reduction operations: the predefined ones, which have kernels, and the program's own.
#pragma once

#include <array>
#include <variant>

#include "datatype/datatype.hpp"
#include "reduce/kernels.hpp"

namespace minimpi {

class Op : public NamedObject {
 public:
  static constexpr Kind kind = Kind::op;
  using Function = std::variant<std::monostate, MPI_User_function*, MPI_User_function_c*>;

  Op(Operator predefined, bool is_commutative)
      : operator_(predefined), is_commutative_(is_commutative) {}
  Op(Function function, bool is_commutative)
      : is_commutative_(is_commutative), function_(function) {}

  [[nodiscard]] bool is_commutative() const { return is_commutative_; }

 private:
  friend class Reduction;

  /// Null for the program's own operation.
  Kernel find_kernel(const Datatype& type);

  Operator operator_ = Operator::none;
  bool is_commutative_;
  Function function_;
  /// Filled on first use, which keeps start-up short.
  std::array<Kernel, format_count> kernels_{};
};

/// Makes the predefined operations, and reads MINIMPI_SIMD. Called once.
void define_ops();

/// Set by define_ops().
inline const SimdTarget* simd_target = nullptr;

/// "scalar", "sse2", "avx2", "avx512" or "neon".
const char* simd_target_name();

/// An operation on items of one type. Owns neither.
class Reduction {
 public:
  /// Raises MPI_ERR_OP if the two do not go together.
  Reduction(Op& op, Datatype& type)
      : op_(&op), type_(&type), kernel_(op.kernels_[static_cast<int>(type.format())]) {
    if (kernel_ == nullptr) [[unlikely]] {
      kernel_ = op.find_kernel(type);
    }
  }

  /// Null for the program's own operation.
  [[nodiscard]] Kernel kernel() const { return kernel_; }

  /// right[i] = left[i] op right[i], for the items at these two base addresses.
  void into_right(const void* left, void* right, Count count) const {
    if (kernel_ != nullptr) {
      kernel_(left, right, right, count);
    } else {
      call_function(left, right, count);
    }
  }

 private:
  void call_function(const void* left, void* right, Count count) const;

  Op* op_;
  Datatype* type_;
  Kernel kernel_;
};

}  // namespace minimpi
