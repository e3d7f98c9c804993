// Stretches of memory, and a map that keeps something for each byte of them.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

namespace minimpi {

struct AddressRange {
  std::uintptr_t start;
  std::uintptr_t end;

  auto operator<=>(const AddressRange&) const = default;
  [[nodiscard]] std::size_t bytes() const { return end - start; }
  [[nodiscard]] bool overlaps(const AddressRange& other) const {
    return start < other.end && other.start < end;
  }
  static auto fields(auto& self) { return std::tie(self.start, self.end); }
};

using AddressRanges = std::vector<AddressRange>;

/// `Values` is a container. Bytes for which it is empty take no room.
template <class Values>
class RangeMap {
 public:
  /// Calls `change(values)` for stretches that together make up `range`.
  void update(AddressRange range, const auto& change) {
    if (range.bytes() == 0) {
      return;
    }
    split_at(range.end);
    auto piece = split_at(range.start);
    for (std::uintptr_t at = range.start; at < range.end;) {
      if (piece == pieces_.end() || piece->first > at) {
        const bool is_last = piece == pieces_.end() || piece->first > range.end;
        piece = pieces_.emplace_hint(piece, at, Piece{is_last ? range.end : piece->first, {}});
      }
      at = piece->second.end;
      change(piece->second.values);
      piece = piece->second.values.empty() ? pieces_.erase(piece) : std::next(join_to_left(piece));
    }
    if (piece != pieces_.end()) {
      join_to_left(piece);
    }
  }

  /// Calls `visit(part, value)` for each value of each part of `range`.
  void for_each(AddressRange range, const auto& visit) const {
    auto piece = pieces_.upper_bound(range.start);
    if (piece != pieces_.begin() && std::prev(piece)->second.end > range.start) {
      --piece;
    }
    for (; piece != pieces_.end() && piece->first < range.end; ++piece) {
      const AddressRange part{std::max(piece->first, range.start),
                              std::min(piece->second.end, range.end)};
      for (const auto& value : piece->second.values) {
        visit(part, value);
      }
    }
  }

 private:
  struct Piece {
    std::uintptr_t end;
    Values values;
  };

  /// Returns the first piece from there on.
  auto split_at(std::uintptr_t address) {
    const auto next = pieces_.lower_bound(address);
    if (next == pieces_.begin() || std::prev(next)->second.end <= address) {
      return next;
    }
    Piece& cut = std::prev(next)->second;
    const auto rest = pieces_.emplace_hint(next, address, cut);
    cut.end = address;
    return rest;
  }

  /// Keeps the map small while a loop fills an array, element by element.
  auto join_to_left(auto piece) {
    if (piece == pieces_.begin()) {
      return piece;
    }
    const auto left = std::prev(piece);
    if (left->second.end != piece->first || left->second.values != piece->second.values) {
      return piece;
    }
    left->second.end = piece->second.end;
    pieces_.erase(piece);
    return left;
  }

  /// By their starts.
  std::map<std::uintptr_t, Piece> pieces_;
};

}  // namespace minimpi
