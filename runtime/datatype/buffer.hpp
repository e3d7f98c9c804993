// The program's data as a call names it: an address, a count and a datatype. Its packed form is
// the elements' bytes in the order of the type map, with no gaps.
#pragma once

#include <cstring>
#include <functional>
#include <memory>

#include "base/copy.hpp"
#include "datatype/datatype.hpp"

namespace minimpi {

/// Owns neither the memory nor the type.
struct Buffer {
  using RunVisitor = std::function<void(std::byte* address, Count length)>;

  std::byte* base = nullptr;
  Count count = 0;
  Datatype* type = nullptr;

  Buffer() = default;
  /// Unchecked. The type must be committed.
  Buffer(const void* address, Count items, Datatype& item_type)
      : base(displaced(address, 0)), count(items), type(&item_type) {}

  /// Checks what the program passed.
  Buffer(const void* address, Count items, MPI_Datatype handle)
      : base(displaced(address, 0)), count(items), type(find<Datatype>(handle)) {
    Count size = 0;
    if (type == nullptr || !type->is_committed() || count < 0 ||
        __builtin_mul_overflow(count, type->size(), &size) ||
        handle_number(address) <= handle_number(MPI_IN_PLACE)) [[unlikely]] {
      type = &check_unusual(address, items, handle);
    }
  }

  static Buffer of_bytes(const void* address, Count bytes) { return {address, bytes, byte_type()}; }

  [[nodiscard]] Count bytes() const { return count * type->size(); }

  /// The start of the data if it is one run, else null.
  [[nodiscard]] std::byte* dense() const {
    return type->is_one_run(count) ? displaced(base, type->true_lb()) : nullptr;
  }

  [[nodiscard]] Buffer items(Count first, Count how_many) const {
    return {displaced(base, first * type->extent()), how_many, *type};
  }

  /// Copies out `length` bytes of the packed form, from any `offset` in it.
  void pack(Count offset, Count length, std::byte* out) const {
    if (!type->is_one_run(count)) {
      gather(offset, length, out);
    } else if (length > 0) {
      copy_run(out, displaced(base, type->true_lb() + offset), length);
    }
  }

  void unpack(Count offset, Count length, const std::byte* in) const {
    if (!type->is_one_run(count)) {
      scatter(offset, length, in);
    } else if (length > 0) {
      copy_run(displaced(base, type->true_lb() + offset), in, length);
    }
  }

  /// Visits the memory behind that part of the packed form, in order, with runs that touch merged.
  /// It reads none of it, so a null base gives the displacements.
  void for_each_run(Count offset, Count length, const RunVisitor& visit) const;

 private:
  /// The type to use, if the arguments are right after all.
  static Datatype& check_unusual(const void* address, Count items, MPI_Datatype handle);
  void gather(Count offset, Count length, std::byte* out) const;
  void scatter(Count offset, Count length, const std::byte* in) const;
};

/// Copies from.bytes() bytes of packed form, for which `to` must have room.
void copy(const Buffer& from, const Buffer& to);

/// Uninitialised memory, laid out as the program would lay out that many items.
class Scratch {
 public:
  Scratch() = default;
  Scratch(Count count, Datatype& type);

  [[nodiscard]] Buffer buffer() const { return buffer_; }

 private:
  std::unique_ptr<std::byte[]> memory_;  // NOLINT(*-c-arrays): a vector would fill it
  Buffer buffer_;
};

}  // namespace minimpi
