#include "segment/shared_block.hpp"

#include <fcntl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <list>

#include "segment/job.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

/// Follows the data, at the end of the last page.
struct Trailer {
  std::atomic<int> users_gone;
};

Count whole_size(Count bytes) {
  return round_up(bytes + Count{cache_line}, sysconf(_SC_PAGESIZE));
}

Count machine_memory() {
  struct sysinfo machine{};
  sysinfo(&machine);
  return static_cast<Count>((machine.totalram + machine.totalswap) * machine.mem_unit);
}

}  // namespace

SharedBlock::Place SharedBlock::reserve(Count bytes) {
  if (bytes > machine_memory()) {
    fail(MPI_ERR_NO_MEM, bytes, " bytes of shared memory are more than the machine's ",
         machine_memory());
  }
  const Count size = whole_size(bytes);
  const Place place = job.header->blocks_end.fetch_add(size);
  // Unlike ftruncate, this cannot shrink a file that another process has just grown further.
  if (fallocate(job.segment->descriptor(), 0, static_cast<off_t>(place) + size - 1, 1) != 0) {
    fail_with_errno(MPI_ERR_NO_MEM, text("cannot add ", size, " bytes to the shared segment"));
  }
  ++job.header->live_blocks;
  return place;
}

std::byte* SharedBlock::of_whole_job(std::atomic<Place>& place, Count bytes) {
  if (Place none = 0; place == 0) {
    const Place ours = reserve(bytes);
    if (!place.compare_exchange_strong(none, ours)) {
      const SharedBlock unused(ours, bytes, 1);
    }
  }
  static auto* const kept = new std::list<SharedBlock>;
  return kept->emplace_back(place, bytes, 0).data();
}

SharedBlock::SharedBlock(Place place, Count bytes, int users)
    : place_(place),
      users_(users),
      region_(map_shared(job.segment->descriptor(), place, whole_size(bytes))) {}

SharedBlock::~SharedBlock() {
  auto& trailer = *reinterpret_cast<Trailer*>(data() + region_.get_size() - cache_line);
  if (++trailer.users_gone == users_) {
    fallocate(job.segment->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(place_), static_cast<off_t>(region_.get_size()));
    --job.header->live_blocks;
  }
}

}  // namespace minimpi
