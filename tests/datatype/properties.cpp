// Random datatypes against the plain list of their elements.

#include <doctest/doctest.h>

#include "datatype/elements.hpp"
#include "datatype/external.hpp"
#include "datatype/model.hpp"

namespace minimpi {
namespace {

using Bytes = std::vector<std::byte>;

constexpr unsigned sample_count = 1500;

void define_once() {
  if (find<Datatype>(MPI_INT) == nullptr) {
    define_datatypes();
  }
}

/// Calls `check(type, model, sampler)` for committed types, which are the same in every run.
void for_each_sample(auto check) {
  define_once();
  for (unsigned seed = 0; seed < sample_count; ++seed) {
    CAPTURE(seed);
    Sampler sampler(seed);
    const Sample sample = sampler.sample(sampler.between(1, 3));
    sample.type->commit();
    check(*sample.type, sample.model, sampler);
  }
}

/// Random bytes around `count` items.
struct Memory {
  Memory(Datatype& type, const Model& model, Count count, Sampler& sampler)
      : places(model.bytes(count, model.extent())),
        origin(places.empty() ? 0 : 8 - std::ranges::min(places)),
        bytes(places.empty() ? 1 : origin + std::ranges::max(places) + 8),
        buffer(displaced(bytes.data(), origin), count, type) {
    std::ranges::generate(bytes, [next = static_cast<unsigned>(sampler.between(0, 999))]() mutable {
      return static_cast<std::byte>((next = next * 69069 + 1) >> 24);
    });
  }

  [[nodiscard]] Bytes packed(Count offset, Count length) const {
    Bytes out;
    for (Count index = offset; index < offset + length; ++index) {
      out.push_back(bytes[origin + places[index]]);
    }
    return out;
  }

  [[nodiscard]] Bytes after_unpacking(Count offset, const Bytes& in) const {
    Bytes result = bytes;
    for (const std::byte byte : in) {
      result[origin + places[offset++]] = byte;
    }
    return result;
  }

