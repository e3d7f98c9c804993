// A type travels as the type maps that it is built from, each once and after those that it uses.
// A type is named by its place in that list, or by its handle, negated, if it is predefined.

#include <cstring>
#include <unordered_map>

#include "datatype/datatype.hpp"

namespace minimpi {
namespace {

class Writer {
 public:
  Count name_of(const Datatype& type) {
    if (type.is_predefined()) {
      return -type.handle();
    }
    if (!places_.contains(&type)) {
      write(type);
    }
    return places_.at(&type);
  }

  void put(std::initializer_list<Count> numbers) {
    const std::span bytes = std::as_bytes(std::span(numbers));
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  std::vector<std::byte> finish() && { return std::move(bytes_); }

 private:
  void write(const Datatype& type) {
    const TypeMap& map = type.map();
    for (const Block& block : map.blocks) {
      name_of(*block.type);
    }
    put({std::ssize(map.blocks), map.repeats, map.stride, type.lb(), type.lb() + type.extent()});
    for (const Block& block : map.blocks) {
      put({block.displacement, block.length, name_of(*block.type)});
    }
    places_.emplace(&type, std::ssize(places_));
  }

  std::unordered_map<const Datatype*, Count> places_;
  std::vector<std::byte> bytes_;
};

}  // namespace

std::vector<std::byte> serialize(const Datatype& type) {
  Writer writer;
  writer.put({writer.name_of(type)});
  return std::move(writer).finish();
}

Ref<Datatype> deserialize(std::span<const std::byte> bytes) {
  std::vector<Ref<Datatype>> types;
  const auto number = [&] {
    Count value = 0;
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes = bytes.subspan(sizeof value);
    return value;
  };
  const auto type = [&]() -> Ref<Datatype> {
    const Count name = number();
    return name < 0 ? &lookup<Datatype>(-name) : types.at(name);
  };
  while (bytes.size() > sizeof(Count)) {
    TypeMap map{std::vector<Block>(number()), number(), number(), Bounds{number(), number()}};
    for (Block& block : map.blocks) {
      block = {number(), number(), type()};
    }
    types.push_back(make<Datatype>(std::move(map)));
  }
  Ref<Datatype> result = type();
  result->commit();
  return result;
}

}  // namespace minimpi
