// Communicators that all members of a parent make together.
#include <strings.h>

#include <algorithm>

#include "collective/calls.hpp"
#include "construct/calls.hpp"
#include "message/buffered.hpp"
#include "objects/attributes.hpp"
#include "segment/job.hpp"

namespace minimpi {
namespace {

/// What each member brings to a split. A new communicator gets its first member's context.
struct Ballot {
  int color;
  int key;
  Context context;
};

Ref<Comm> same_members(Comm& comm, Context context) {
  return make_child(comm, &comm.group(), context, comm.is_inter() ? &comm.peers() : nullptr);
}

/// The members of `side` with that color, by key. Their ballots start at `first`.
Ref<Group> elect(const Group& side, const Ballot* first, int color) {
  std::vector<int> members;
  for (int rank = 0; rank < side.size(); ++rank) {
    if (first[rank].color == color) {
      members.push_back(rank);
    }
  }
  std::ranges::stable_sort(members, {}, [&](int rank) { return first[rank].key; });
  return group_incl(side, static_cast<int>(members.size()), members.data());
}

bool has_hint(const Info* info, const char* key, const char* value) {
  const std::string* found = hints_of(info).find(key);
  return found != nullptr && strcasecmp(found->c_str(), value) == 0;
}

int color_of_type(const Comm& comm, int split_type, const Info* info) {
  switch (split_type) {
    case MPI_COMM_TYPE_SHARED:
      return node_of(job.process);
    case MPI_COMM_TYPE_RESOURCE_GUIDED:
      if (has_hint(info, "mpi_pset_name", "mpi://WORLD")) {
        return job.record->world_start;
      }
      if (has_hint(info, "mpi_pset_name", "mpi://SELF")) {
        return number_of(job.process);
      }
      [[fallthrough]];
    case MPI_COMM_TYPE_HW_GUIDED:
      return has_hint(info, "mpi_hw_resource_type", "mpi_shared_memory") ? node_of(job.process)
                                                                         : MPI_UNDEFINED;
    case MPI_COMM_TYPE_HW_UNGUIDED:  // Ranks are not tied to any smaller part of a node.
      return spans_nodes(comm) ? node_of(job.process) : MPI_UNDEFINED;
    case MPI_UNDEFINED:
      return MPI_UNDEFINED;
    default:
      fail(MPI_ERR_ARG, "split_type is ", split_type,
           "; it must be an MPI_COMM_TYPE_ constant or MPI_UNDEFINED");
  }
}

}  // namespace

Ref<Comm> make_child(const Comm& parent, Ref<Group> group, Context context, Ref<Group> remote) {
  Ref<Comm> child = make<Comm>(std::move(group), context, std::move(remote));
  child->errhandler = parent.errhandler;
  return child;
}

Context agree_on_context(Comm& comm) {
  Comm& whole = comm.whole();
  return broadcast_value(whole.rank() == 0 ? take_contexts() : 0, 0, whole);
}

Ref<Comm> private_copy(Comm& comm) {
  return same_members(comm, agree_on_context(comm));
}

Ref<Comm> comm_dup(Comm& comm) {
  return comm_dup_with_info(comm, nullptr);
}

Ref<Comm> comm_dup_with_info(Comm& comm, const Info* info) {
  Ref<Comm> child = private_copy(comm);
  child->topology = comm.topology;
  comm_set_info(*child, info);
  Attributes(comm).copy_to(Attributes(*child));
  return child;
}

std::tuple<Ref<Comm>, Ref<Request>> comm_idup(Comm& comm) {
  return comm_idup_with_info(comm, nullptr);
}

std::tuple<Ref<Comm>, Ref<Request>> comm_idup_with_info(Comm& comm, const Info* info) {
  const Ref<Comm> child = same_members(comm, context_of(FixedContext::bootstrap));
  child->topology = comm.topology;
  comm_set_info(*child, info);

  Comm& whole = comm.whole();
  const auto context = std::make_shared<Context>(whole.rank() == 0 ? take_contexts() : 0);
  const Ref<Plan> plan = broadcast({context.get(), sizeof(Context), MPI_BYTE}, 0, whole);
  plan->on_done = [child, context] { child->set_context(*context); };
  const Ref<Request> request = run_nonblocking(plan);
  Attributes(comm).copy_to(Attributes(*child));
  return {child, request};
}

Ref<Comm> comm_split(Comm& comm, int color, int key) {
  if (color < 0 && color != MPI_UNDEFINED) {
    fail(MPI_ERR_ARG, "color is ", color, "; it must be 0 or more, or MPI_UNDEFINED");
  }
  const std::vector<Ballot> ballots =
      allgather_value(Ballot{color, key, take_contexts()}, comm.whole());
  if (color == MPI_UNDEFINED) {
    return nullptr;
  }
  const Context context = std::ranges::find(ballots, color, &Ballot::color)->context;
  if (!comm.is_inter()) {
    return make_child(comm, elect(comm.group(), ballots.data(), color), context);
  }
  const Ref<Group> local =
      elect(comm.group(), &ballots[comm.is_low() ? 0 : comm.peer_count()], color);
  const Ref<Group> remote = elect(comm.peers(), &ballots[comm.is_low() ? comm.size() : 0], color);
  return remote->size() == 0 ? nullptr : make_child(comm, local, context, remote);
}

Ref<Comm> comm_split_type(Comm& comm, int split_type, int key, const Info* info) {
  return comm_split(comm, color_of_type(comm, split_type, info), key);
}

Ref<Comm> comm_create(Comm& comm, Group& group) {
  if (group_difference(group, comm.group())->size() > 0) {
    fail(MPI_ERR_GROUP, "the group has members that are not in ", comm.describe());
  }
  if (group.rank() == MPI_UNDEFINED) {
    return comm_split(comm, MPI_UNDEFINED, 0);
  }
  // Members of an intracommunicator may pass different groups, if these do not overlap.
  Ref<Comm> child =
      comm_split(comm, comm.is_inter() ? 0 : number_of(group.processes()[0]), group.rank());
  if (child && child->group().processes() != group.processes()) {
    fail(MPI_ERR_GROUP, "not all members of the group passed that same group");
  }
  return child;
}

void comm_free(MPI_Comm& handle) {
  Comm& comm = lookup<Comm>(handle);
  if (!comm.is_predefined()) {
    Attributes(comm).clear();
    flush_buffer(comm);
  }
  free_own_handle<Comm>(handle);
}

}  // namespace minimpi
