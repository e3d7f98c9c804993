// Communicators with a grid or a graph. All ranks are equally near, so none is ever reordered.
#include <numeric>

#include "collective/calls.hpp"
#include "construct/calls.hpp"
#include "objects/topology.hpp"

namespace minimpi {
namespace {

/// The first `nodes` ranks get a communicator with this topology.
Ref<Comm> arrange(Comm& comm, int nodes, Topology topology) {
  const Context context = agree_on_context(comm);
  if (comm.rank() >= nodes) {
    return nullptr;
  }
  const auto first = comm.group().processes().begin();
  Ref<Comm> child = make_child(comm, comm.group().derive({first, first + nodes}), context);
  child->topology = std::make_shared<const Topology>(std::move(topology));
  return child;
}

Ref<Comm> arrange_graph(Comm& comm, Topology graph, const Info* info) {
  graph.shape = MPI_DIST_GRAPH;
  Ref<Comm> child = arrange(comm, comm.size(), std::move(graph));
  comm_set_info(*child, info);
  return child;
}

int weight_at(const int* weights, int index) {
  if (weights == MPI_UNWEIGHTED) {
    return 1;
  }
  if (weights == MPI_WEIGHTS_EMPTY) {
    fail(MPI_ERR_ARG, "MPI_WEIGHTS_EMPTY is only for a rank that gives no edges");
  }
  return not_negative(not_null(weights, "weights")[index], "a weight", MPI_ERR_ARG);
}

void take_neighbors(const Comm& comm, const Neighbors& given, std::vector<int>& ranks,
                    std::vector<int>& weights) {
  for (const int rank : array_of(given.ranks, given.count, "the array of neighbours")) {
    weights.push_back(weight_at(given.weights, static_cast<int>(ranks.size())));
    ranks.push_back(comm.checked_peer(rank, "a neighbour"));
  }
}

/// An edge, as one of its ends hears of it.
struct EdgeEnd {
  int is_outgoing;
  int other;
  int weight;
};

std::vector<EdgeEnd> deliver_edges(const std::vector<std::vector<EdgeEnd>>& by_rank, Comm& comm) {
  std::vector<EdgeEnd> out;
  std::vector<Count> out_bytes;
  std::vector<Count> out_starts;
  for (const std::vector<EdgeEnd>& ends : by_rank) {
    out_starts.push_back(std::ssize(out) * Count{sizeof(EdgeEnd)});
    out_bytes.push_back(std::ssize(ends) * Count{sizeof(EdgeEnd)});
    out.insert(out.end(), ends.begin(), ends.end());
  }
  std::vector<Count> in_bytes(comm.size());
  run_blocking(alltoall({out_bytes.data(), 1, MPI_COUNT}, {in_bytes.data(), 1, MPI_COUNT}, comm));
  std::vector<Count> in_starts{0};
  std::partial_sum(in_bytes.begin(), in_bytes.end(), std::back_inserter(in_starts));
  std::vector<EdgeEnd> in(in_starts.back() / sizeof(EdgeEnd));
  run_blocking(alltoall({out.data(), {out_bytes.data(), ""}, {out_starts.data(), ""}, MPI_BYTE},
                        {in.data(), {in_bytes.data(), ""}, {in_starts.data(), ""}, MPI_BYTE},
                        comm));
  return in;
}

}  // namespace

Ref<Comm> cart_create(Comm& comm, int ndims, const int* dims, const int* periods,
                      bool /*reorder*/) {
  not_negative(ndims, "ndims", MPI_ERR_DIMS);
  Topology grid = make_grid(comm.intra(), comm.rank(), array_of(dims, ndims, "dims"),
                            array_of(periods, ndims, "periods"));
  const int nodes = grid.node_count();
  return arrange(comm, nodes, std::move(grid));
}

Ref<Comm> cart_sub(Comm& comm, const int* remains) {
  const Topology& grid = topology_of(comm, MPI_CART);
  const std::vector<int> coordinates = grid.coordinates_of(comm.rank());
  std::vector<int> dims;
  std::vector<int> periods;
  int color = 0;
  for (std::size_t axis = 0; axis < grid.dims.size(); ++axis) {
    if (not_null(remains, "remain_dims")[axis] != 0) {
      dims.push_back(grid.dims[axis]);
      periods.push_back(grid.periods[axis]);
    } else {
      color = color * grid.dims[axis] + coordinates[axis];
    }
  }
  Ref<Comm> child = comm_split(comm, color, comm.rank());
  child->topology =
      std::make_shared<const Topology>(make_grid(*child, child->rank(), dims, periods));
  return child;
}

Ref<Comm> graph_create(Comm& comm, int nodes, const int* edge_ends, const int* edges,
                       bool /*reorder*/) {
  return arrange(comm, nodes, make_graph(comm.intra(), nodes, edge_ends, edges));
}

Ref<Comm> dist_graph_create(Comm& comm, int n, const int* sources, const int* degrees,
                            const int* destinations, const int* weights, const Info* info,
                            bool /*reorder*/) {
  std::vector<std::vector<EdgeEnd>> by_rank(comm.intra().size());
  int edge = 0;
  for (const int source : array_of(sources, n, "sources")) {
    comm.checked_peer(source, "a source");
    const int end = edge + not_negative(*not_null(degrees++, "degrees"), "a degree", MPI_ERR_ARG);
    for (; edge < end; ++edge) {
      const int destination =
          comm.checked_peer(not_null(destinations, "destinations")[edge], "a destination");
      by_rank[source].push_back({1, destination, weight_at(weights, edge)});
      by_rank[destination].push_back({0, source, weight_at(weights, edge)});
    }
  }
  Topology graph;
  graph.is_weighted = weights != MPI_UNWEIGHTED;
  for (const EdgeEnd& end : deliver_edges(by_rank, comm)) {
    (end.is_outgoing != 0 ? graph.destinations : graph.sources).push_back(end.other);
    (end.is_outgoing != 0 ? graph.destination_weights : graph.source_weights).push_back(end.weight);
  }
  return arrange_graph(comm, std::move(graph), info);
}

Ref<Comm> dist_graph_create_adjacent(Comm& comm, const Neighbors& in, const Neighbors& out,
                                     const Info* info, bool /*reorder*/) {
  Topology graph;
  graph.is_weighted = in.weights != MPI_UNWEIGHTED && out.weights != MPI_UNWEIGHTED;
  take_neighbors(comm.intra(), in, graph.sources, graph.source_weights);
  take_neighbors(comm, out, graph.destinations, graph.destination_weights);
  return arrange_graph(comm, std::move(graph), info);
}

}  // namespace minimpi
