#include "io/representation.hpp"

#include <map>
#include <unordered_map>

#include "datatype/elements.hpp"
#include "datatype/external.hpp"

namespace minimpi {
namespace {

class External32 final : public Representation {
  [[nodiscard]] Count size_of(const Datatype& basic) const override {
    return basic.external_size();
  }

  void encode(const Buffer& data, std::span<std::byte> out) const override {
    to_external(data, out.data());
  }

  Count decode(std::span<std::byte> in, const Buffer& data) const override {
    return from_external(in, data);
  }
};

template <class Number>
class UserRepresentation final : public Representation {
 public:
  UserRepresentation(Conversion<Number>* read, Conversion<Number>* write,
                     MPI_Datarep_extent_function* extent, void* state)
      : read_(read), write_(write), extent_(extent), state_(state) {}

 private:
  [[nodiscard]] Count size_of(const Datatype& basic) const override {
    MPI_Aint extent = 0;
    check_result(extent_(as_handle<MPI_Datatype>(basic.handle()), &extent, state_), "extent");
    if (extent <= 0) {
      fail(extent == MPI_UNDEFINED ? MPI_ERR_VALUE_TOO_LARGE : MPI_ERR_CONVERSION,
           "the extent function gave ", extent, " for ", basic.name, "; it must be 1 or more");
    }
    return extent;
  }

  void encode(const Buffer& data, std::span<std::byte> out) const override {
    if (write_ == nullptr) {
      check_same_size(data);
      data.pack(0, data.bytes(), out.data());
    } else {
      convert(write_, data, data.count * data.type->elements(), out.data());
    }
  }

  Count decode(std::span<std::byte> in, const Buffer& data) const override {
    Count elements = 0;
    Count rest = std::ssize(in);
    for_each_element_run(*data.type, data.count, [&](const Datatype& basic, Count wanted) {
      const Count size = size_of(basic);
      const Count present = std::min(wanted, rest / size);
      elements += present;
      rest -= present * size;
      return present == wanted;
    });
    const Count bytes = bytes_of_elements(elements, *data.type);
    if (read_ == nullptr) {
      check_same_size(data);
      data.unpack(0, bytes, in.data());
    } else {
      convert(read_, data, elements, in.data());
    }
    return bytes;
  }

  void convert(Conversion<Number>* function, const Buffer& data, Count elements,
               std::byte* in_file) const {
    if (!std::in_range<Number>(elements)) {
      fail(MPI_ERR_VALUE_TOO_LARGE, elements,
           " elements are too many for a conversion function; use MPI_Register_datarep_c");
    }
    if (elements > 0) {
      const LentHandle<MPI_Datatype> type(*data.type);
      check_result(function(data.base, type.value, elements, in_file, 0, state_), "conversion");
    }
  }

  void check_same_size(const Buffer& data) const {
    if (size_in_file(data) != data.bytes()) {
      fail(MPI_ERR_CONVERSION, "there is no conversion function, but the data takes ", data.bytes(),
           " bytes in memory and ", size_in_file(data), " in the file");
    }
  }

  static void check_result(int code, const char* function) {
    if (code != MPI_SUCCESS) {
      fail(MPI_ERR_CONVERSION, "the program's ", function, " function returned ", code);
    }
  }

  Conversion<Number>* read_;
  Conversion<Number>* write_;
  MPI_Datarep_extent_function* extent_;
  void* state_;
};

/// Never destroyed, as the program may use files while it exits.
auto& representations() {
  static auto& all = *new std::map<std::string, const Representation*>{
      {"native", nullptr}, {"internal", nullptr}, {"external32", new External32}};
  return all;
}

/// Builds a type again from elements of their size in the file. A distance that the program gave in
/// items grows or shrinks with those; one that it gave in bytes stays.
class Rescaling {
 public:
  explicit Rescaling(const Representation& representation) : representation_(representation) {}

