#include "objects/topology.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/counts.hpp"

namespace minimpi {
namespace {

/// As many items as there is room for.
void copy_some(std::span<const int> items, int room, int* out, const char* name) {
  const Count length = std::min<Count>(room, std::ssize(items));
  std::copy_n(items.begin(), length, array_of(out, length, name).begin());
}

void copy_dimensions(std::span<const int> items, int room, int* out, const char* name) {
  if (room < std::ssize(items)) {
    fail(MPI_ERR_ARG, "maxdims is ", room, ", but the grid has ",
         counted(std::ssize(items), "dimension"));
  }
  copy_some(items, room, out, name);
}

int wrapped(Count coordinate, int length) {
  return static_cast<int>((coordinate % length + length) % length);
}

int shifted(const Topology& grid, int rank, int direction, Count distance) {
  const int length = grid.dims[direction];
  const int from = grid.coordinates_of(rank)[direction];
  const int to = wrapped(from + distance, length);
  if (to != from + distance && grid.periods[direction] == 0) {
    return MPI_PROC_NULL;
  }
  const int stride =
      std::accumulate(grid.dims.begin() + direction + 1, grid.dims.end(), 1, std::multiplies());
  return rank + (to - from) * stride;
}

std::span<const int> edges_of(const Topology& graph, int node) {
  checked_rank(node, graph.node_count(), "rank", "the graph");
  const int first = node == 0 ? 0 : graph.edge_ends[node - 1];
  return std::span(graph.edges).subspan(first, graph.edge_ends[node] - first);
}

/// Searches the ways to write a number as a product of falling factors, for the one whose largest
/// and smallest are closest; of those, for the one whose smallest is largest.
class Factoring {
 public:
  Factoring(int number, int places) : trial_(places, 1) {
    for (int divisor = 1; divisor <= number / divisor; ++divisor) {
      if (number % divisor == 0) {
        divisors_.push_back(divisor);
        divisors_.push_back(number / divisor);
      }
    }
    std::ranges::sort(divisors_);
    divisors_.erase(std::unique(divisors_.begin(), divisors_.end()), divisors_.end());
    search(0, number);
  }

  [[nodiscard]] const std::vector<int>& best() const { return best_; }

 private:
  static int spread(const std::vector<int>& factors) { return factors.front() - factors.back(); }

  void search(std::size_t place, int rest) {
    if (rest == 1) {
      if (best_.empty() ||
          std::pair(spread(trial_), -trial_.back()) < std::pair(spread(best_), -best_.back())) {
        best_ = trial_;
      }
      return;
    }
    if (place == trial_.size()) {
      return;
    }
    for (const int factor : divisors_) {
      if (factor > (place == 0 ? rest : trial_[place - 1])) {
        break;
      }
      const bool may_win = best_.empty() || (place == 0 ? factor - best_.front()
                                                        : trial_[0] - factor) <= spread(best_);
      if (factor > 1 && rest % factor == 0 && may_win) {
        trial_[place] = factor;
        search(place + 1, rest / factor);
        trial_[place] = 1;
      }
    }
  }

