#include "objects/comm.hpp"

#include <algorithm>

#include "segment/job.hpp"

namespace minimpi {
namespace {

constexpr std::array assertions{
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

void define_comm(MPI_Comm handle, const char* name, std::vector<ProcessIndex> processes,
                 FixedContext context) {
  auto* comm = new Comm(make<Group>(std::move(processes)), context_of(context));
  comm->name = name;
  comm->errhandler = &lookup<Errhandler>(initial_errhandler());
  handles.predefine(*comm, Kind::comm, handle_number(handle));
}

}  // namespace

Context take_contexts(int count) {
  const Context first = context_of(FixedContext::count) +
                        job.header->contexts_used.fetch_add(count) * contexts_per_comm;
  constexpr Context limit = Context{1} << context_bits;
  if (first + count * contexts_per_comm > limit) {
    fail(MPI_ERR_OTHER, "the limit of ", limit / contexts_per_comm,
         " communicators in the life of one job is reached");
  }
  return first;
}

Comm::Comm(Ref<Group> group, Context context, Ref<Group> remote)
    : Scope(kind),
      group_(std::move(group)),
      peers_(remote ? std::move(remote) : group_),
      peer_processes_(peers_->processes().data()),
      peer_count_(peers_->size()),
      rank_(group_->rank()),
      context_(context) {}

int Comm::checked_peer(int peer, const char* parameter, int code) const {
  if (has_peer(peer)) {
    return peer;
  }
  return checked_rank(peer, peer_count_, parameter,
                      is_inter()     ? "the remote group"
                      : name.empty() ? "the communicator"
                                     : name,
                      code);
}

Comm& Comm::whole() {
  if (!is_inter()) {
    return *this;
  }
  if (!whole_) {
    whole_ = make<Comm>(is_low() ? group_union(*group_, *peers_) : group_union(*peers_, *group_),
                        context_ + channel_count);
  }
  return *whole_;
}

Comm& Comm::intra() {
  if (is_inter()) {
    fail(MPI_ERR_COMM, describe(), " is an intercommunicator, which this call does not take");
  }
  return *this;
}

Comm& Comm::inter() {
  if (!is_inter()) {
    fail(MPI_ERR_COMM, describe(), " is not an intercommunicator");
  }
  return *this;
}

void define_world() {
  define_comm(MPI_COMM_WORLD, "MPI_COMM_WORLD", world_processes(), FixedContext::world);
  define_comm(MPI_COMM_SELF, "MPI_COMM_SELF", {job.process}, FixedContext::self);
}

Comm* find_comm(Context context) {
  context = without_variant(context) - context % channel_count;
  if (context < context_of(FixedContext::bootstrap)) {
    return find<Comm>(context == context_of(FixedContext::world) ? MPI_COMM_WORLD : MPI_COMM_SELF);
  }
  Comm* found = nullptr;
  handles.for_each([&](Object& object, Kind kind) {
    if (kind == Kind::comm && static_cast<Comm&>(object).context() == context) {
      found = &static_cast<Comm&>(object);
    }
  });
  return found;
}

bool spans_nodes(const Comm& comm) {
  return job.header->settings.nodes > 1 &&
         std::ranges::any_of(comm.group().processes(), [](ProcessIndex member) {
           return node_of(member) != node_of(job.process);
         });
}

Ref<Group> comm_group(const Comm& comm) {
  return &comm.group();
}

int comm_compare(const Comm& first, const Comm& second) {
  if (&first == &second) {
    return MPI_IDENT;
  }
  if (first.is_inter() != second.is_inter()) {
    return MPI_UNEQUAL;
  }
  static_assert(MPI_IDENT < MPI_CONGRUENT && MPI_CONGRUENT < MPI_SIMILAR &&
                MPI_SIMILAR < MPI_UNEQUAL);
  return std::max({MPI_CONGRUENT, group_compare(first.group(), second.group()),
                   group_compare(first.peers(), second.peers())});
}

bool comm_test_inter(const Comm& comm) {
  return comm.is_inter();
}

int comm_remote_size(Comm& comm) {
  return comm.inter().peer_count();
}

Ref<Group> comm_remote_group(Comm& comm) {
  return &comm.inter().peers();
}

void comm_set_info(Comm& comm, const Info* info) {
  for (const char* key : assertions) {
    const std::string* value = hints_of(info).find(key);
    if (value != nullptr && (*value == "true" || *value == "false")) {
      comm.hints.set(key, *value);
    }
  }
}

Ref<Info> comm_get_info(const Comm& comm) {
  Ref<Info> info = make<Info>();
  for (const char* key : assertions) {
    info->hints.set(key, comm.hints.says(key) ? "true" : "false");
  }
  info->hints.set("mpi_memory_alloc_kinds", memory_kinds);
  return info;
}

void set_name(NamedObject& object, const std::string& name) {
  object.name = name.substr(0, MPI_MAX_OBJECT_NAME - 1);
  object.name.erase(object.name.find_last_not_of(' ') + 1);
}

}  // namespace minimpi
