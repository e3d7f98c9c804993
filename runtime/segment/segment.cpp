#include "segment/segment.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/counts.hpp"
#include "base/error.hpp"

namespace minimpi {
namespace {

namespace ipc = boost::interprocess;

/// Lets mapped_region map a descriptor that has no name.
struct OpenFile {
  int descriptor;
  [[nodiscard]] ipc::mapping_handle_t get_mapping_handle() const { return {descriptor, false}; }
};

/// Where each part of some homes starts, after `before` bytes of something else.
struct Offsets {
  Offsets(std::size_t before, int homes) {
    const auto place = [&](std::size_t bytes) {
      static const Count page = sysconf(_SC_PAGESIZE);
      return std::exchange(end, end + round_up(static_cast<Count>(bytes), page));
    };
    place(before);
    records = place(homes * sizeof(ProcessRecord));
    mailboxes = place(homes * sizeof(Mailbox));
    belts = place(homes * sizeof(Belt));
    for (std::size_t size = 0; size < cell_classes.size(); ++size) {
      cells[size] = place(homes * cell_bytes(size));
    }
  }

  static Count cell_bytes(std::size_t size) {
    return static_cast<Count>(cells_per_process(cell_classes[size]) * cell_classes[size].stride);
  }

  [[nodiscard]] Home home_in(const ipc::mapped_region& region, int index) const {
    const auto at = [&](Count offset) { return displaced(region.get_address(), offset); };
    return {reinterpret_cast<ProcessRecord*>(at(records)) + index,
            reinterpret_cast<Mailbox*>(at(mailboxes)) + index,
            reinterpret_cast<Belt*>(at(belts)) + index,
            {at(cells[0] + index * cell_bytes(0)), at(cells[1] + index * cell_bytes(1))}};
  }

  Count end = 0;
  Count records;
  Count mailboxes;
  Count belts;
  std::array<Count, cell_classes.size()> cells{};
};

}  // namespace

ipc::mapped_region map_shared(int descriptor, std::uint64_t offset, std::size_t bytes) {
  try {
    ipc::mapped_region region(OpenFile{descriptor}, ipc::read_write,
                              static_cast<ipc::offset_t>(offset), bytes);
    madvise(region.get_address(), bytes, MADV_DONTDUMP);
    return region;
  } catch (const ipc::interprocess_exception& error) {
    fail(MPI_ERR_NO_MEM, "cannot map ", bytes, " bytes of shared memory: ", error.what(),
         describe_memory_limit());
  }
}

Segment::Segment(const JobSettings& settings) : descriptor_(memfd_create("minimpi", MFD_CLOEXEC)) {
  if (descriptor_ < 0) {
    fail_with_errno(MPI_ERR_NO_MEM, "cannot create the shared segment (see ulimit -n)");
  }
  const Count bytes = Offsets(sizeof(Header), settings.first_ranks).end;
  resize_shared(descriptor_, bytes);
  region_ = map_shared(descriptor_, 0, bytes);

  Header& made = header();
  made.version = layout_version;
  made.settings = settings;
  made.homes = settings.first_ranks;
  made.live_processes = settings.first_ranks;
  made.free_space.end = bytes;
  for (int rank = 0; rank < settings.first_ranks; ++rank) {
    home(rank).record->world_size = settings.first_ranks;
    home(rank).record->program_size = settings.first_ranks;
  }
}

Segment::Segment(int descriptor) : descriptor_(descriptor) {
  struct {
    std::uint32_t version;
    JobSettings settings;
  } start{};
  if (pread(descriptor, &start, sizeof start, 0) != sizeof start ||
      start.version != layout_version) {
    fail(MPI_ERR_OTHER, "mpiexec and the library are from different releases of minimpi (layout ",
         start.version, " against ", layout_version, "); use both from one install");
  }
  region_ = map_shared(descriptor_, 0, Offsets(sizeof(Header), start.settings.first_ranks).end);
}

Segment::~Segment() {
  close(descriptor_);
}

Home Segment::home(int number) const {
  const int first_ranks = header().settings.first_ranks;
  if (number < first_ranks) {
    return Offsets(sizeof(Header), first_ranks).home_in(region_, number);
  }
  static const Offsets alone(0, 1);
  later_homes_.resize(std::max<std::size_t>(later_homes_.size(), number - first_ranks + 1));
  ipc::mapped_region& region = later_homes_[number - first_ranks];
  if (region.get_address() == nullptr) {
    region = map_shared(descriptor_, header().home_places[number], alone.end);
  }
  return alone.home_in(region, 0);
}

void Segment::release_heap(ProcessIndex process) const {
  HeapList& heap = mailbox(process).heap;
  if (heap.is_changing.exchange(false)) {
    heap.count = 0;  // Its blocks last until the job ends.
  }
  while (heap.count > 0) {
    const HeapList::Block& block = heap.blocks[--heap.count];
    release(block.place, block.bytes);
  }
}

int Segment::add_home() const {
  header().home_places[header().homes] = allocate(Offsets(0, 1).end);
  home(header().homes).record->phase = Phase::finalized;  // Nobody lives there yet.
  return header().homes++;
}

}  // namespace minimpi