  Ref<Datatype> of(Datatype& type) {
    if (!made_.contains(&type)) {
      made_[&type] = type.size() == 0 ? &type : make<Datatype>(map_of(type));
    }
    return made_.at(&type);
  }

 private:
  TypeMap map_of(Datatype& type) {
    if (type.as_predefined() != nullptr) {
      return {{{0, representation_.size_in_file({nullptr, 1, type}), &byte_type()}}};
    }
    const Recipe& recipe = type.recipe();
    switch (recipe.combiner) {
      case MPI_COMBINER_SUBARRAY:
      case MPI_COMBINER_DARRAY:
        return scaled(type.map(), *recipe.types.front());
      case MPI_COMBINER_VECTOR:
      case MPI_COMBINER_INDEXED:
      case MPI_COMBINER_INDEXED_BLOCK:
        return scaled({type.map().blocks, type.map().repeats, type.map().stride},
                      *recipe.types.front());
      default:
        TypeMap map = type.map();
        for (Block& block : map.blocks) {
          block.type = of(*block.type);
        }
        if (recipe.combiner != MPI_COMBINER_RESIZED) {
          map.bounds.reset();
        }
        return map;
    }
  }

  /// The distances of `map`, and of the types between it and `item`, count in items.
  TypeMap scaled(TypeMap map, Datatype& item) {
    const Ref<Datatype> new_item = of(item);
    const auto scale = [&](Count distance) {
      return distance == 0 ? 0 : checked_product(distance / item.extent(), new_item->extent());
    };
    for (Block& block : map.blocks) {
      block.displacement = scale(block.displacement);
      block.type = block.type == &item ? new_item : make<Datatype>(scaled(block.type->map(), item));
    }
    map.stride = scale(map.stride);
    // Only a row of an array has bounds of its own; others follow from the blocks again.
    if (map.bounds && map.repeats == 1 && map.bounds->lower == 0) {
      map.bounds->upper = scale(map.bounds->upper);
    } else {
      map.bounds.reset();
    }
    return map;
  }

  const Representation& representation_;
  std::unordered_map<Datatype*, Ref<Datatype>> made_;
};

}  // namespace

Count Representation::size_in_file(const Buffer& data) const {
  Count item_size = 0;
  for_each_element_run(*data.type, 1, [&](const Datatype& basic, Count how_many) {
    item_size = checked_sum(item_size, checked_product(how_many, size_of(basic)));
    return true;
  });
  return checked_product(data.count, item_size);
}

Ref<Datatype> Representation::layout_in_file(Datatype& type) const {
  Ref<Datatype> layout = Rescaling(*this).of(type);
  layout->commit();
  return layout;
}

const Representation* find_representation(const std::string& name) {
  const auto found = representations().find(name);
  if (found == representations().end()) {
    fail(MPI_ERR_UNSUPPORTED_DATAREP, "the data representation is '", name,
         "'; it must be 'native', 'internal', 'external32' or one that the program registered");
  }
  return found->second;
}

template <class Number>
void register_datarep(const std::string& name, Conversion<Number>* read, Conversion<Number>* write,
                      MPI_Datarep_extent_function* extent, void* state) {
  if (name.empty() || name.size() >= MPI_MAX_DATAREP_STRING) {
    fail(MPI_ERR_ARG, "the name has ", name.size(), " letters; it must have from 1 to ",
         MPI_MAX_DATAREP_STRING - 1);
  }
  if (representations().contains(name)) {
    fail(MPI_ERR_DUP_DATAREP, "there is a data representation '", name, "' already");
  }
  not_null(extent, "dtype_file_extent_fn");
  representations()[name] = new UserRepresentation<Number>(read, write, extent, state);
}

template void register_datarep(const std::string&, Conversion<int>*, Conversion<int>*,
                               MPI_Datarep_extent_function*, void*);
template void register_datarep(const std::string&, Conversion<Count>*, Conversion<Count>*,
                               MPI_Datarep_extent_function*, void*);

}  // namespace minimpi
