#include "datatype/buffer.hpp"

#include <algorithm>
#include <array>

namespace minimpi {
namespace {

/// Linux maps nothing below this, so smaller displacements from MPI_BOTTOM are not addresses.
constexpr Count lowest_address = 4096;
/// Between two scattered buffers, data passes through a piece that stays in the first-level cache.
constexpr Count copy_piece_bytes = 8192;
constexpr Count cache_line_bytes = 64;

/// Walks part of the packed form, and tells `sink` of the memory behind it: `sink.run(address,
/// size)`, or `sink.rows(address, count, stride, size)` for equal runs at a stride.
template <class Sink>
class Walk {
 public:
  explicit Walk(Sink& sink) : sink_(sink) {}

  void items(const Buffer& buffer, Count offset, Count length) {
    if (length == 0) {
      return;
    }
    const Rows& item = buffer.type->rows();
    const Count extent = buffer.type->extent();
    if (Rows all = item; all.try_to_repeat(buffer.count, extent)) {
      window(all, buffer.base, offset, length);
      return;
    }
    split(
        item.size(), offset, length,
        [&](Count index, Count from, Count bytes) {
          window(item, displaced(buffer.base, index * extent), from, bytes);
        },
        [&](Count first, Count count) {
          for (Count index = first; index < first + count; ++index) {
            whole(item, displaced(buffer.base, index * extent));
          }
        });
  }

 private:
  /// Cuts a window over units of `size` bytes into a part of a unit, whole units, and a part.
  template <class Part, class Whole>
  static void split(Count size, Count offset, Count length, Part part, Whole whole) {
    Count index = offset / size;
    if (const Count from = offset % size; from > 0) {
      const Count bytes = std::min(length, size - from);
      part(index++, from, bytes);
      length -= bytes;
    }
    const Count count = length / size;
    if (count > 0) {
      whole(index, count);
    }
    if (length % size > 0) {
      part(index + count, 0, length % size);
    }
  }

  void window(const Rows& rows, std::byte* base, Count offset, Count length) {
    split(
        rows.row_size, offset, length,
        [&](Count index, Count from, Count bytes) {
          std::byte* row = displaced(base, rows.displacement + index * rows.stride);
          if (rows.sequence == nullptr) {
            sink_.run(displaced(row, from), bytes);
          } else {
            window(*rows.sequence, row, from, bytes);
          }
        },
        [&](Count first, Count count) {
          Rows some = rows;
          some.count = count;
          whole(some, displaced(base, first * rows.stride));
        });
  }

  void window(const Sequence& sequence, std::byte* base, Count offset, Count length) {
    auto index = std::ranges::upper_bound(sequence.starts, offset) - sequence.starts.begin() - 1;
    for (Count from = offset - sequence.starts[index]; length > 0; from = 0) {
      const Rows& part = sequence.parts[index++];
      const Count bytes = std::min(length, part.size() - from);
      if (part.is_one_run()) {
        sink_.run(displaced(base, part.displacement + from), bytes);
      } else {
        window(part, base, from, bytes);
      }
      length -= bytes;
    }
  }

  void whole(const Rows& rows, std::byte* base) {
    std::byte* row = displaced(base, rows.displacement);
    if (rows.sequence == nullptr) {
      sink_.rows(row, rows.count, rows.stride, rows.row_size);
      return;
    }
    for (Count index = 0; index < rows.count; ++index, row = displaced(row, rows.stride)) {
      for (const Rows& part : rows.sequence->parts) {
        if (part.is_one_run()) {
          sink_.run(displaced(row, part.displacement), part.row_size);
        } else {
          whole(part, row);
        }
      }
    }
  }

  Sink& sink_;
};

/// Copies between memory and the packed form: into the latter, unless `Packed` is const.
template <class Packed>
class Copier {
 public:
  explicit Copier(Packed* packed) : packed_(packed) {}

  void run(std::byte* address, Count size) {
    // Two moves that overlap cover any size up to twice theirs, for far less than a call costs.
    if (size > 32 || size < 4) {
      move(address, packed_, size);
    } else if (size >= 16) {
      move_ends<16>(address, size);
    } else if (size >= 8) {
      move_ends<8>(address, size);
    } else {
      move_ends<4>(address, size);
    }
    packed_ += size;
  }

  void rows(std::byte* address, Count count, Count stride, Count size) {
    switch (size) {
      case 1:
        return rows_of<1>(address, count, stride);
      case 2:
        return rows_of<2>(address, count, stride);
      case 4:
        return rows_of<4>(address, count, stride);
      case 8:
        return rows_of<8>(address, count, stride);
      case 16:
        return rows_of<16>(address, count, stride);
      default:
        for (; count > 0; --count, address = displaced(address, stride)) {
          run(address, size);
        }
    }
  }

