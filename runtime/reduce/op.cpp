#include "reduce/op.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "datatype/buffer.hpp"
#include "reduce/calls.hpp"

namespace minimpi {
namespace {

[[gnu::noinline]] void define(MPI_Op handle, const char* name, Operator predefined) {
  const auto op = make<Op>(predefined, predefined != Operator::none);
  op->name = name;
  handles.predefine(*op, Kind::op, handle_number(handle));
}

const char* types_for(Operator op) {
  switch (op) {
    case Operator::sum:
    case Operator::product:
      return "integer, floating-point and complex types";
    case Operator::min:
    case Operator::max:
      return "integer and floating-point types";
    case Operator::logical_and:
    case Operator::logical_or:
    case Operator::logical_xor:
      return "integer and logical types";
    case Operator::min_location:
    case Operator::max_location:
      return "the pair types, such as MPI_DOUBLE_INT";
    default:
      return "integer types and MPI_BYTE";
  }
}

}  // namespace

void define_ops() {
  const char* forced = std::getenv("MINIMPI_SIMD");
  simd_target = &choose_simd_target(forced != nullptr ? forced : "");
  define(MPI_SUM, "MPI_SUM", Operator::sum);
  define(MPI_PROD, "MPI_PROD", Operator::product);
  define(MPI_MIN, "MPI_MIN", Operator::min);
  define(MPI_MAX, "MPI_MAX", Operator::max);
  define(MPI_LAND, "MPI_LAND", Operator::logical_and);
  define(MPI_LOR, "MPI_LOR", Operator::logical_or);
  define(MPI_LXOR, "MPI_LXOR", Operator::logical_xor);
  define(MPI_BAND, "MPI_BAND", Operator::bitwise_and);
  define(MPI_BOR, "MPI_BOR", Operator::bitwise_or);
  define(MPI_BXOR, "MPI_BXOR", Operator::bitwise_xor);
  define(MPI_MINLOC, "MPI_MINLOC", Operator::min_location);
  define(MPI_MAXLOC, "MPI_MAXLOC", Operator::max_location);
  define(MPI_REPLACE, "MPI_REPLACE", Operator::none);
  define(MPI_NO_OP, "MPI_NO_OP", Operator::none);
}

const char* simd_target_name() {
  return simd_target->name;
}

Kernel Op::find_kernel(const Datatype& type) {
  if (!std::holds_alternative<std::monostate>(function_)) {
    return nullptr;
  }
  if (operator_ == Operator::none) {
    fail(MPI_ERR_OP, name, " is only for accumulating into a window");
  }
  if (type.as_predefined() == nullptr) {
    fail(MPI_ERR_OP, name, " is not defined for ", describe_type(type),
         "; use a predefined datatype, or an operation from MPI_Op_create");
  }
  const Kernel kernel = simd_target->kernel(operator_, type.format());
  if (kernel == nullptr) {
    fail(MPI_ERR_OP, name, " is not defined for ", describe_type(*type.as_predefined()),
         "; it takes ", types_for(operator_));
  }
  return kernels_[static_cast<int>(type.format())] = kernel;
}

void Reduction::call_function(const void* left, void* right, Count count) const {
  const LentHandle<MPI_Datatype> lent(*type_);
  // The function gets copies of the count and the handle, as it could change them.
  const auto call = [&](auto function, Count first, auto length) {
    MPI_Datatype handle = lent.value;
    const Count offset = first * type_->extent();
    function(displaced(left, offset), displaced(right, offset), &length, &handle);
  };
  if (auto* const* large = std::get_if<MPI_User_function_c*>(&op_->function_)) {
    if (count > 0) {
      call(*large, 0, count);
    }
    return;
  }
  for (Count first = 0; first < count; first += INT_MAX) {
    const int length = static_cast<int>(std::min<Count>(INT_MAX, count - first));
    call(std::get<MPI_User_function*>(op_->function_), first, length);
  }
}

void reduce_local(const void* in, void* in_out, Count count, Datatype& type, Op& op) {
  const Buffer left(in, count, as_handle<MPI_Datatype>(type.handle()));
  const Buffer right(in_out, count, as_handle<MPI_Datatype>(type.handle()));
  if (in == in_out && left.bytes() > 0) {
    fail(MPI_ERR_BUFFER, "inbuf and inoutbuf are both ", in, "; they must not overlap");
  }
  Reduction(op, type).into_right(left.base, right.base, count);
}

}  // namespace minimpi
