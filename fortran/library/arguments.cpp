#include "library/arguments.hpp"

#include <map>
#include <mutex>

// The common blocks of mpif.h, aligned as gfortran expects.
alignas(16) int minimpi_bottom_;
alignas(16) int minimpi_in_place_;
alignas(16) int minimpi_buffer_automatic_;
alignas(16) int minimpi_errcodes_ignore_;
alignas(16) int minimpi_unweighted_;
alignas(16) int minimpi_weights_empty_;
alignas(16) char minimpi_argv_null_;
alignas(16) char minimpi_argvs_null_;
alignas(32) MPI_Status minimpi_status_ignore_;
alignas(32) MPI_Status minimpi_statuses_ignore_;

namespace minimpi::fortran {
namespace {

struct Degrees {
  int in = 0;
  int out = 0;
};

Degrees degrees_of(MPI_Comm comm) {
  Degrees degrees;
  int topology = MPI_UNDEFINED;
  int answer = 0;
  if (comm != MPI_COMM_NULL) {
    PMPI_Topo_test(comm, &topology);
  }
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &answer);
    degrees = {2 * answer, 2 * answer};
  } else if (topology == MPI_GRAPH) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, &answer);
    degrees = {answer, answer};
  } else if (topology == MPI_DIST_GRAPH) {
    PMPI_Dist_graph_neighbors_count(comm, &degrees.in, &degrees.out, &answer);
  }
  return degrees;
}

int error_code_for(const char* call, const Refusal& refusal) {
  static std::mutex mutex;
  static std::map<int, int> code_of_class;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = code_of_class.try_emplace(refusal.error_class, refusal.error_class);
  if (is_new) {
    PMPI_Add_error_code(refusal.error_class, &entry->second);
  }
  PMPI_Add_error_string(entry->second, (std::string(call) + ": " + refusal.reason).c_str());
  return entry->second;
}

}  // namespace

void* buffer_argument(void* buffer) {
  if (is_in_place(buffer)) {
    return MPI_IN_PLACE;
  }
  if (is_one_of(buffer, minimpi_f90_buffer_automatic, minimpi_buffer_automatic_)) {
    return MPI_BUFFER_AUTOMATIC;
  }
  return is_one_of(buffer, minimpi_f90_bottom, minimpi_bottom_) ? MPI_BOTTOM : buffer;
}

MPI_Status* status_argument(int* status) {
  const bool is_ignored = is_one_of(status, minimpi_f90_status_ignore, minimpi_status_ignore_,
                                    minimpi_f08_status_ignore, minimpi_f90_statuses_ignore,
                                    minimpi_statuses_ignore_, minimpi_f08_statuses_ignore);
  return is_ignored ? MPI_STATUS_IGNORE : reinterpret_cast<MPI_Status*>(status);
}

int* weights_argument(int* weights) {
  if (is_one_of(weights, minimpi_f90_unweighted, minimpi_unweighted_)) {
    return MPI_UNWEIGHTED;
  }
  const bool is_empty = is_one_of(weights, minimpi_f90_weights_empty, minimpi_weights_empty_);
  return is_empty ? MPI_WEIGHTS_EMPTY : weights;
}

int* error_codes_argument(int* codes) {
  const bool is_ignored = is_one_of(codes, minimpi_f90_errcodes_ignore, minimpi_errcodes_ignore_);
  return is_ignored ? MPI_ERRCODES_IGNORE : codes;
}

// For MPI_COMM_NULL these ask nothing, so that the error comes from the program's own call.

int peers(MPI_Comm comm) {
  int is_inter = 0;
  int size = 0;
  if (comm != MPI_COMM_NULL && PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS) {
    (is_inter != 0 ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &size);
  }
  return size;
}

int indegree(MPI_Comm comm) {
  return degrees_of(comm).in;
}

int outdegree(MPI_Comm comm) {
  return degrees_of(comm).out;
}

bool is_root(int root, MPI_Comm comm) {
  int rank = 0;
  return comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

int Refusal::raise(const char* call, MPI_Comm comm) const {
  const int code = error_code_for(call, *this);
  PMPI_Comm_call_errhandler(comm, code);
  return code;
}

int Refusal::raise(const char* call, MPI_File file) const {
  const int code = error_code_for(call, *this);
  PMPI_File_call_errhandler(file, code);
  return code;
}

int Refusal::raise(const char* call, MPI_Win window) const {
  const int code = error_code_for(call, *this);
  PMPI_Win_call_errhandler(window, code);
  return code;
}

DetachedBuffer::~DetachedBuffer() {
  if (variable_ != nullptr) {
    const void* address =
        address_ == MPI_BUFFER_AUTOMATIC ? &minimpi_f90_buffer_automatic : address_;
    *variable_ = reinterpret_cast<MPI_Aint>(address);
  }
}

}  // namespace minimpi::fortran
