#include "library/arguments.hpp"

#include <minimpi/layer.h>

#include <map>
#include <mutex>

#include "library/own_calls.hpp"

MPI_Status minimpi_f90_status_ignore;
MPI_Status minimpi_f90_statuses_ignore;

namespace minimpi::fortran {
namespace {

struct Degrees {
  int in = 0;
  int out = 0;
};

Degrees degrees_of(MPI_Comm comm) {
  const OwnCalls own;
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
  const OwnCalls own;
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

int call_handler(MPI_Comm comm, int code) {
  const OwnCalls own;
  PMPI_Comm_call_errhandler(comm, code);
  return code;
}

int call_handler(MPI_File file, int code) {
  const OwnCalls own;
  PMPI_File_call_errhandler(file, code);
  return code;
}

int call_handler(MPI_Win window, int code) {
  const OwnCalls own;
  PMPI_Win_call_errhandler(window, code);
  return code;
}

}  // namespace

void* buffer_argument(void* buffer) {
  if (is_in_place(buffer)) {
    return MPI_IN_PLACE;
  }
  if (is_one_of(buffer, buffer_automatic, minimpi_f90_buffer_automatic)) {
    return MPI_BUFFER_AUTOMATIC;
  }
  return is_one_of(buffer, bottom, minimpi_f90_bottom) ? MPI_BOTTOM : buffer;
}

MPI_Status* status_argument(int* status) {
  const bool is_ignored =
      is_one_of(status, status_ignore, minimpi_f90_status_ignore, minimpi_f08_status_ignore) ||
      is_one_of(status, statuses_ignore, minimpi_f90_statuses_ignore, minimpi_f08_statuses_ignore);
  return is_ignored ? MPI_STATUS_IGNORE : reinterpret_cast<MPI_Status*>(status);
}

int* weights_argument(int* weights) {
  if (is_one_of(weights, unweighted, minimpi_f90_unweighted)) {
    return MPI_UNWEIGHTED;
  }
  const bool is_empty = is_one_of(weights, weights_empty, minimpi_f90_weights_empty);
  return is_empty ? MPI_WEIGHTS_EMPTY : weights;
}

int* error_codes_argument(int* codes) {
  const bool is_ignored = is_one_of(codes, errcodes_ignore, minimpi_f90_errcodes_ignore);
  return is_ignored ? MPI_ERRCODES_IGNORE : codes;
}

// For MPI_COMM_NULL these ask nothing, so that the error comes from the program's own call.

int peers(MPI_Comm comm) {
  const OwnCalls own;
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
  const OwnCalls own;
  int rank = 0;
  return comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

template <class Owner>
int raise_refusal(const Refusal& refusal, const char* call, Owner owner) {
  return call_handler(owner, error_code_for(call, refusal));
}

template <class Owner>
int raise_failure(const char* call, Owner owner) {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return raise_refusal(refusal, call, owner);
  } catch (const std::bad_alloc&) {
    return call_handler(owner, MPI_ERR_NO_MEM);
  }
}

template int raise_refusal(const Refusal&, const char*, MPI_Comm);
template int raise_failure(const char*, MPI_Comm);
template int raise_failure(const char*, MPI_File);
template int raise_failure(const char*, MPI_Win);

DetachedBuffer::~DetachedBuffer() {
  if (variable_ != nullptr) {
    const void* address =
        address_ == MPI_BUFFER_AUTOMATIC ? &minimpi_f90_buffer_automatic : address_;
    *variable_ = reinterpret_cast<MPI_Aint>(address);
  }
}

}  // namespace minimpi::fortran
