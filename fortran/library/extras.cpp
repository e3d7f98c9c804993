#include "library/extras.hpp"

#include <mutex>
#include <string>
#include <utility>

#include "library/own_calls.hpp"

#include "library/arguments.hpp"

extern "C" void minimpi_flush_output();

namespace minimpi::fortran {
namespace {

void register_types() {
  MPI_Info info = MPI_INFO_NULL;
  PMPI_Abi_get_fortran_info(&info);
  if (info == MPI_INFO_NULL) {
    PMPI_Info_create(&info);
    for (const std::string type : {"logical", "integer", "real"}) {
      PMPI_Info_set(info, ("mpi_" + type + "_size").c_str(), "4");
    }
    PMPI_Info_set(info, "mpi_double_precision_size", "8");
    for (const std::string type :
         {"logical1", "logical2", "logical4", "logical8", "logical16", "integer1", "integer2",
          "integer4", "integer8", "integer16", "real2", "real4", "real8", "real16", "complex4",
          "complex8", "complex16", "complex32", "double_complex"}) {
      const bool is_half_precision = type == "real2" || type == "complex4";
      PMPI_Info_set(info, ("mpi_" + type + "_supported").c_str(),
                    is_half_precision ? "false" : "true");
    }
    PMPI_Abi_set_fortran_info(info);
  }
  PMPI_Info_free(&info);
}

void register_logicals() {
  int true_value = 1;
  int false_value = 0;
  int is_set = 0;
  PMPI_Abi_get_fortran_booleans(sizeof(int), &true_value, &false_value, &is_set);
  if (is_set == 0) {
    true_value = 1;
    false_value = 0;
    PMPI_Abi_set_fortran_booleans(sizeof(int), &true_value, &false_value);
  }
}

/// The ABI leaves it to the Fortran layer to tell the C library what its compiler is like.
void register_compiler() {
  static std::once_flag once;
  std::call_once(once, [] {
    const OwnCalls own;
    register_types();
    register_logicals();
  });
}

int after_starting(int code) {
  if (code == MPI_SUCCESS) {
    register_compiler();
  }
  return code;
}

std::vector<MPI_Aint> widened(const int* numbers, int count) {
  return {numbers, numbers + std::max(count, 0)};
}

/// Stores what `choose(lb, extent)` gives, or MPI_UNDEFINED if that does not fit.
int query_bounds(MPI_Datatype type, int* result, MPI_Aint (*choose)(MPI_Aint, MPI_Aint)) {
  MPI_Aint lb = 0;
  MPI_Aint extent = 0;
  const int code = PMPI_Type_get_extent(type, &lb, &extent);
  const MPI_Aint chosen = choose(lb, extent);
  *result = std::in_range<int>(chosen) ? static_cast<int>(chosen) : MPI_UNDEFINED;
  return code;
}

}  // namespace

int init() {
  return after_starting(PMPI_Init(nullptr, nullptr));
}

int init_thread(int required, int* provided) {
  return after_starting(PMPI_Init_thread(nullptr, nullptr, required, provided));
}

int session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session* session) {
  return after_starting(PMPI_Session_init(info, errhandler, session));
}

int flush_and_abort(MPI_Comm comm, int code) {
  minimpi_flush_output();
  return PMPI_Abort(comm, code);
}

int abi_get_fortran_info(MPI_Info* info) {
  register_compiler();
  return PMPI_Abi_get_fortran_info(info);
}

int abi_get_fortran_booleans(int size, void* true_value, void* false_value, int* is_set) {
  register_compiler();
  return PMPI_Abi_get_fortran_booleans(size, true_value, false_value, is_set);
}

int copy_status(const MPI_Status* from, MPI_Status* to) {
  if (from == MPI_STATUS_IGNORE || to == MPI_STATUS_IGNORE) {
    const Refusal refusal{MPI_ERR_ARG, "MPI_STATUS_IGNORE is not a status"};
    return raise_refusal(refusal, "converting a status", MPI_COMM_SELF);
  }
  *to = *from;
  return MPI_SUCCESS;
}

int narrow_address(const void* location, int* address) {
  MPI_Aint whole = 0;
  const int code = PMPI_Get_address(location, &whole);
  *address = static_cast<int>(whole);
  return code;
}

int type_hindexed(int count, const int* lengths, const int* displacements, MPI_Datatype old,
                  MPI_Datatype* type) {
  return PMPI_Type_create_hindexed(count, lengths, widened(displacements, count).data(), old, type);
}

int type_struct(int count, const int* lengths, const int* displacements, const MPI_Datatype* types,
                MPI_Datatype* type) {
  return PMPI_Type_create_struct(count, lengths, widened(displacements, count).data(), types, type);
}

int type_extent(MPI_Datatype type, int* extent) {
  return query_bounds(type, extent, [](MPI_Aint /*lb*/, MPI_Aint width) { return width; });
}

int type_lb(MPI_Datatype type, int* displacement) {
  return query_bounds(type, displacement, [](MPI_Aint lb, MPI_Aint /*width*/) { return lb; });
}

int type_ub(MPI_Datatype type, int* displacement) {
  return query_bounds(type, displacement, [](MPI_Aint lb, MPI_Aint width) { return lb + width; });
}

}  // namespace minimpi::fortran
