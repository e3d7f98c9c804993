// What the table in bindings/table/ says of each MPI function. The build turns it into arrays
// that hold no pointers, so that loading the library does not have to touch them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/object.hpp"

namespace minimpi {

/// One C function, the same in every process. A _c form follows its classic form.
enum class FunctionId : std::uint16_t { none = 0 };

/// What the classic and the _c form share. Below 1024.
constexpr int function_number(FunctionId function) {
  return static_cast<int>(function) / 2;
}

constexpr FunctionId function_numbered(int number) {
  return static_cast<FunctionId>(2 * number);
}

/// The place of a parameter in its function's list.
using Position = std::int8_t;
constexpr Position no_position = -1;

/// A group of named constants, such as the lock types. The table numbers them.
enum class Family : std::uint8_t { none };

struct NamedConstant {
  std::uint16_t name_start;
  Family family;
  /// Whether the family's constants combine with `|`.
  bool is_bit;
  int value;

  [[nodiscard]] std::string_view name() const;
};

std::span<const NamedConstant> named_constants();

struct Parameter {
  enum class Sort : std::uint8_t { other, number, rank, tag, buffer, handle };
  /// All but `in` are passed by pointer.
  enum class Direction : std::uint8_t { in, result, changed };

  std::uint16_t name_start;
  Sort sort;
  /// For a handle.
  Kind kind;
  Direction direction;
  bool is_array;
  /// Whether a number has 64 bits rather than 32.
  bool is_wide;
  /// The constants that a number may be.
  Family family;

  [[nodiscard]] std::string_view name() const;
  /// Whether the call gets the value itself, not a pointer.
  [[nodiscard]] bool is_value() const { return direction == Direction::in && !is_array; }
};

/// How a call uses one buffer of the program.
struct BufferUse {
  enum class Access : std::uint8_t {
    read,
    written,
    updated,
    /// Read at the root, and written at the other ranks.
    from_root,
  };

  /// How the count gives the number of items.
  enum class Amount : std::uint8_t {
    /// As it stands. Without a count there is one item, and without a datatype it counts bytes.
    count,
    /// A piece for each rank of the remote group, of the local group, or for each neighbour in one
    /// direction. An array of counts has displacements, or else the pieces lie side by side.
    peers,
    members,
    sources,
    destinations,
    /// This rank's entry in the array of counts.
    own,
    /// A piece for each partition.
    partitions,
  };

  enum class Ranks : std::uint8_t { all, root, not_first };

  Access access;
  Amount amount;
  Ranks ranks;
  Position address;
  Position count;
  Position datatype;
  Position displacements;
  Position partitions;
  /// A bit for each position of a rank. If all of those are MPI_PROC_NULL, the buffer is not used.
  std::uint16_t partners;
};

/// Until when a call may use its buffers.
enum class Until : std::uint8_t {
  call_returns,
  request_completes,
  /// From each MPI_Start to the completion that follows it.
  restart_completes,
  /// The flush, unlock, fence or MPI_Win_complete.
  epoch_ends,
  /// The MPI_File_..._end.
  split_ends,
};

/// A ready send goes as a standard one does.
enum class SendMode : std::uint8_t { none, standard, synchronous, ready, buffered };

struct Traits {
  std::uint16_t name_start;
  std::uint16_t first_parameter;
  std::uint16_t first_buffer;
  std::uint8_t parameter_count;
  std::uint8_t buffer_count;

  Until until;
  /// Of the point-to-point message that it sends, if it sends one.
  SendMode send_mode;
  /// A file, if its errors belong to files even when it is given none. Else the kind of object that
  /// it makes with a handler of the program's choice, which then gets its errors.
  Kind error_owner;
  /// The communicator of a collective.
  Position comm;
  Position root;
  /// The memory that it attaches for buffered sends. Its size in bytes comes next.
  Position attached;

  bool is_collective : 1;
  /// It receives a point-to-point message.
  bool receives : 1;
  /// It only looks whether something has happened, and never waits.
  bool polls : 1;
  /// Programs call it from any thread, whatever level of thread support they asked for.
  bool is_query : 1;
  /// It changes the name of an object.
  bool renames : 1;
  /// The program need not free the handle that it returns.
  bool lends : 1;

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::span<const Parameter> parameters() const;
  [[nodiscard]] std::span<const BufferUse> buffers() const;
};

const Traits& traits_of(FunctionId function);

/// "MPI_Send"
inline std::string_view function_name(FunctionId function) {
  return traits_of(function).name();
}

}  // namespace minimpi
