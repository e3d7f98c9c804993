// The operations of bindings/table/operations.txt.
#pragma once

#include "reduce/op.hpp"

namespace minimpi {

template <class Function>
Ref<Op> op_create(Function* function, bool is_commutative) {
  return make<Op>(not_null(function, "user_fn"), is_commutative);
}

inline bool op_commutative(const Op& op) {
  return op.is_commutative();
}

void reduce_local(const void* in, void* in_out, Count count, Datatype& type, Op& op);

}  // namespace minimpi
