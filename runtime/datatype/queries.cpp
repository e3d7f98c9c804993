// Tells the program how a type was made.

#include <algorithm>

#include "datatype/calls.hpp"

namespace minimpi {
namespace {

void require_classic(const Datatype& type, const char* large_call) {
  if (!type.recipe().large_counts.empty()) {
    fail(MPI_ERR_TYPE, "the datatype was made by a large-count constructor; use ", large_call);
  }
}

template <class Slot>
void require_room(const Slot* array, Count room, std::size_t needed, const char* noun) {
  if (std::cmp_less(room, needed)) {
    fail(MPI_ERR_ARG, "max_", noun, " is ", room, ", but the datatype has ", needed);
  }
  if (needed > 0 && array == nullptr) {
    fail(MPI_ERR_ARG, "array_of_", noun, " is a null pointer");
  }
}

}  // namespace

std::tuple<Count, Count, Count, int> type_get_envelope(const Datatype& type) {
  require_classic(type, "MPI_Type_get_envelope_c");
  const auto [integers, addresses, large_counts, types, combiner] = type_get_large_envelope(type);
  return {integers, addresses, types, combiner};
}

std::tuple<Count, Count, Count, Count, int> type_get_large_envelope(const Datatype& type) {
  const Recipe& recipe = type.recipe();
  return {std::ssize(recipe.integers), std::ssize(recipe.addresses),
          std::ssize(recipe.large_counts), std::ssize(recipe.types), recipe.combiner};
}

void type_get_contents(const Datatype& type, int max_integers, int max_addresses, int max_types,
                       int* integers, MPI_Aint* addresses, MPI_Datatype* types) {
  require_classic(type, "MPI_Type_get_contents_c");
  type_get_large_contents(type, max_integers, max_addresses, 0, max_types, integers, addresses,
                          nullptr, types);
}

void type_get_large_contents(const Datatype& type, Count max_integers, Count max_addresses,
                             Count max_large_counts, Count max_types, int* integers,
                             MPI_Aint* addresses, Count* large_counts, MPI_Datatype* types) {
  const Recipe& recipe = type.recipe();
  if (recipe.combiner == MPI_COMBINER_NAMED) {
    fail(MPI_ERR_TYPE, describe_type(type), " is predefined, so it has no contents");
  }
  require_room(integers, max_integers, recipe.integers.size(), "integers");
  require_room(addresses, max_addresses, recipe.addresses.size(), "addresses");
  require_room(large_counts, max_large_counts, recipe.large_counts.size(), "large_counts");
  require_room(types, max_types, recipe.types.size(), "datatypes");
  std::ranges::copy(recipe.integers, integers);
  std::ranges::copy(recipe.addresses, addresses);
  std::ranges::copy(recipe.large_counts, large_counts);
  std::ranges::transform(recipe.types, types,
                         [](const Ref<Datatype>& old) { return publish<MPI_Datatype>(old.get()); });
}

}  // namespace minimpi
