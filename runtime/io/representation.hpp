// How data looks in a file: as in memory, as external32, or as the program's own functions say.
#pragma once

#include <functional>
#include <string>

#include "datatype/buffer.hpp"

namespace minimpi {

class Representation {
 public:
  Representation() = default;
  Representation(const Representation&) = delete;
  Representation& operator=(const Representation&) = delete;
  virtual ~Representation() = default;

  /// The bytes that one basic element takes in a file.
  [[nodiscard]] virtual Count size_of(const Datatype& basic) const = 0;
  /// `out` has room for size_in_file(data).
  virtual void encode(const Buffer& data, std::span<std::byte> out) const = 0;
  /// Fills `data` with the whole elements of `in`, and returns their packed size.
  virtual Count decode(std::span<std::byte> in, const Buffer& data) const = 0;

  [[nodiscard]] Count size_in_file(const Buffer& data) const;
  /// A committed type of bytes that lie where those of `type` would in a file.
  Ref<Datatype> layout_in_file(Datatype& type) const;
};

/// Null if the data stays as it is in memory.
const Representation* find_representation(const std::string& name);

/// `Number` is int, or Count in the _c form.
template <class Number>
using Conversion = int(void*, MPI_Datatype, Number, void*, MPI_Offset, void*);

template <class Number>
void register_datarep(const std::string& name, Conversion<Number>* read, Conversion<Number>* write,
                      MPI_Datarep_extent_function* extent, void* state);

}  // namespace minimpi
