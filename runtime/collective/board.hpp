// A communicator's board: shared memory on which blocking barriers and reductions meet without
// messages. They go in rounds, and no member leaves a round before all have entered it.
//
// To enter, a member posts a stamp on a cache line of its own. Short data shares that line; longer
// data waits on a stage. Odd and even rounds use different lines and stages, so a quick member
// never overwrites what a slow one still reads. folds.hpp says what is done with the data.
//
// A stamp names the round, the call and its length. So unlike stamps mean that the members' calls
// differ. Then the round is abandoned: every member gets an error and closes the board for good, so
// nothing is posted over what another still reads.
#pragma once

#include <memory>
#include <optional>

#include "collective/order.hpp"
#include "message/progress.hpp"
#include "segment/bell.hpp"
#include "segment/shared_block.hpp"

namespace minimpi {

class Board final : public Object {
 public:
  /// The room on a stage. It fits the second-level cache several times over.
  static constexpr Count chunk = 131072;
  /// Up to here, reading every member's line is quicker than a second hop through the last one.
  static constexpr int most_members_for_everyone = 16;

  struct alignas(line_pair) Line {
    std::atomic<std::uint64_t> stamp;
    std::array<std::byte, cache_line - sizeof(std::uint64_t)> data;
  };

  explicit Board(Comm& comm) : comm_(comm), rank_(comm.rank()), size_(comm.size()) {}

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_open_for(Count bytes) const {
    return lines_ != nullptr && (stages_ != nullptr || bytes <= Count{sizeof(Line::data)});
  }
  /// Collective. Gets the lines, and the stages if the data needs them, once enough calls have
  /// shown that it pays. Where memory is short it does without.
  void consider_opening(Count bytes);

  /// Makes the stamp of the current call.
  [[gnu::always_inline]] void begin_call(Count bytes) {
    const auto tag =
        collective_tag(enrol_collective(comm_), Call::current().function()) % stamped_tags;
    stamp_ = static_cast<std::uint64_t>(tag) << tag_shift | static_cast<std::uint32_t>(bytes);
  }

  void begin_round() { stamp_ = ++round_ << round_shift | (stamp_ & call_mask); }
  [[nodiscard]] std::uint64_t round() const { return round_; }

  /// Each enters the round, and returns when it is over. In the first, every member looks at every
  /// stamp. In the second, the last to arrive runs `finish`, and then releases the others.
  void meet_everyone();
  template <class Finish>
  void meet_last(Finish finish);
  /// Whichever of the two is quicker, with nothing to finish.
  void meet() {
    size_ <= most_members_for_everyone ? meet_everyone() : meet_last([] {});
  }

  /// Whether a member's buffers lay in the shared heap in an earlier call. All get the same answer,
  /// so that a program with no such buffers never spends a round on asking.
  bool has_seen_mapped(bool is_own_mapped) {
    std::atomic<std::uint64_t>& since = lines_[2 * size_ + 3].stamp;
    if (std::uint64_t never = 0; is_own_mapped && since == never) {
      since.compare_exchange_strong(never, round_ + 1);
    }
    return since - 1 < round_;
  }

  /// Member size() stands for the result. In a pair, each posts on the line that it has just read,
  /// which is still in its cache.
  [[nodiscard]] Line& line(int member) const {
    return lines_[size_ == 2 ? (round_ + member) % 2 : 2 * member + round_ % 2];
  }
  [[nodiscard]] std::byte* stage(int member, std::uint64_t round) const {
    return stages_ + (2 * member + round % 2) * stage_stride;
  }
  /// Where a member's data of that length lies in this round.
  [[nodiscard]] std::byte* place(int member, Count bytes) const {
    return bytes <= Count{sizeof(Line::data)} ? line(member).data.data() : stage(member, round_);
  }

  /// The rounds in which a pair has used the stages, which change hands as the lines do.
  std::uint64_t pair_rounds = 0;

 private:
  /// Untouched pages end the prefetching that runs past a stage, and the odd lines keep the stages
  /// in different cache sets.
  static constexpr Count stage_stride = chunk + 8192 + 4 * line_pair;