  std::vector<int> divisors_;
  std::vector<int> trial_;
  std::vector<int> best_;
};

}  // namespace

int Topology::node_count() const {
  return shape == MPI_CART ? std::accumulate(dims.begin(), dims.end(), 1, std::multiplies())
                           : static_cast<int>(edge_ends.size());
}

std::vector<int> Topology::coordinates_of(int rank) const {
  std::vector<int> coordinates(dims.size());
  for (auto direction = std::ssize(dims) - 1; direction >= 0; --direction) {
    coordinates[direction] = rank % dims[direction];
    rank /= dims[direction];
  }
  return coordinates;
}

Topology make_grid(const Comm& comm, int rank, std::span<const int> dims,
                   std::span<const int> periods) {
  Topology grid;
  grid.shape = MPI_CART;
  Count nodes = 1;
  for (std::size_t direction = 0; direction < dims.size(); ++direction) {
    if (dims[direction] <= 0) {
      fail(MPI_ERR_DIMS, "dims[", direction, "] is ", dims[direction], "; it must be 1 or more");
    }
    nodes *= dims[direction];
    if (nodes > comm.size()) {
      fail(MPI_ERR_ARG, "the grid needs more than the ", counted(comm.size(), "rank"), " of ",
           comm.describe());
    }
    grid.dims.push_back(dims[direction]);
    grid.periods.push_back(periods[direction] != 0 ? 1 : 0);
  }
  for (int direction = 0; direction < std::ssize(dims) && rank < nodes; ++direction) {
    grid.sources.push_back(shifted(grid, rank, direction, -1));
    grid.sources.push_back(shifted(grid, rank, direction, 1));
  }
  grid.destinations = grid.sources;
  return grid;
}

Topology make_graph(const Comm& comm, int nodes, const int* edge_ends, const int* edges) {
  if (nodes > comm.size()) {
    fail(MPI_ERR_ARG, "the graph has ", nodes, " nodes, but ", comm.describe(), " has only ",
         counted(comm.size(), "rank"));
  }
  Topology graph;
  graph.shape = MPI_GRAPH;
  int edge_count = 0;
  for (const int end : array_of(edge_ends, nodes, "index")) {
    if (end < edge_count) {
      fail(MPI_ERR_ARG, "index falls from ", edge_count, " to ", end, "; it holds running totals");
    }
    edge_count = graph.edge_ends.emplace_back(end);
  }
  for (const int edge : array_of(edges, edge_count, "edges")) {
    graph.edges.push_back(checked_rank(edge, nodes, "an edge", "the graph"));
  }
  if (comm.rank() < nodes) {
    const std::span own = edges_of(graph, comm.rank());
    graph.sources.assign(own.begin(), own.end());
    graph.destinations = graph.sources;
  }
  return graph;
}

const Topology& topology_of(const Comm& comm, int shape) {
  if (topo_test(comm) != shape) {
    fail(MPI_ERR_TOPOLOGY, comm.describe(), " has no ",
         shape == MPI_CART    ? "Cartesian"
         : shape == MPI_GRAPH ? "graph"
                              : "distributed graph",
         " topology");
  }
  return *comm.topology;
}

int topo_test(const Comm& comm) {
  return comm.topology ? comm.topology->shape : MPI_UNDEFINED;
}

void dims_create(int nodes, int ndims, int* dims) {
  if (nodes <= 0) {
    fail(MPI_ERR_ARG, "nnodes is ", nodes, "; it must be 1 or more");
  }
  const std::span lengths = array_of(dims, not_negative(ndims, "ndims", MPI_ERR_DIMS), "dims");
  int rest = nodes;
  for (const int length : lengths) {
    if (not_negative(length, "an item of dims", MPI_ERR_DIMS) > 0 && rest % length != 0) {
      fail(MPI_ERR_DIMS, "the lengths given in dims do not divide ", nodes);
    }
    rest /= std::max(length, 1);
  }
  const auto open = static_cast<int>(std::ranges::count(lengths, 0));
  if (open == 0) {
    if (rest != 1) {
      fail(MPI_ERR_DIMS, "the lengths given in dims make ", nodes / rest, " nodes, not ", nodes);
    }
    return;
  }
  const Factoring factoring(rest, open);
  auto factor = factoring.best().begin();
  for (int& length : lengths) {
    length = length == 0 ? *factor++ : length;
  }
}

int cart_map(Comm& comm, int ndims, const int* dims, const int* periods) {
  const Topology grid = make_grid(comm.intra(), comm.rank(), array_of(dims, ndims, "dims"),
                                  array_of(periods, ndims, "periods"));
  return comm.rank() < grid.node_count() ? comm.rank() : MPI_UNDEFINED;
}

int cartdim_get(const Comm& comm) {
  return static_cast<int>(topology_of(comm, MPI_CART).dims.size());
}

void cart_get(const Comm& comm, int room, int* dims, int* periods, int* coordinates) {
  const Topology& grid = topology_of(comm, MPI_CART);
  copy_dimensions(grid.dims, room, dims, "dims");
  copy_dimensions(grid.periods, room, periods, "periods");
  cart_coords(comm, comm.rank(), room, coordinates);
}

int cart_rank(const Comm& comm, const int* coordinates) {
  const Topology& grid = topology_of(comm, MPI_CART);
  int rank = 0;
  for (std::size_t direction = 0; direction < grid.dims.size(); ++direction) {
    const int length = grid.dims[direction];
    const int coordinate = not_null(coordinates, "coords")[direction];
    if (wrapped(coordinate, length) != coordinate && grid.periods[direction] == 0) {
      fail(MPI_ERR_ARG, "coords[", direction, "] is ", coordinate,
           ", but that direction runs from 0 to ", length - 1, " and is not periodic");
    }
    rank = rank * length + wrapped(coordinate, length);
  }
  return rank;
}

void cart_coords(const Comm& comm, int rank, int room, int* coordinates) {
  const Topology& grid = topology_of(comm, MPI_CART);
  copy_dimensions(grid.coordinates_of(comm.checked_peer(rank, "rank")), room, coordinates,
                  "coords");
}

std::tuple<int, int> cart_shift(const Comm& comm, int direction, int distance) {
  const Topology& grid = topology_of(comm, MPI_CART);
  if (direction < 0 || direction >= std::ssize(grid.dims)) {
    fail(MPI_ERR_ARG, "direction is ", direction, ", but the grid has ",
         counted(std::ssize(grid.dims), "dimension"));
  }
  return {shifted(grid, comm.rank(), direction, -Count{distance}),
          shifted(grid, comm.rank(), direction, distance)};
}

int graph_map(Comm& comm, int nodes, const int* edge_ends, const int* edges) {
  const Topology graph = make_graph(comm.intra(), nodes, edge_ends, edges);
  return comm.rank() < graph.node_count() ? comm.rank() : MPI_UNDEFINED;
}

std::tuple<int, int> graphdims_get(const Comm& comm) {
  const Topology& graph = topology_of(comm, MPI_GRAPH);
  return {graph.node_count(), static_cast<int>(graph.edges.size())};
}

void graph_get(const Comm& comm, int node_room, int edge_room, int* edge_ends, int* edges) {
  const Topology& graph = topology_of(comm, MPI_GRAPH);
  copy_some(graph.edge_ends, node_room, edge_ends, "index");
  copy_some(graph.edges, edge_room, edges, "edges");
}

int graph_neighbors_count(const Comm& comm, int rank) {
  return static_cast<int>(edges_of(topology_of(comm, MPI_GRAPH), rank).size());
}

void graph_neighbors(const Comm& comm, int rank, int room, int* neighbors) {
  copy_some(edges_of(topology_of(comm, MPI_GRAPH), rank), room, neighbors, "neighbors");
}

std::tuple<int, int, bool> dist_graph_neighbors_count(const Comm& comm) {
  const Topology& graph = topology_of(comm, MPI_DIST_GRAPH);
  return {static_cast<int>(graph.sources.size()), static_cast<int>(graph.destinations.size()),
          graph.is_weighted};
}

void dist_graph_neighbors(const Comm& comm, int source_room, int* sources, int* source_weights,
                          int destination_room, int* destinations, int* destination_weights) {
  const Topology& graph = topology_of(comm, MPI_DIST_GRAPH);
  copy_some(graph.sources, source_room, sources, "sources");
  copy_some(graph.destinations, destination_room, destinations, "destinations");
  if (source_weights != MPI_UNWEIGHTED && source_weights != MPI_WEIGHTS_EMPTY) {
    copy_some(graph.source_weights, source_room, source_weights, "sourceweights");
  }
  if (destination_weights != MPI_UNWEIGHTED && destination_weights != MPI_WEIGHTS_EMPTY) {
    copy_some(graph.destination_weights, destination_room, destination_weights, "destweights");
  }
}

}  // namespace minimpi
