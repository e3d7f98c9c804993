// The type signature: the basic elements of a datatype in order, wherever they lie.
#pragma once

#include <functional>

#include "datatype/datatype.hpp"

namespace minimpi {

/// How many items that many packed bytes hold, or MPI_UNDEFINED if they end inside one. No bytes
/// are 0 items even of a type of size zero, while some bytes are no number of them.
inline Count items_in(Count bytes, const Datatype& type) {
  if (bytes == 0) {
    return 0;
  }
  return type.size() > 0 && bytes % type.size() == 0 ? bytes / type.size() : MPI_UNDEFINED;
}

/// The same for basic elements.
Count elements_in(Count bytes, const Datatype& type);

/// The packed size of the first `elements` basic elements of an array of `type`.
Count bytes_of_elements(Count elements, const Datatype& type);

/// Returns whether to go on.
using ElementVisitor = std::function<bool(const Datatype& basic, Count how_many)>;

/// Visits the signature of `count` items, with equal neighbours merged.
void for_each_element_run(const Datatype& type, Count count, const ElementVisitor& visit);

}  // namespace minimpi
