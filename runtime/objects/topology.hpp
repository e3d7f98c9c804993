// The grid or graph of a communicator, and the questions that it answers.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "objects/comm.hpp"

namespace minimpi {

struct Topology {
  /// MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH.
  int shape = MPI_UNDEFINED;

  /// This rank's neighbours, in the order of a neighbourhood collective's blocks.
  std::vector<int> sources;
  std::vector<int> destinations;

  // A grid.
  std::vector<int> dims;
  std::vector<int> periods;

  // A graph that every rank knows whole: where each node's edges end, and the edges.
  std::vector<int> edge_ends;
  std::vector<int> edges;

  // A distributed graph.
  bool is_weighted = false;
  std::vector<int> source_weights;
  std::vector<int> destination_weights;

  /// The ranks that a grid or a whole graph covers.
  [[nodiscard]] int node_count() const;
  [[nodiscard]] std::vector<int> coordinates_of(int rank) const;
};

/// Each checks its arguments, and works out the neighbours of this process's rank in `comm`.
Topology make_grid(const Comm& comm, int rank, std::span<const int> dims,
                   std::span<const int> periods);
Topology make_graph(const Comm& comm, int nodes, const int* edge_ends, const int* edges);

/// Fails unless the communicator has a topology of this shape.
const Topology& topology_of(const Comm& comm, int shape);

int topo_test(const Comm& comm);
void dims_create(int nodes, int ndims, int* dims);

int cart_map(Comm& comm, int ndims, const int* dims, const int* periods);
int cartdim_get(const Comm& comm);
void cart_get(const Comm& comm, int room, int* dims, int* periods, int* coordinates);
int cart_rank(const Comm& comm, const int* coordinates);
void cart_coords(const Comm& comm, int rank, int room, int* coordinates);
std::tuple<int, int> cart_shift(const Comm& comm, int direction, int distance);

int graph_map(Comm& comm, int nodes, const int* edge_ends, const int* edges);
std::tuple<int, int> graphdims_get(const Comm& comm);
void graph_get(const Comm& comm, int node_room, int edge_room, int* edge_ends, int* edges);
int graph_neighbors_count(const Comm& comm, int rank);
void graph_neighbors(const Comm& comm, int rank, int room, int* neighbors);

std::tuple<int, int, bool> dist_graph_neighbors_count(const Comm& comm);
void dist_graph_neighbors(const Comm& comm, int source_room, int* sources, int* source_weights,
                          int destination_room, int* destinations, int* destination_weights);

}  // namespace minimpi
