#include "datatype/elements.hpp"

#include <algorithm>

namespace minimpi {
namespace {

using Measure = Count (Datatype::*)() const;

/// Measures by `to` the start of an array of `type` that is `amount` long by `from`.
Count remeasure(Count amount, const Datatype& array_type, Measure from, Measure to) {
  Count result = 0;
  const auto take = [&](Count items, const Datatype& type) {
    amount -= items * (type.*from)();
    result = checked_sum(result, checked_product(items, (type.*to)()));
  };
  const Datatype* type = &array_type;
  while (amount > 0) {
    if (type->size() == 0) {
      return MPI_UNDEFINED;
    }
    take(amount / (type->*from)(), *type);
    const TypeMap& map = type->map();
    if (map.blocks.empty()) {
      return amount == 0 ? result : MPI_UNDEFINED;
    }
    const Count repeats = amount / ((type->*from)() / map.repeats);
    for (const Block& block : map.blocks) {
      take(repeats * block.length, *block.type);
    }
    // The end lies in the first block that does not fit.
    for (const Block& block : map.blocks) {
      type = block.type.get();
      if (amount < block.length * (type->*from)()) {
        break;
      }
      take(block.length, *type);
    }
  }
  return result;
}

class SignatureWalk {
 public:
  explicit SignatureWalk(const ElementVisitor& visit) : visit_(visit) {}

  bool items(const Datatype& type, Count count) {
    if (const Datatype* basic = type.sole_element()) {
      const bool goes_on = basic == basic_ || flush();
      basic_ = basic;
      how_many_ += count * type.elements();
      return goes_on;
    }
    const TypeMap& map = type.map();
    const auto walk = [&](const Block& block) { return items(*block.type, block.length); };
    for (Count pass = 0; pass < count * map.repeats; ++pass) {
      if (!std::ranges::all_of(map.blocks, walk)) {
        return false;
      }
    }
    return true;
  }

  bool flush() { return how_many_ == 0 || visit_(*basic_, std::exchange(how_many_, 0)); }

 private:
  const ElementVisitor& visit_;
  const Datatype* basic_ = nullptr;
  Count how_many_ = 0;
};

}  // namespace

Count elements_in(Count bytes, const Datatype& type) {
  return remeasure(bytes, type, &Datatype::size, &Datatype::elements);
}

Count bytes_of_elements(Count elements, const Datatype& type) {
  if (not_negative(elements, "the number of elements") > 0 && type.size() == 0) {
    fail(MPI_ERR_COUNT, "the number of elements is ", elements, ", but the datatype has none");
  }
  return remeasure(elements, type, &Datatype::elements, &Datatype::size);
}

void for_each_element_run(const Datatype& type, Count count, const ElementVisitor& visit) {
  SignatureWalk walk(visit);
  if (type.size() > 0 && walk.items(type, count)) {
    walk.flush();
  }
}

}  // namespace minimpi