  std::vector<Count> places;
  Count origin;
  Bytes bytes;
  Buffer buffer;
};

void check_measures(const Datatype& type, const Model& model) {
  REQUIRE(type.size() == std::ssize(model.bytes()));
  REQUIRE(type.elements() == std::ssize(model.entries));
  REQUIRE(type.lb() == model.lb());
  REQUIRE(type.extent() == model.extent());
  REQUIRE(type.true_lb() == model.true_lb());
  REQUIRE(type.true_extent() == model.true_extent());
}

std::vector<Count> displacements(const Buffer& buffer, Count offset, Count length) {
  std::vector<Count> places;
  buffer.for_each_run(offset, length, [&](std::byte* address, Count size) {
    const Count start = get_address(address);
    REQUIRE((size > 0 && (places.empty() || places.back() + 1 != start)));
    for (Count byte = 0; byte < size; ++byte) {
      places.push_back(start + byte);
    }
  });
  return places;
}

TEST_CASE("sizes and bounds follow the type map") {
  for_each_sample(
      [](Datatype& type, const Model& model, Sampler&) { check_measures(type, model); });
}

TEST_CASE("any window packs and unpacks the bytes of the type map, and no others") {
  for_each_sample([](Datatype& type, const Model& model, Sampler& sampler) {
    Memory memory(type, model, sampler.between(0, 3), sampler);
    const Count size = memory.buffer.bytes();
    for (int trial = 0; trial < 4; ++trial) {
      const Count offset = trial == 0 ? 0 : sampler.between(0, size);
      const Count length = trial == 0 ? size : sampler.between(0, size - offset);
      Bytes packed(length);
      memory.buffer.pack(offset, length, packed.data());
      REQUIRE(packed == memory.packed(offset, length));
      std::ranges::reverse(packed);
      const Bytes expected = memory.after_unpacking(offset, packed);
      memory.buffer.unpack(offset, length, packed.data());
      REQUIRE(memory.bytes == expected);
      const auto first = memory.places.begin() + offset;
      REQUIRE(displacements({nullptr, memory.buffer.count, type}, offset, length) ==
              std::vector(first, first + length));
    }
  });
}

TEST_CASE("data copies between any two types, and through scratch memory") {
  for_each_sample([](Datatype& type, const Model& model, Sampler& sampler) {
    const Memory from(type, model, sampler.between(0, 3), sampler);
    const Sample other = sampler.sample(1);
    other.type->commit();
    const Count size = from.buffer.bytes();
    if (other.type->size() > 0) {
      const Memory to(*other.type, other.model, divide_up(size, other.type->size()), sampler);
      const Bytes expected = to.after_unpacking(0, from.packed(0, size));
      const Scratch scratch(from.buffer.count, type);
      copy(from.buffer, scratch.buffer());
      copy(scratch.buffer(), to.buffer);
      REQUIRE(to.bytes == expected);
    }
  });
}

TEST_CASE("elements are counted along the signature") {
  for_each_sample([](Datatype& type, const Model& model, Sampler&) {
    std::vector<const Datatype*> signature;
    for_each_element_run(type, 2, [&](const Datatype& basic, Count how_many) {
      REQUIRE((signature.empty() || signature.back() != &basic));
      signature.insert(signature.end(), how_many, &basic);
      return true;
    });
    REQUIRE(signature.size() == 2 * model.entries.size());
    Count bytes = 0;
    for (Count index = 0; index < std::ssize(signature); ++index) {
      const Datatype* basic = model.entries[index % model.entries.size()].basic;
      REQUIRE(signature[index] == basic);
      REQUIRE(elements_in(bytes, type) == index);
      REQUIRE(bytes_of_elements(index, type) == bytes);
      REQUIRE(elements_in(bytes + 1, type) == (basic->size() == 1 ? index + 1 : MPI_UNDEFINED));
      bytes += basic->size();
    }
    REQUIRE(items_in(bytes, type) == (bytes == 0 ? 0 : 2));
    REQUIRE(items_in(bytes + 1, type) == (type.size() == 1 ? 3 : MPI_UNDEFINED));
  });
}

TEST_CASE("external32 holds each element with its bytes reversed") {
  for_each_sample([](Datatype& type, const Model& model, Sampler& sampler) {
    const Memory from(type, model, 1, sampler);
    Bytes expected = from.packed(0, type.size());
    auto next = expected.begin();
    for (const Model::Entry& entry : model.entries) {
      std::reverse(next, next + entry.basic->size());
      next += entry.basic->size();
    }
    Bytes external(external_bytes(from.buffer));
    to_external(from.buffer, external.data());
    REQUIRE(external == expected);
    const Memory to(type, model, 2, sampler);
    expected = to.after_unpacking(0, from.packed(0, type.size()));
    REQUIRE(from_external(external, to.buffer) == type.size());
    REQUIRE(to.bytes == expected);
  });
}

TEST_CASE("a serialized type comes back the same") {
  for_each_sample([](Datatype& type, const Model& model, Sampler&) {
    const Ref<Datatype> rebuilt = deserialize(serialize(type));
    check_measures(*rebuilt, model);
    REQUIRE(displacements({nullptr, 1, *rebuilt}, 0, type.size()) == model.bytes());
    REQUIRE((type.size() == 0 || rebuilt->sole_predefined() == type.sole_predefined()));
  });
}

TEST_CASE("the cost of a type follows its description, not its elements") {
  define_once();
  // Each level is two copies of the one below, with a gap: 2^50 runs in all.
  Ref<Datatype> type = &byte_type();
  for (int level = 0; level < 50; ++level) {
    const std::array<Count, 2> places{0, type->extent() + 1};
    type = type_create_hindexed_block(2, 1, {places.data(), "places"}, *type, Form::large);
  }
  type->commit();
  CHECK(type->size() == Count{1} << 50);
  CHECK(displacements({nullptr, 1, *type}, type->size() - 2, 2) ==
        std::vector{type->extent() - 3, type->extent() - 1});
  CHECK(elements_in(type->size() - 1, *type) == type->size() - 1);
  CHECK(serialize(*type).size() < 5000);
}

TEST_CASE("types nest up to the limit") {
  define_once();
  Ref<Datatype> type = &byte_type();
  for (int level = 0; level < Datatype::deepest_nesting; ++level) {
    type = make<Datatype>(TypeMap{{{0, 1, type}, {type->extent() + 1, 1, &byte_type()}}});
  }
  type->commit();
  CHECK(displacements({nullptr, 1, *type}, 1, 2) == std::vector<Count>{2, 4});
  CHECK(displacements({nullptr, 1, *deserialize(serialize(*type))}, 0, type->size()).back() ==
        2 * Datatype::deepest_nesting);
  CHECK_THROWS_WITH(duplicate_type(*type), doctest::Contains("the limit of"));
}

}  // namespace
}  // namespace minimpi
