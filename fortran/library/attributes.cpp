#include "library/attributes.hpp"

#include <bit>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace minimpi::fortran {
namespace {

static_assert(std::endian::native == std::endian::little, "C reads some cells as int");

std::mutex cells_mutex;

/// Never destroyed, as the program may use MPI while it exits.
auto& cells() {
  static auto& all = *new std::unordered_map<void*, std::unique_ptr<MPI_Aint>>;
  return all;
}

template <class Integer>
void duplicate_value(const Integer* value, Integer* copy, int* is_copied, int* ierror) {
  *copy = *value;
  *is_copied = 1;
  *ierror = MPI_SUCCESS;
}

}  // namespace

void* new_attribute(MPI_Aint value) {
  auto cell = std::make_unique<MPI_Aint>(value);
  void* address = cell.get();
  const std::scoped_lock lock(cells_mutex);
  cells().emplace(address, std::move(cell));
  return address;
}

void release_attribute(void* attribute) {
  const std::scoped_lock lock(cells_mutex);
  cells().erase(attribute);
}

MPI_Aint attribute_value(void* attribute, int keyval) {
  static constexpr std::array of_integers{MPI_TAG_UB,
                                          MPI_IO,
                                          MPI_HOST,
                                          MPI_WTIME_IS_GLOBAL,
                                          MPI_APPNUM,
                                          MPI_LASTUSEDCODE,
                                          MPI_UNIVERSE_SIZE,
                                          MPI_WIN_DISP_UNIT,
                                          MPI_WIN_CREATE_FLAVOR,
                                          MPI_WIN_MODEL};
  if (std::ranges::count(of_integers, keyval) > 0) {
    return *static_cast<int*>(attribute);
  }
  const std::scoped_lock lock(cells_mutex);
  const bool is_cell = keyval == MPI_WIN_SIZE || cells().contains(attribute);
  return is_cell ? *static_cast<MPI_Aint*>(attribute) : reinterpret_cast<MPI_Aint>(attribute);
}

// The ready-made callbacks are procedures like any other, which a program may also call.
#pragma GCC visibility push(default)
extern "C" {

void mpi_null_copy_fn_(int* /*object*/, int* /*keyval*/, void* /*extra_state*/, void* /*value*/,
                       void* /*copy*/, int* is_copied, int* ierror) {
  *is_copied = 0;
  *ierror = MPI_SUCCESS;
}

void mpi_null_delete_fn_(int* /*object*/, int* /*keyval*/, void* /*value*/, void* /*extra_state*/,
                         int* ierror) {
  *ierror = MPI_SUCCESS;
}

void mpi_dup_fn_(int* /*object*/, int* /*keyval*/, int* /*extra_state*/, const int* value,
                 int* copy, int* is_copied, int* ierror) {
  duplicate_value(value, copy, is_copied, ierror);
}

void mpi_comm_dup_fn_(int* /*object*/, int* /*keyval*/, MPI_Aint* /*extra_state*/,
                      const MPI_Aint* value, MPI_Aint* copy, int* is_copied, int* ierror) {
  duplicate_value(value, copy, is_copied, ierror);
}

[[gnu::alias("mpi_comm_dup_fn_")]] decltype(mpi_comm_dup_fn_) mpi_type_dup_fn_, mpi_win_dup_fn_;
[[gnu::alias("mpi_null_copy_fn_")]] decltype(mpi_null_copy_fn_) mpi_comm_null_copy_fn_,
    mpi_type_null_copy_fn_, mpi_win_null_copy_fn_;
[[gnu::alias("mpi_null_delete_fn_")]] decltype(mpi_null_delete_fn_) mpi_comm_null_delete_fn_,
    mpi_type_null_delete_fn_, mpi_win_null_delete_fn_;
}
#pragma GCC visibility pop

}  // namespace minimpi::fortran
