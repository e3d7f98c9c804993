// The calls that make and free communicators.
#pragma once

#include <string>
#include <tuple>

#include "message/request.hpp"
#include "objects/comm.hpp"

namespace minimpi {

/// A communicator with its parent's error handler.
Ref<Comm> make_child(const Comm& parent, Ref<Group> group, Context context,
                     Ref<Group> remote = nullptr);
/// Collective: a new context, the same for all members.
Context agree_on_context(Comm& comm);
/// A duplicate for the library's own messages: it runs none of the program's callbacks.
Ref<Comm> private_copy(Comm& comm);

Ref<Comm> comm_dup(Comm& comm);
Ref<Comm> comm_dup_with_info(Comm& comm, const Info* info);
std::tuple<Ref<Comm>, Ref<Request>> comm_idup(Comm& comm);
std::tuple<Ref<Comm>, Ref<Request>> comm_idup_with_info(Comm& comm, const Info* info);
Ref<Comm> comm_split(Comm& comm, int color, int key);
Ref<Comm> comm_split_type(Comm& comm, int split_type, int key, const Info* info);
Ref<Comm> comm_create(Comm& comm, Group& group);
void comm_free(MPI_Comm& handle);

Ref<Comm> comm_create_group(Comm& comm, Group& group, int tag);
Ref<Comm> comm_create_from_group(Group& group, const std::string& tag, const Info* info,
                                 Errhandler& errhandler);
Ref<Comm> intercomm_create(Comm& local, int local_leader, MPI_Comm bridge, int remote_leader,
                           int tag);
Ref<Comm> intercomm_create_from_groups(Group& local, int local_leader, MPI_Group remote,
                                       int remote_leader, const std::string& tag, const Info* info,
                                       Errhandler& errhandler);
Ref<Comm> intercomm_merge(Comm& comm, bool is_high);

/// One side of a rank's edges in a distributed graph.
struct Neighbors {
  int count;
  const int* ranks;
  const int* weights;
};

Ref<Comm> cart_create(Comm& comm, int ndims, const int* dims, const int* periods, bool reorder);
Ref<Comm> cart_sub(Comm& comm, const int* remains);
Ref<Comm> graph_create(Comm& comm, int nodes, const int* edge_ends, const int* edges, bool reorder);
Ref<Comm> dist_graph_create(Comm& comm, int n, const int* sources, const int* degrees,
                            const int* destinations, const int* weights, const Info* info,
                            bool reorder);
Ref<Comm> dist_graph_create_adjacent(Comm& comm, const Neighbors& in, const Neighbors& out,
                                     const Info* info, bool reorder);

}  // namespace minimpi
