// A communicator's board: shared memory on which blocking barriers and reductions meet without
// messages. They go in rounds, and no member leaves a round before all have entered it.
//
// To enter, a member posts a stamp on a line. Short data shares that line; longer data waits on a
// stage. Odd and even rounds use different lines and stages, so a quick member never overwrites
// what a slow one still reads. The ranks and the length choose who folds:
//
//   two ranks                chunk by chunk, each folds the other's operand with its own
//   few ranks, short data    everyone folds all operands: one hop between cores
//   many ranks, short data   the last to arrive folds, and releases the others
//   long data                chunk by chunk, each folds one slice of all stages
//
// The folder of a slice writes the result back into every stage. So each line of a stage has one
// reader at a time, who also writes it; see Drain.
//
// Unlike stamps mean that the members' calls differ. Then the round is abandoned: every member gets
// an error and closes the board for good, so nothing is posted over what another still reads.
#pragma once

#include <optional>

#include "collective/arguments.hpp"
#include "segment/layout.hpp"
#include "segment/shared_block.hpp"

namespace minimpi {

class Board final : public Object {
 public:
  /// Fits the second-level cache several times over.
  static constexpr Count chunk = 131072;

  /// Items of a predefined type, and what to do with them. With none, it is a barrier.
  struct Task {
    const std::byte* own = nullptr;
    /// Only a task that is folded in slices may leave it null.
    std::byte* result = nullptr;
    Count bytes = 0;
    Count count = 0;
    Count extent = 1;
    Kernel kernel = nullptr;
    bool has_padding = false;
  };

  explicit Board(Comm& comm) : comm_(comm), rank_(comm.rank()), size_(comm.size()) {}

  [[nodiscard]] bool is_open() const { return lines_ != nullptr; }
  /// Collective. Opens the board once enough calls have shown that it pays.
  void consider_opening(Count bytes);

  void run(const Task& task);

 private:
  struct alignas(line_pair) Line {
    std::atomic<std::uint64_t> stamp;
    std::array<std::byte, cache_line - sizeof(std::uint64_t)> data;
  };

  /// The part of a chunk that one member folds.
  struct Slice {
    Count first;
    Count end;
  };

  void fold_by_everyone(const Task& task);
  void fold_by_last(const Task& task);
  void fold_in_pair(const Task& task, Count offset, Count bytes, Count count);
  void fold_chunks_in_pair(const Task& task);
  void fold_in_slices(const Task& task);
  [[nodiscard]] Slice own_slice(Count chunk_bytes) const;
  /// Of the chunk at `index`, which was staged for the round that is just over.
  void fold_slice(const Task& task, Count index) const;
  /// Folds what all members have posted in the round that is just over.
  void fold_all(const Task& task, const std::byte* own, std::byte* out) const;

  /// Each enters the round, and returns when it is over. The last member runs `finish` first.
  void meet_everyone();
  template <class Finish>
  void meet_last(Finish finish);

  void begin_round();
  [[nodiscard]] bool has_entered(int member) const;
  template <class Done>
  void wait_for_round(Done is_done) const;
  void ring_all() const;

  /// A member that has entered the round with another stamp than ours.
  [[nodiscard]] std::optional<int> find_unlike() const;
  [[noreturn]] void fail_mismatch();

  /// Member `size_` stands for the result. In a pair, each posts on the line that it has just read,
  /// which is still in its cache.
  [[nodiscard]] Line& line(int member) const {
    return lines_[size_ == 2 ? (round_ + member) % 2 : 2 * member + round_ % 2];
  }
  /// The stamp of the result's line: the latest round that its last member has ended.
  [[nodiscard]] std::atomic<std::uint64_t>& outcome() const {
    return lines_[2 * size_ + round_ % 2].stamp;
  }
  [[nodiscard]] std::byte* stage(int member, std::uint64_t round) const;
  [[nodiscard]] std::byte* place(int member, Count bytes) const;

  Comm& comm_;
  int rank_;
  int size_;
  Line* lines_ = nullptr;
  std::byte* stages_ = nullptr;
  std::atomic<std::uint64_t>* arrivals_ = nullptr;
  std::uint64_t round_ = 0;
  std::uint64_t pair_rounds_ = 0;
  /// The round, the call and its length.
  std::uint64_t stamp_ = 0;

  /// The number of the collective that last tried to open it, on which all members agree.
  std::uint32_t tried_at_ = 0;
  std::optional<SharedBlock> block_;
};

}  // namespace minimpi
