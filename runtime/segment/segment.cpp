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

/// Where each part starts.
struct Offsets {
  explicit Offsets(int capacity) {
    const auto place = [&](std::size_t bytes) {
      const auto pages = round_up(static_cast<Count>(bytes), sysconf(_SC_PAGESIZE));
      return std::exchange(end, end + pages);
    };
    place(sizeof(Header));
    records = place(capacity * sizeof(ProcessRecord));
    mailboxes = place(capacity * sizeof(Mailbox));
    belts = place(capacity * sizeof(Belt));
    for (std::size_t size = 0; size < cell_classes.size(); ++size) {
      cells[size] =
          place(capacity * cells_per_process(cell_classes[size]) * cell_classes[size].stride);
    }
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
    return {OpenFile{descriptor}, ipc::read_write, static_cast<ipc::offset_t>(offset), bytes};
  } catch (const ipc::interprocess_exception& error) {
    fail(MPI_ERR_NO_MEM, "cannot map ", bytes,
         " bytes of shared memory (see ulimit -v): ", error.what());
  }
}

Segment::Segment(const JobSettings& settings) : descriptor_(memfd_create("minimpi", MFD_CLOEXEC)) {
  const int capacity = std::min(settings.first_ranks + spawn_room, max_processes);
  const Offsets offsets(capacity);
  if (descriptor_ < 0 || ftruncate(descriptor_, offsets.end) != 0) {
    fail_with_errno(MPI_ERR_NO_MEM, "cannot create the shared segment (see ulimit -f and -n)");
  }
  map(capacity);

  Header& made = header();
  made.version = layout_version;
  made.settings = settings;
  made.capacity = capacity;
  made.records = reinterpret_cast<ProcessRecord*>(displaced(&made, offsets.records));
  made.mailboxes = reinterpret_cast<Mailbox*>(displaced(&made, offsets.mailboxes));
  made.belts = reinterpret_cast<Belt*>(displaced(&made, offsets.belts));
  for (std::size_t size = 0; size < cell_classes.size(); ++size) {
    made.pools[size].cells = displaced(&made, offsets.cells[size]);
  }
  made.blocks_end = offsets.end;
  made.live_processes = settings.first_ranks;
  for (int rank = 0; rank < settings.first_ranks; ++rank) {
    record(process_at(rank)).world_size = settings.first_ranks;
  }
}

Segment::Segment(int descriptor) : descriptor_(descriptor) {
  struct {
    std::uint32_t version;
    JobSettings settings;
    int capacity;
  } start{};
  if (pread(descriptor, &start, sizeof start, 0) != sizeof start ||
      start.version != layout_version) {
    fail(MPI_ERR_OTHER, "mpiexec and the library are from different releases of minimpi (layout ",
         start.version, " against ", layout_version, "); use both from one install");
  }
  map(start.capacity);
}

Segment::~Segment() {
  close(descriptor_);
}

void Segment::protect_data() const {
  const Offsets offsets(header().capacity);
  mprotect(header().belts.get(), offsets.end - offsets.belts, PROT_READ);
}

void Segment::map(int capacity) {
  region_ = map_shared(descriptor_, 0, Offsets(capacity).end);
  // A core dump would touch, and so allocate, every page.
  madvise(region_.get_address(), region_.get_size(), MADV_DONTDUMP);
}

}  // namespace minimpi
