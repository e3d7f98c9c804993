#include "collective/board.hpp"

#include "collective/sharing.hpp"

namespace minimpi {
namespace {

/// Opening costs as much as tens of short collectives, and many communicators make only a few.
constexpr std::uint32_t calls_before_opening = 8;

/// The lines of a board on few ranks take one page, so this is enough for a thousand boards.
constexpr Count line_budget = 4 << 20;
/// The stages of all boards may take this much, or in a large job enough for three boards of all.
constexpr Count least_stage_budget = 32 << 20;
constexpr Count stage_budget_a_process = 1 << 20;

}  // namespace

void Board::consider_opening(Count bytes) {
  const bool was_closed = line_block_ && lines_ == nullptr;
  if (was_closed ||
      (comm_.collectives_started - refused_at_ < calls_before_opening && bytes <= chunk)) {
    return;
  }
  try {
    if (lines_ == nullptr) {
      open_lines();
    }
    if (!is_open_for(bytes)) {
      open_stages(bytes);
    }
  } catch (const Error& error) {
    if (error.code() != MPI_ERR_NO_MEM) {
      throw;
    }
    refused_at_ = comm_.collectives_started;
  }
}

void Board::open_lines() {
  const Count lines = 2 * (size_ + 1) + 2;
  line_block_ =
      share_block(comm_, lines * Count{sizeof(Line)}, {&job.header->board_line_bytes, line_budget});
  lines_ = reinterpret_cast<Line*>(line_block_->data());
  arrivals_ = &lines_[lines - 2].stamp;
}

void Board::open_stages(Count bytes) {
  // A member whose data is short by mistake is waiting on the lines, and has to be met there.
  begin_call(bytes);
  begin_round();
  meet();

  const Count budget = std::max(least_stage_budget, job.header->homes * stage_budget_a_process);
  stage_block_ =
      share_block(comm_, 2 * (size_ + 1) * stage_stride, {&job.header->board_stage_bytes, budget});
  stages_ = stage_block_->data();
}

}  // namespace minimpi
