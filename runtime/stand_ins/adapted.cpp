#include "stand_ins/adapted.hpp"

#include <minimpi/layer.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <set>
#include <vector>

namespace minimpi::stand_in {
namespace {

int raise_error(int code) {
  standard.Comm_call_errhandler(MPI_COMM_SELF, code);
  return code;
}

/// While one lives, traces leave this thread's calls out.
struct OwnCalls {
  OwnCalls() { minimpi_count_own_calls(1); }
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { minimpi_count_own_calls(-1); }
};

/// A subarray's integers end with its order. Before that, a distributed array's have a list each of
/// distributions, block sizes and processes.
void convert_contents(MPI_Datatype type, int* integers) {
  const OwnCalls own;
  MPI_Count count = 0;
  MPI_Count unused = 0;
  int combiner = 0;
  standard.Type_get_envelope_c(type, &count, &unused, &unused, &unused, &combiner);
  if (combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY) {
    integers[count - 1] = Order::out(integers[count - 1]);
  }
  if (combiner == MPI_COMBINER_DARRAY) {
    const int dimensions = integers[2];
    int* const distributions = integers + count - 1 - 3 * dimensions;
    int* const block_sizes = distributions + dimensions;
    std::transform(distributions, block_sizes, distributions, Distribution::out);
    std::transform(block_sizes, block_sizes + dimensions, block_sizes, BlockSize::out);
  }
}

int degree(MPI_Comm comm, bool is_inward) {
  const OwnCalls own;
  int topology = MPI_UNDEFINED;
  int in = 0;
  int out = 0;
  int other = 0;
  if (comm != MPI_COMM_NULL) {
    standard.Topo_test(comm, &topology);
  }
  if (topology == MPI_CART) {
    standard.Cartdim_get(comm, &other);
    return 2 * other;
  }
  if (topology == MPI_GRAPH) {
    standard.Comm_rank(comm, &other);
    standard.Graph_neighbors_count(comm, other, &in);
    return in;
  }
  if (topology == MPI_DIST_GRAPH) {
    standard.Dist_graph_neighbors_count(comm, &in, &out, &other);
  }
  return is_inward ? in : out;
}

/// An integer with this value, for as long as the process runs.
void* lasting_integer(int value) {
  static std::mutex mutex;
  static auto& integers = *new std::set<int>;
  const std::scoped_lock lock(mutex);
  return const_cast<int*>(&*integers.insert(value).first);
}

}  // namespace

int get_version(int* version, int* subversion) {
  const int code = standard.Get_version(version, subversion);
  if (code == MPI_SUCCESS) {
    *version = theirs::version;
    *subversion = theirs::subversion;
  }
  return code;
}

int get_library_version(char* version, int* length) {
  char ours[MPI_MAX_LIBRARY_VERSION_STRING];
  const int code = standard.Get_library_version(version != nullptr ? ours : nullptr, length);
  if (code == MPI_SUCCESS) {
    std::snprintf(version, sizeof ours, "%sserved by %.200s", theirs::version_start, ours);
  }
  return code;
}

int abi_get_version(int* major, int* minor) {
  const int code = standard.Abi_get_version(major, minor);
  if (code == MPI_SUCCESS) {
    *major = -1;
    *minor = -1;
  }
  return code;
}

int type_get_contents(MPI_Datatype type, int most_integers, int most_addresses, int most_types,
                      int* integers, MPI_Aint* addresses, MPI_Datatype* types) {
  const int code = standard.Type_get_contents(type, most_integers, most_addresses, most_types,
                                              integers, addresses, types);
  if (code == MPI_SUCCESS) {
    convert_contents(type, integers);
  }
  return code;
}

int type_get_contents(MPI_Datatype type, MPI_Count most_integers, MPI_Count most_addresses,
                      MPI_Count most_counts, MPI_Count most_types, int* integers,
                      MPI_Aint* addresses, MPI_Count* counts, MPI_Datatype* types) {
  const int code = standard.Type_get_contents_c(type, most_integers, most_addresses, most_counts,
                                                most_types, integers, addresses, counts, types);
  if (code == MPI_SUCCESS) {
    convert_contents(type, integers);
  }
  return code;
}

int type_create_struct(int count, const int* lengths, const MPI_Aint* displacements,
                       const MPI_Datatype* types, MPI_Datatype* made) {
  const auto is_marker = [](MPI_Datatype type) {
    return number_of(type) == lower_bound_marker || number_of(type) == upper_bound_marker;
  };
  if (count <= 0 || lengths == nullptr || displacements == nullptr || types == nullptr ||
      std::none_of(types, types + count, is_marker)) {
    return standard.Type_create_struct(count, lengths, displacements, types, made);
  }
  // The markers become empty blocks, and the bounds are set afterwards.
  std::vector<int> plain_lengths(lengths, lengths + count);
  std::vector<MPI_Datatype> plain_types(types, types + count);
  std::vector<MPI_Aint> lower_bounds;
  std::vector<MPI_Aint> upper_bounds;
  for (int index = 0; index < count; ++index) {
    if (is_marker(types[index])) {
      const bool is_lower = number_of(types[index]) == lower_bound_marker;
      (is_lower ? lower_bounds : upper_bounds).push_back(displacements[index]);
      plain_lengths[index] = 0;
      plain_types[index] = MPI_BYTE;
    }
  }
  MPI_Datatype plain = MPI_DATATYPE_NULL;
  int code = standard.Type_create_struct(count, plain_lengths.data(), displacements,
                                         plain_types.data(), &plain);
  if (code == MPI_SUCCESS) {
    MPI_Aint lb = 0;
    MPI_Aint extent = 0;
    standard.Type_get_extent(plain, &lb, &extent);
    const MPI_Aint ub = upper_bounds.empty() ? lb + extent : std::ranges::max(upper_bounds);
    lb = lower_bounds.empty() ? lb : std::ranges::min(lower_bounds);
    code = standard.Type_create_resized(plain, lb, ub - lb, made);
    standard.Type_free(&plain);
  }
  return code;
}

int sum_bounds(MPI_Datatype type, int of_lb, int of_extent, MPI_Aint* result) {
  MPI_Aint lb = 0;
  const int code = standard.Type_get_extent(type, &lb, result);
  if (code == MPI_SUCCESS) {
    *result = lb * of_lb + *result * of_extent;
  }
  return code;
}

int copy_status(const TheirStatus* from, TheirStatus* to) {
  if (Crossing<Status>::is_absent(from) || Crossing<Status>::is_absent(to)) {
    return raise_error(MPI_ERR_ARG);
  }
  *to = *from;
  return MPI_SUCCESS;
}

// For MPI_COMM_NULL these ask nothing, so that the error comes from the program's own call.

int peers(MPI_Comm comm) {
  const OwnCalls own;
  int is_inter = 0;
  int size = 0;
  if (comm != MPI_COMM_NULL && standard.Comm_test_inter(comm, &is_inter) == MPI_SUCCESS) {
    (is_inter != 0 ? standard.Comm_remote_size : standard.Comm_size)(comm, &size);
  }
  return size;
}

int indegree(MPI_Comm comm) {
  return degree(comm, true);
}

int outdegree(MPI_Comm comm) {
  return degree(comm, false);
}

bool is_root(int root, MPI_Comm comm) {
  const OwnCalls own;
  int rank = 0;
  return comm != MPI_COMM_NULL && standard.Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

MPI_Count sum_of(const int* numbers, int count) {
  MPI_Count sum = 0;
  for (int index = 0; numbers != nullptr && index < count; ++index) {
    sum += std::max(numbers[index], 0);
  }
  return sum;
}

AttributeResult::~AttributeResult() {
  if (attribute_ == this) {
    return;
  }
  int (*convert)(int) = nullptr;
  if (keyval_ == MPI_IO || keyval_ == MPI_HOST) {
    convert = Rank::out;
  } else if (keyval_ == MPI_LASTUSEDCODE) {
    convert = Error::out;
  } else if (keyval_ == MPI_WIN_CREATE_FLAVOR) {
    convert = Flavor::out;
  } else if (keyval_ == MPI_WIN_MODEL) {
    convert = MemoryModel::out;
  }
  *variable_ =
      convert != nullptr ? lasting_integer(convert(*static_cast<int*>(attribute_))) : attribute_;
}

void convert_detached(int code, void* address) {
  auto** buffer = static_cast<void**>(address);
  if (code == MPI_SUCCESS && *buffer == MPI_BUFFER_AUTOMATIC) {
    *buffer = reinterpret_cast<void*>(theirs::buffer_automatic);
  }
}

bool is_their_own_class(int code) {
  return code_in(code) == MPI_ERR_OTHER && code != code_out(MPI_ERR_OTHER);
}

}  // namespace minimpi::stand_in