  // A stamp, from the top: the round, the low bits of the call's tag, the low bits of its length.
  static constexpr int round_shift = 56;
  static constexpr int tag_shift = 32;
  static constexpr std::uint64_t call_mask = (std::uint64_t{1} << round_shift) - 1;
  static constexpr int stamped_tags = 1 << (round_shift - tag_shift);
  /// An outcome that ends every round.
  static constexpr std::uint64_t abandoned = UINT64_MAX;

  static bool is_same_round(const std::atomic<std::uint64_t>& stamp, std::uint64_t own) {
    // Pairs with the release in meet_everyone() and meet_last().
    return (stamp.load(std::memory_order_acquire) ^ own) >> round_shift == 0;
  }
  /// The stamp of the result's line: the latest round that its last member has ended.
  [[nodiscard]] std::atomic<std::uint64_t>& outcome() const {
    return lines_[2 * size_ + round_ % 2].stamp;
  }

  template <class Done>
  void wait_for_round(Done is_done) const {
    wait_until(is_done, [&](WaitReport& report) { explain(report); });
  }

  static bool is_drowsy() {
    return state_of(job.mailbox->bell.load(std::memory_order_relaxed)) != BellState::awake;
  }

  void ring_all() const {
    full_fence();
    for (int member = 0; member < size_; ++member) {
      ring(job.mailbox_of(comm_.process_of(member)).bell);
    }
  }

  void open_lines();
  void open_stages(Count bytes);

  // These are in board_reports.cpp.
  void explain(WaitReport& report) const;
  /// A member that has entered the round with another stamp than ours.
  [[nodiscard]] std::optional<int> find_unlike() const;
  [[noreturn]] void fail_mismatch();

  Comm& comm_;
  int rank_;
  int size_;
  Line* lines_ = nullptr;
  std::byte* stages_ = nullptr;
  std::atomic<std::uint64_t>* arrivals_ = nullptr;
  std::uint64_t round_ = 0;
  std::uint64_t stamp_ = 0;

  /// The number of the collective that last failed to get memory, on which all members agree.
  std::uint32_t refused_at_ = 0;
  std::unique_ptr<SharedBlock> line_block_;
  std::unique_ptr<SharedBlock> stage_block_;
};

[[gnu::always_inline]] inline void Board::meet_everyone() {
  const std::uint64_t own = stamp_;
  line(rank_).stamp.store(own, std::memory_order_release);
  for (int step = 1, member = rank_; step < size_; ++step) {
    member = member + 1 < size_ ? member + 1 : 0;
    const std::atomic<std::uint64_t>& theirs = line(member).stamp;
    if (theirs.load(std::memory_order_acquire) != own) {
      // That member may never come. So before a sleep, look whether another's call differs.
      wait_for_round([this, &theirs, own, has_unlike = false]() mutable {
        return is_same_round(theirs, own) ||
               (has_unlike = has_unlike || (is_drowsy() && find_unlike()));
      });
      if (theirs.load(std::memory_order_relaxed) != own) [[unlikely]] {
        fail_mismatch();
      }
    }
  }
  // Nobody can go on before all have entered, so ringing can wait until then. By now the stamp has
  // left, and the fence costs little.
  ring_all();
}

template <class Finish>
void Board::meet_last(Finish finish) {
  line(rank_).stamp.store(stamp_, std::memory_order_release);
  const bool is_last = arrivals_->fetch_add(1) % size_ + 1 == static_cast<std::uint64_t>(size_);
  // Among few members, one with shorter data may sleep in meet_everyone(), and then none is last.
  if ((is_last || size_ <= most_members_for_everyone) && find_unlike()) [[unlikely]] {
    fail_mismatch();
  }
  if (!is_last) {
    wait_for_round([&] { return outcome().load(std::memory_order_acquire) >= round_; });
    if (outcome() == abandoned) [[unlikely]] {
      fail_mismatch();
    }
    return;
  }
  finish();
  outcome().store(round_, std::memory_order_release);
  ring_all();
}

}  // namespace minimpi