 private:
  static void move(std::byte* address, Packed* packed, Count size) {
    if constexpr (std::is_const_v<Packed>) {
      std::memcpy(address, packed, size);
    } else {
      std::memcpy(packed, address, size);
    }
  }

  template <Count size>
  void move_ends(std::byte* address, Count whole_size) {
    move(address, packed_, size);
    move(address + whole_size - size, packed_ + whole_size - size, size);
  }

  template <Count size>
  void rows_of(std::byte* address, Count count, Count stride) {
    Packed* packed = packed_;  // A member would be read again after each store.
#pragma GCC unroll 8
    for (Count index = 0; index < count; ++index) {
      move(address + index * stride, packed + index * size, size);
    }
    packed_ += count * size;
  }

  Packed* packed_;
};

class RunMerger {
 public:
  explicit RunMerger(const Buffer::RunVisitor& visit) : visit_(visit) {}

  void run(std::byte* address, Count size) {
    if (address != displaced(start_, length_)) {
      flush();
      start_ = address;
    }
    length_ += size;
  }

  void rows(std::byte* address, Count count, Count stride, Count size) {
    for (; count > 0; --count, address = displaced(address, stride)) {
      run(address, size);
    }
  }

  void flush() {
    if (length_ > 0) {
      visit_(start_, std::exchange(length_, 0));
    }
  }

 private:
  const Buffer::RunVisitor& visit_;
  std::byte* start_ = nullptr;
  Count length_ = 0;
};

}  // namespace

Datatype& Buffer::check_unusual(const void* address, Count items, MPI_Datatype handle) {
  not_negative(items, "the count");
  // Programs leave the type of an empty block unset, above all in MPI_Alltoallw.
  Datatype& type = lookup<Datatype>(items == 0 && handle == MPI_DATATYPE_NULL ? MPI_BYTE : handle);
  if (!type.is_committed()) {
    fail(MPI_ERR_TYPE, "the datatype is not committed; pass it to MPI_Type_commit first");
  }
  if (address == MPI_IN_PLACE) {
    fail(MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed for this buffer on this rank");
  }
  if (checked_product(items, type.size()) > 0 && address == nullptr &&
      type.true_lb() < lowest_address) {
    fail(MPI_ERR_BUFFER, "the buffer is a null pointer, but should hold ", counted(items, "item"),
         " of ", describe_type(type));
  }
  return type;
}

void Buffer::gather(Count offset, Count length, std::byte* out) const {
  Copier copier(out);
  Walk(copier).items(*this, offset, length);
}

void Buffer::scatter(Count offset, Count length, const std::byte* in) const {
  Copier copier(in);
  Walk(copier).items(*this, offset, length);
}

void Buffer::for_each_run(Count offset, Count length, const RunVisitor& visit) const {
  RunMerger merger(visit);
  Walk(merger).items(*this, offset, length);
  merger.flush();
}

void copy(const Buffer& from, const Buffer& to) {
  const Count bytes = from.bytes();
  std::byte* source = from.dense();
  std::byte* target = to.dense();
  if (bytes == 0) {
    return;
  }
  if (source != nullptr && target != nullptr) {
    copy_run(target, source, bytes);
  } else if (source != nullptr) {
    to.unpack(0, bytes, source);
  } else if (target != nullptr) {
    from.pack(0, bytes, target);
  } else {
    std::array<std::byte, copy_piece_bytes> piece;
    for (Count offset = 0; offset < bytes; offset += copy_piece_bytes) {
      const Count length = std::min(copy_piece_bytes, bytes - offset);
      from.pack(offset, length, piece.data());
      to.unpack(offset, length, piece.data());
    }
  }
}

Scratch::Scratch(Count count, Datatype& type) : buffer_(nullptr, count, type) {
  if (buffer_.bytes() == 0) {
    return;
  }
  // The program's own operation may assign whole structs, so the padding of the last item counts.
  const Count padding = type.extent() - type.true_extent();
  const Count margin = std::clamp<Count>(padding, 0, cache_line_bytes);
  const Count last = checked_product(count - 1, type.extent());
  const Count lowest = type.true_lb() + std::min<Count>(last, 0) - margin;
  const Count span = checked_sum(std::abs(last), type.true_extent() + 2 * margin);
  memory_ = std::make_unique_for_overwrite<std::byte[]>(  // NOLINT(*-c-arrays)
      checked_sum(span, cache_line_bytes));
  const std::byte* unaligned = displaced(memory_.get(), -lowest);
  buffer_.base = displaced(unaligned, Count(-handle_number(unaligned) % cache_line_bytes));
}

}  // namespace minimpi
