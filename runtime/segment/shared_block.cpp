#include "segment/shared_block.hpp"

#include <unistd.h>

#include <boost/intrusive/list.hpp>

#include "segment/job.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

using Blocks = boost::intrusive::list<SharedBlock, boost::intrusive::constant_time_size<false>>;

Blocks& blocks_in_use() {
  static auto* const blocks = new Blocks;
  return *blocks;
}

}  // namespace

SharedBlock::SharedBlock(SharedPlace place, Count bytes, Budget budget)
    : place_(place),
      whole_bytes_(round_up(std::min<Count>(bytes, INT64_MAX / 2) + Count{cache_line},
                            sysconf(_SC_PAGESIZE))),
      budget_(budget) {
  Blocks& blocks = blocks_in_use();
  const bool is_new = place == 0;
  try {
    if (is_new && budget.used != nullptr &&
        budget.used->fetch_add(whole_bytes_) + whole_bytes_ > budget.limit) {
      fail(MPI_ERR_NO_MEM, "the budget of ", budget.limit, " bytes is spent");
    }
    place_ = is_new ? job.segment->allocate(whole_bytes_) : place;
    region_ = map_shared(job.segment->descriptor(), place_, whole_bytes_);
  } catch (...) {
    if (is_new) {
      release();
    }
    throw;
  }
  ++users();
  blocks.push_back(*this);
}

std::atomic<int>& SharedBlock::users() const {
  return *reinterpret_cast<std::atomic<int>*>(data() + whole_bytes_ - cache_line);
}

void SharedBlock::leave() {
  if (is_linked()) {
    unlink();
    if (--users() == 0) {
      release();
    }
  }
}

void SharedBlock::release() const {
  if (place_ != 0) {
    job.segment->release(place_, whole_bytes_);
  }
  if (budget_.used != nullptr) {
    *budget_.used -= whole_bytes_;
  }
}

void SharedBlock::leave_all() {
  while (!blocks_in_use().empty()) {
    blocks_in_use().front().leave();
  }
}

std::byte* SharedBlock::of_whole_job(std::atomic<SharedPlace>& place, Count bytes) {
  SharedPlace known = place;
  auto block = std::make_unique<SharedBlock>(known, bytes);
  if (known == 0 && !place.compare_exchange_strong(known, block->place())) {
    block = std::make_unique<SharedBlock>(known, bytes);
  }
  ++block->users();  // For the job itself, which never leaves.
  // Never destroyed, but reachable, or a leak checker would report it to the user.
  static auto& kept = *new std::vector<std::unique_ptr<SharedBlock>>;
  return kept.emplace_back(std::move(block))->data();
}

}  // namespace minimpi
