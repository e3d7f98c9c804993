#include "collective/board.hpp"

#include <algorithm>

#include "collective/calls.hpp"
#include "collective/order.hpp"
#include "message/progress.hpp"
#include "segment/bell.hpp"

namespace minimpi {
namespace {

/// Opening costs as much as tens of short collectives, and many communicators make only a few.
constexpr std::uint32_t calls_before_opening = 8;
/// Each is a mapping, of which Linux allows a process 65,530.
constexpr int most_boards = 1024;

/// Up to here, reading every member's line is quicker than a second hop through the last one.
constexpr int most_members_for_everyone = 16;
constexpr Count most_bytes_for_everyone = 4096;
/// Above this in all, sharing the work is worth a second round.
constexpr Count most_bytes_for_last = 65536;
/// Two ranks gain nothing from slices, which move as many lines between their cores.
constexpr Count pair_chunk = 65536;
constexpr Count shortest_slice = 1024;

/// Untouched pages end the prefetching that runs past a stage, and the odd lines keep the stages in
/// different cache sets.
constexpr Count stage_stride = Board::chunk + 8192 + 4 * line_pair;

// A stamp, from the top: the round, the low bits of the call's tag, the low bits of its length.
constexpr int round_shift = 56;
constexpr int tag_shift = 32;
constexpr std::uint64_t call_mask = (std::uint64_t{1} << round_shift) - 1;
constexpr int stamped_tags = 1 << (round_shift - tag_shift);
/// An outcome that ends every round.
constexpr std::uint64_t abandoned = UINT64_MAX;

Count chunk_at(Count index, Count bytes) {
  return std::min(Board::chunk, bytes - index * Board::chunk);
}

/// Only pairs have padding. Folding a pair with itself copies just its fields.
void copy_result(const Board::Task& task, Count offset, const std::byte* from, Count bytes) {
  if (task.has_padding) {
    task.kernel(from, from, task.result + offset, divide_up(bytes, task.extent));
  } else {
    copy_bytes(task.result + offset, from, bytes);
  }
}

bool is_sliced(int members, Count bytes) {
  return members * bytes > most_bytes_for_last && bytes > shortest_slice;
}

[[gnu::always_inline]] inline Board::Task task_for(const Buffer& own, std::byte* result,
                                                   MPI_Op op) {
  const Datatype& type = *own.type;
  // The padding after the last pair may lie outside the program's buffer.
  const Count bytes = own.count == 0 ? 0 : (own.count - 1) * type.extent() + type.true_extent();
  return {own.base,
          result,
          bytes,
          own.count,
          type.extent(),
          Reduction(lookup<Op>(op), *own.type).kernel(),
          type.size() != type.extent()};
}

/// Null if the call has to go by messages.
Board* open_board(Comm& comm, Count bytes) {
  auto* board = static_cast<Board*>(comm.board.get());
  if (board != nullptr && board->is_open()) [[likely]] {
    return board;
  }
  if (comm.is_inter() || comm.size() == 1 || is_checked() || job.header->settings.is_seeded) {
    return nullptr;
  }
  if (board == nullptr) {
    comm.board = board = new Board(comm);
  }
  board->consider_opening(bytes);
  return board->is_open() ? board : nullptr;
}

}  // namespace

void Board::consider_opening(Count bytes) {
  const bool was_closed = block_.has_value();
  if (was_closed ||
      (comm_.collectives_started - tried_at_ < calls_before_opening && bytes <= chunk)) {
    return;
  }
  tried_at_ = comm_.collectives_started;
  const Count lines = 2 * (size_ + 1) + 1;
  const Count block_bytes = lines * Count{sizeof(Line)} + 2 * (size_ + 1) * stage_stride;
  const bool reserves = rank_ == 0 && job.header->live_blocks < most_boards;
  const auto found = broadcast_value(reserves ? SharedBlock::reserve(block_bytes) : 0, 0, comm_);
  if (found != 0) {
    lines_ = reinterpret_cast<Line*>(block_.emplace(found, block_bytes, size_).data());
    arrivals_ = &lines_[lines - 1].stamp;
    stages_ = reinterpret_cast<std::byte*>(lines_ + lines);
  }
}

inline std::byte* Board::stage(int member, std::uint64_t round) const {
  return stages_ + (2 * member + round % 2) * stage_stride;
}

inline std::byte* Board::place(int member, Count bytes) const {
  return bytes <= Count{sizeof(Line::data)} ? line(member).data.data() : stage(member, round_);
}

inline void Board::begin_round() {
  stamp_ = ++round_ << round_shift | (stamp_ & call_mask);
}

inline bool Board::has_entered(int member) const {
  // Pairs with the release in meet_everyone() and meet_last().
  return (line(member).stamp.load(std::memory_order_acquire) ^ stamp_) >> round_shift == 0;
}

inline void Board::ring_all() const {
  full_fence();
  for (int member = 0; member < size_; ++member) {
    ring(job.mailboxes[comm_.process_of(member)].bell);
  }
}

std::optional<int> Board::find_unlike() const {
  for (int member = 0; member < size_; ++member) {
    const std::uint64_t difference = line(member).stamp ^ stamp_;
    if (difference != 0 && difference >> round_shift == 0) {
      return member;
    }
  }
  return std::nullopt;
}

void Board::fail_mismatch() {
  outcome() = abandoned;
  ring_all();
  const int member = find_unlike().value();
  const std::uint64_t theirs = line(member).stamp;
  lines_ = nullptr;
  while (transport->advance()) {  // A message may show what that member called before.
  }
  const std::uint32_t number = comm_.collectives_started - 1;
  const Origin ours = Call::current().origin();
  const int our_tag = collective_tag(number, ours);
  const int their_tag =
      (our_tag & -stamped_tags) | static_cast<int>((theirs & call_mask) >> tag_shift);
  const std::string their_call = text(process_name(comm_.process_of(member)), " called ",
                                      function_name(their_tag % (1 << function_bits)));
  if (their_tag == our_tag) {
    fail(MPI_ERR_TRUNCATE, their_call, " with ", static_cast<std::uint32_t>(theirs),
         " bytes, and this rank with ", static_cast<std::uint32_t>(stamp_));
  }
  if (const std::optional<Origin> met = recent_collective(comm_, their_tag)) {
    fail(MPI_ERR_OTHER, "different collectives meet: ", their_call, " where this rank called ",
         function_name(met->signature), " (", mark_site(job.process, met->site), ")");
  }
  fail(MPI_ERR_OTHER, "different collectives meet: ",
       find_mismatch(comm_, our_tag, ours)
           .value_or(their_call + " after other collectives than this rank"));
}

template <class Done>
inline void Board::wait_for_round(Done is_done) const {
  wait_until(is_done, [&](WaitReport& report) {
    for (int member = 0; member < size_; ++member) {
      if (!has_entered(member)) {
        report.needs(comm_.process_of(member));
      }
    }
    explain_collective(
        report, comm_, comm_.collectives_started - 1,
        comm_
            .recent_collectives[(comm_.collectives_started - 1) % comm_.recent_collectives.size()]);
  });
}

inline void Board::meet_everyone() {
  line(rank_).stamp.store(stamp_, std::memory_order_release);
  for (int member = 0; member < size_; ++member) {
    if (member != rank_) {
      wait_for_round([&] { return has_entered(member); });
      if (line(member).stamp.load(std::memory_order_relaxed) != stamp_) [[unlikely]] {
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

inline void Board::fold_all(const Task& task, const std::byte* own, std::byte* out) const {
  // What this member has posted may have moved to the cache of one that read it.
  const auto operand = [&](int member) {
    return member == rank_ ? own : place(member, task.bytes);
  };
  const std::byte* total = operand(0);
  for (int member = 1; member < size_ && task.count > 0; ++member) {
    task.kernel(total, operand(member), out, task.count);
    total = out;
  }
}

void Board::fold_by_everyone(const Task& task) {
  std::array<std::byte, most_bytes_for_everyone> own;  // The result may overwrite the original.
  begin_round();
  copy_bytes(place(rank_, task.bytes), task.own, task.bytes);
  copy_bytes(own.data(), task.own, task.bytes);
  meet_everyone();
  fold_all(task, own.data(), task.result);
}

void Board::fold_by_last(const Task& task) {
  begin_round();
  copy_bytes(place(rank_, task.bytes), task.own, task.bytes);
  meet_last([&] { fold_all(task, task.own, place(size_, task.bytes)); });
  copy_result(task, 0, place(size_, task.bytes), task.bytes);
}

[[gnu::always_inline]] inline void Board::fold_in_pair(const Task& task, Count offset, Count bytes,
                                                       Count count) {
  begin_round();
  const std::byte* const own = task.own + offset;
  std::byte* ours = line(rank_).data.data();
  const std::byte* theirs = line(1 - rank_).data.data();
  const bool is_staged = bytes > Count{sizeof(Line::data)};
  if (is_staged) {  // The stages change hands as the lines do.
    ours = stage(size_, pair_rounds_ + rank_);
    theirs = stage(size_, pair_rounds_ + rank_ + 1);
  }
  copy_bytes(ours, own, bytes);
  meet_everyone();
  pair_rounds_ += is_staged ? 1 : 0;
  if (count > 0) {
    task.kernel(rank_ == 0 ? own : theirs, rank_ == 0 ? theirs : own, task.result + offset, count);
  }
}

void Board::fold_chunks_in_pair(const Task& task) {
  for (Count offset = 0; offset < task.bytes; offset += pair_chunk) {
    const Count bytes = std::min(pair_chunk, task.bytes - offset);
    fold_in_pair(task, offset, bytes, divide_up(bytes, task.extent));
  }
}

Board::Slice Board::own_slice(Count chunk_bytes) const {
  const Count width = round_up(divide_up(chunk_bytes, size_), shortest_slice);
  return {std::min(rank_ * width, chunk_bytes), std::min((rank_ + 1) * width, chunk_bytes)};
}

void Board::fold_slice(const Task& task, Count index) const {
  const auto [first, end] = own_slice(chunk_at(index, task.bytes));
  if (first == end) {
    return;
  }
  const Count count = divide_up(end - first, task.extent);
  const Count offset = index * chunk + first;
  // Each total overwrites a staged operand, which also takes those lines from their writer.
  const std::byte* total = rank_ == 0 ? task.own + offset : stage(0, round_) + first;
  for (int member = 1; member < size_; ++member) {
    std::byte* const out = stage(member == rank_ ? member - 1 : member, round_) + first;
    task.kernel(total, member == rank_ ? task.own + offset : out, out, count);
    total = out;
  }
  for (int member = 0; member < size_; ++member) {
    std::byte* const theirs = stage(member, round_) + first;
    if (member != rank_ && theirs != total) {
      std::memcpy(theirs, total, end - first);
    }
  }
  if (task.result != nullptr) {
    copy_result(task, offset, total, end - first);
  }
}

void Board::fold_in_slices(const Task& task) {
  const Count chunks = divide_up(task.bytes, chunk);
  const auto for_others_slices = [&](Count index, auto visit) {
    const Count bytes = chunk_at(index, task.bytes);
    const auto [first, end] = own_slice(bytes);
    visit(index * chunk, stage(rank_, round_ + 1), first);
    visit(index * chunk + end, stage(rank_, round_ + 1) + end, bytes - end);
  };
  // Between two rounds, a member folds one chunk. It copies the one before out of its other stage,
  // and refills that with the one after.
  for (Count index = -1; index <= chunks; ++index) {
    if (index >= 0 && index < chunks) {
      fold_slice(task, index);
    }
    if (index >= 1 && task.result != nullptr) {
      for_others_slices(index - 1, [&](Count offset, std::byte* staged, Count bytes) {
        copy_result(task, offset, staged, bytes);
      });
    }
    if (index + 1 < chunks) {
      for_others_slices(index + 1, [&](Count offset, std::byte* staged, Count bytes) {
        std::memcpy(staged, task.own + offset, bytes);
      });
    }
    if (index < chunks) {
      begin_round();
      meet_last([] {});
    }
  }
}

[[gnu::always_inline]] inline void Board::run(const Task& task) {
  const auto tag = collective_tag(enrol_collective(comm_), Call::current().origin()) % stamped_tags;
  stamp_ = static_cast<std::uint64_t>(tag) << tag_shift | static_cast<std::uint32_t>(task.bytes);
  if (size_ == 2 && task.bytes <= pair_chunk) {
    fold_in_pair(task, 0, task.bytes, task.count);
  } else if (size_ == 2) {
    fold_chunks_in_pair(task);
  } else if (size_ <= most_members_for_everyone && size_ * task.bytes <= most_bytes_for_everyone) {
    fold_by_everyone(task);
  } else if (is_sliced(size_, task.bytes)) {
    fold_in_slices(task);
  } else {
    fold_by_last(task);
  }
}

void blocking_barrier(Comm& comm) {
  if (Board* board = open_board(comm, 0)) {
    board->run({});
  } else {
    run_blocking(barrier(comm));
  }
}

void blocking_allreduce(const Operands& operands, Comm& comm) {
  const Buffer result = operands.result();
  const Board::Task task =
      task_for(operands.send == MPI_IN_PLACE ? result : operands.sent(), result.base, operands.op);
  if (Board* board = task.kernel != nullptr ? open_board(comm, task.bytes) : nullptr) {
    board->run(task);
  } else {
    run_blocking(allreduce(operands, comm));
  }
}

void blocking_reduce(const Operands& operands, int root, Comm& comm) {
  // By messages, long data would pass through every rank in turn.
  if (!comm.is_inter() && comm.size() > 2) {
    const Board::Task task = role_in(comm, root) == Role::root
                                 ? task_for(operands.own(), operands.result().base, operands.op)
                                 : task_for(operands.sent(), nullptr, operands.op);
    const bool is_wanted = task.kernel != nullptr && is_sliced(comm.size(), task.bytes);
    if (Board* board = is_wanted ? open_board(comm, task.bytes) : nullptr) {
      board->run(task);
      return;
    }
  }
  run_blocking(reduce(operands, root, comm));
}

}  // namespace minimpi
