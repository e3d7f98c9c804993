#include "collective/board.hpp"

#include "collective/calls.hpp"

namespace minimpi {
namespace {

/// Opening costs as much as tens of short collectives, and many communicators make only a few.
constexpr std::uint32_t calls_before_opening = 8;
/// Each is a mapping, of which Linux allows a process 65,530.
constexpr int most_boards = 1024;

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

}  // namespace minimpi
