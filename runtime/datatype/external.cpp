#include "datatype/external.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "datatype/elements.hpp"

namespace minimpi {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr Count piece_bytes = 4096;
using Piece = std::array<std::byte, piece_bytes>;

/// An element is converted as one number, or as two if it is complex.
struct Number {
  explicit Number(const Datatype& basic)
      : size(basic.size() / (is_complex(basic.format()) ? 2 : 1)),
        external_size(basic.external_size() * size / basic.size()),
        is_signed(is_signed_integer(basic.format())),
        is_long_double(basic.format() == Format::long_double ||
                       basic.format() == Format::complex_long_double) {}

  Count size;
  Count external_size;
  bool is_signed;
  bool is_long_double;
};

template <class From, class To>
void convert_in_place(std::byte* bytes) {
  From from;
  std::memcpy(&from, bytes, sizeof from);
  const auto to = static_cast<To>(from);
  std::memcpy(bytes, &to, sizeof to);
}

void encode_number(const Number& number, std::byte* native, std::byte* out) {
  if (number.is_long_double) {
    convert_in_place<long double, Float128>(native);
  }
  std::reverse_copy(native, native + number.external_size, out);
}

void decode_number(const Number& number, const std::byte* in, std::byte* native) {
  std::reverse_copy(in, in + number.external_size, native);
  const bool is_negative = number.is_signed && in[0] >= std::byte{0x80};
  std::fill(native + number.external_size, native + number.size,
            is_negative ? std::byte{0xff} : std::byte{0});
  if (number.is_long_double) {
    convert_in_place<Float128, long double>(native);
  }
}

/// Calls `convert(number, offset, length)` for pieces of the packed form that hold one kind of
/// number, until the external form would pass `external_limit`. Returns the offset reached.
template <class Convert>
Count for_each_piece(const Buffer& buffer, Count external_limit, Convert convert) {
  Count offset = 0;
  for_each_element_run(*buffer.type, buffer.count, [&](const Datatype& basic, Count wanted) {
    const Count how_many = std::min(wanted, external_limit / basic.external_size());
    external_limit -= how_many * basic.external_size();
    for (const Count end = offset + how_many * basic.size(); offset < end;) {
      const Count length = std::min(piece_bytes, end - offset);
      convert(Number(basic), offset, length);
      offset += length;
    }
    return how_many == wanted;
  });
  return offset;
}

}  // namespace

void to_external(const Buffer& buffer, std::byte* out) {
  const auto convert = [&](const Number& number, Count offset, Count length) {
    Piece piece;
    buffer.pack(offset, length, piece.data());
    for (Count at = 0; at < length; at += number.size, out += number.external_size) {
      encode_number(number, &piece[at], out);
    }
  };
  for_each_piece(buffer, external_bytes(buffer), convert);
}

Count from_external(std::span<const std::byte> in, const Buffer& buffer) {
  const std::byte* next = in.data();
  const auto convert = [&](const Number& number, Count offset, Count length) {
    Piece piece;
    for (Count at = 0; at < length; at += number.size, next += number.external_size) {
      decode_number(number, next, &piece[at]);
    }
    buffer.unpack(offset, length, piece.data());
  };
  return for_each_piece(buffer, std::ssize(in), convert);
}

}  // namespace minimpi
