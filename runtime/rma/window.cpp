// Making, asking about and freeing windows.
#include <algorithm>

#include "collective/calls.hpp"
#include "collective/sharing.hpp"
#include "construct/calls.hpp"
#include "heap/blocks.hpp"
#include "objects/attributes.hpp"
#include "rma/calls.hpp"

namespace minimpi {
namespace {

/// What a rank tells the others of its memory.
struct Exposed {
  /// An address in its process, or for allocated memory an offset in the block.
  Count place;
  Count size;
  Count unit;
  /// 0 unless the program's own memory lies in the shared heap.
  SharedPlace in_heap;
};

bool is_allocated(int flavor) {
  return flavor == MPI_WIN_FLAVOR_ALLOCATE || flavor == MPI_WIN_FLAVOR_SHARED;
}

Count address_number(const void* address) {
  return static_cast<Count>(handle_number(address));
}

Ref<Window> make_window(int flavor, void* base, Count size, Count unit, const Info* info,
                        Comm& comm) {
  not_negative(size, "size", MPI_ERR_SIZE);
  if (unit <= 0) {
    fail(MPI_ERR_DISP, "disp_unit is ", unit, "; it must be 1 or more");
  }
  return make<Window>(flavor, WindowMember{displaced(base, 0), size, unit}, info, comm.intra());
}

std::tuple<void*, Ref<Window>> with_base(const Ref<Window>& window) {
  return {window->members[window->comm->rank()].base, window};
}

AttachedMemory& own_attached_memory(const Window& window) {
  if (window.flavor != MPI_WIN_FLAVOR_DYNAMIC) {
    fail(MPI_ERR_RMA_FLAVOR, "the window must come from MPI_Win_create_dynamic");
  }
  return window.attached(window.comm->rank());
}

}  // namespace

Window::Window(int its_flavor, const WindowMember& own, const Info* info, Comm& parent)
    : Scope(kind),
      flavor(its_flavor),
      hints{{"no_locks", "false"},
            {"accumulate_ordering", "rar,raw,war,waw"},
            {"accumulate_ops", "same_op_no_op"},
            {"mpi_accumulate_granularity", "0"},
            {"same_size", "false"},
            {"same_disp_unit", "false"},
            {"alloc_shared_noncontig", "false"}} {
  hints.update(hints_of(info));
  hints.set("mpi_memory_alloc_kinds", memory_kinds);
  comm = private_copy(parent);
  comm->name = "the window";
  share_memory(own, info);
  if (!is_allocated(flavor)) {
    find_reach();
  }
  define_attributes();
  if (is_observed()) {
    notify(&Observer::on_expose, *this, members[comm->rank()].base, own.size);
  }
}

void Window::share_memory(const WindowMember& own, const Info* info) {
  const bool is_contiguous =
      flavor == MPI_WIN_FLAVOR_SHARED && !hints.says("alloc_shared_noncontig");
  const Count alignment = is_allocated(flavor) && !is_contiguous
                              ? std::max<Count>(asked_alignment(info), line_pair)
                              : 1;
  const Count attached_bytes = flavor == MPI_WIN_FLAVOR_DYNAMIC ? sizeof(AttachedMemory) : 0;
  const Count notes_offset =
      round_up(comm->size() * (Count{sizeof(WindowControl)} + attached_bytes), line_pair);
  Count total = notes_offset + comm->size() * policy.window_note_bytes;
  Count own_offset = 0;
  if (is_allocated(flavor)) {
    // Each process maps the block at another address, and so aligns its part by itself.
    const std::vector<Count> rooms = allgather_value(checked_sum(own.size, alignment - 1), *comm);
    total = round_up(total, sysconf(_SC_PAGESIZE));
    for (int rank = 0; rank < comm->size(); ++rank) {
      own_offset = rank == comm->rank() ? total : own_offset;
      total = checked_sum(total, rooms[rank]);
    }
  }
  block_ = share_block(*comm, total);
  notes_ = block_->data() + notes_offset;

  std::byte* const zero = is_allocated(flavor) ? block_->data() : nullptr;
  const Count own_address = is_allocated(flavor)
                                ? round_up(address_number(zero) + own_offset, alignment)
                                : address_number(own.base);
  const Exposed own_part{own_address - address_number(zero), own.size, own.unit,
                         place_in_heap(own.base, own.size)};
  for (const Exposed& exposed : allgather_value(own_part, *comm)) {
    const bool is_own = std::ssize(members) == comm->rank();
    const bool is_viewed = !is_own && exposed.in_heap != 0;
    members.push_back(
        {is_viewed ? view_of(exposed.in_heap, exposed.size) : displaced(zero, exposed.place),
         exposed.size, exposed.unit,
         is_allocated(flavor) || is_own || is_viewed ? Reach::direct : Reach::attached});
  }
}

void Window::find_reach() {
  // Each rank tries to read its neighbour's copy of this.
  static const std::byte sample{};
  const int next = (comm->rank() + 1) % comm->size();
  std::byte copy{};
  const bool could_read =
      read_attached(comm->process_of(next), allgather_value(&sample, *comm)[next], &copy, 1);
  const bool is_denied = std::ranges::count(allgather_value(int{could_read}, *comm), 0) > 0;
  if (is_denied) {
    start_serving_memory();
    for (WindowMember& member : members) {
      member.reach = member.reach == Reach::attached ? Reach::served : member.reach;
    }
  }
}

void Window::define_attributes() {
  static int model = MPI_WIN_UNIFIED;
  WindowMember& own = members[comm->rank()];
  classic_unit_ = std::in_range<int>(own.unit) ? static_cast<int>(own.unit) : MPI_UNDEFINED;
  const Attributes attributes(*this);
  attributes.predefine(MPI_WIN_BASE, own.base);
  attributes.predefine(MPI_WIN_SIZE, &own.size);
  attributes.predefine(MPI_WIN_DISP_UNIT, &classic_unit_);
  attributes.predefine(MPI_WIN_CREATE_FLAVOR, &flavor);
  attributes.predefine(MPI_WIN_MODEL, &model);
}

Ref<Window> win_create(void* base, Count size, Count unit, const Info* info, Comm& comm) {
  if (base == nullptr && size > 0) {
    fail(MPI_ERR_BASE, "base is a null pointer, but size is ", size);
  }
  return make_window(MPI_WIN_FLAVOR_CREATE, base, size, unit, info, comm);
}

std::tuple<void*, Ref<Window>> win_allocate(Count size, Count unit, const Info* info, Comm& comm) {
  return with_base(make_window(MPI_WIN_FLAVOR_ALLOCATE, nullptr, size, unit, info, comm));
}

std::tuple<void*, Ref<Window>> win_allocate_shared(Count size, Count unit, const Info* info,
                                                   Comm& comm) {
  if (spans_nodes(comm)) {
    fail(MPI_ERR_RMA_SHARED, comm.describe(),
         " has ranks on several nodes, which share no memory; ",
         "split it first, with MPI_Comm_split_type and MPI_COMM_TYPE_SHARED");
  }
  return with_base(make_window(MPI_WIN_FLAVOR_SHARED, nullptr, size, unit, info, comm));
}

Ref<Window> win_create_dynamic(const Info* info, Comm& comm) {
  return make_window(MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info, comm);
}

void win_attach(Window& window, void* base, Count size) {
  AttachedMemory& attached = own_attached_memory(window);
  if (not_negative(size, "size", MPI_ERR_SIZE) > 0 && base == nullptr) {
    fail(MPI_ERR_BASE, "base is a null pointer, but size is ", size);
  }
  const BriefHold hold(window.control(window.comm->rank()).update_lock, window.comm->group());
  attached.attach(address_number(base), size);
  if (is_observed()) {
    notify(&Observer::on_expose, window, base, size);
  }
}

void win_detach(Window& window, const void* base) {
  AttachedMemory& attached = own_attached_memory(window);
  const BriefHold hold(window.control(window.comm->rank()).update_lock, window.comm->group());
  attached.detach(address_number(base));
  if (is_observed()) {
    notify(&Observer::on_detach, window, base);
  }
}

std::tuple<Count, Count, void*> win_shared_query(Window& window, int rank) {
  if (window.flavor == MPI_WIN_FLAVOR_DYNAMIC) {
    fail(MPI_ERR_RMA_FLAVOR, "a dynamic window has no memory to query");
  }
  if (rank == MPI_PROC_NULL) {
    const auto first = std::ranges::find_if(
        window.members, [](const WindowMember& member) { return member.size > 0; });
    rank = first != window.members.end() ? static_cast<int>(first - window.members.begin()) : 0;
  }
  const WindowMember& member = window.checked_member(rank, "rank");
  if (member.reach != Reach::direct ||
      node_of(window.comm->process_of(rank)) != node_of(job.process) ||
      (member.size == 0 && window.hints.says("alloc_shared_noncontig"))) {
    return {0, member.unit, nullptr};
  }
  return {member.size, member.unit, member.base};
}

Ref<Group> win_get_group(const Window& window) {
  return comm_group(*window.comm);
}

void win_set_info(Window& window, const Info* info) {
  Hints given = hints_of(info);
  given.erase("alloc_shared_noncontig");
  given.erase("mpi_memory_alloc_kinds");
  window.hints.update(given);
}

Ref<Info> win_get_info(const Window& window) {
  return make<Info>(window.hints);
}

void win_free(MPI_Win& handle) {
  auto& window = lookup<Window>(handle);
  if (is_observed()) {
    notify(&Observer::on_window_free, window);
  }
  check_no_epoch(window);
  Attributes(window).clear();
  run_blocking(barrier(*window.comm));
  free_handle<Window>(handle);
}

}  // namespace minimpi
