#include "construct/meeting.hpp"

#include <algorithm>

#include "collective/calls.hpp"
#include "construct/calls.hpp"
#include "message/calls.hpp"
#include "message/probe.hpp"

namespace minimpi {
namespace {

Comm& whole_job() {
  static Comm* const everyone = [] {
    return make<Comm>(make<Group>(processes_from(process_at(0), process_indices)),
                      context_of(FixedContext::bootstrap))
        .detach();
  }();
  return *everyone;
}

Ref<Group> remote_group(const Group& local, std::vector<ProcessIndex> processes) {
  Ref<Group> remote = local.derive(std::move(processes));
  if (group_intersection(local, *remote)->size() > 0) {
    fail(MPI_ERR_COMM, "the two groups of an intercommunicator must not overlap");
  }
  return remote;
}

/// The leader passes its invitation to the other members, each of whom is `peer_for(rank)`.
template <class PeerFor>
Invitation pass_on(const Group& group, int leader, Invitation invitation, PeerFor peer_for) {
  if (group.rank() != leader) {
    return Invitation::receive(peer_for(leader));
  }
  for (int rank = 0; rank < group.size(); ++rank) {
    if (rank != leader) {
      invitation.send(peer_for(rank));
    }
  }
  return invitation;
}

Invitation pass_on_by_topic(const Group& group, int leader, Invitation invitation,
                            const std::string& topic) {
  return pass_on(group, leader, std::move(invitation),
                 [&](int rank) { return process_peer(group.processes()[rank], topic); });
}

Ref<Comm> equipped(Ref<Comm> comm, const Info* info, Errhandler& errhandler) {
  set_errhandler(*comm, errhandler);
  comm_set_info(*comm, info);
  return comm;
}

void check_string_tag(const std::string& tag) {
  if (tag.size() >= MPI_MAX_STRINGTAG_LEN) {
    fail(MPI_ERR_ARG, "stringtag has ", tag.size(), " characters; the limit is ",
         MPI_MAX_STRINGTAG_LEN - 1);
  }
}

}  // namespace

Peer any_process_peer(std::string_view topic) {
  const std::size_t hash = std::hash<std::string_view>{}(topic);
  Peer peer =
      Peer::on(whole_job(), Channel::internal, MPI_ANY_SOURCE, static_cast<int>(hash & INT_MAX));
  peer.context = variant_of(peer.context, (hash >> 32) % context_variants);
  return peer;
}

Peer process_peer(ProcessIndex process, std::string_view topic) {
  Peer peer = any_process_peer(topic);
  peer.rank = number_of(process);
  return peer;
}

std::string Invitation::encode() const {
  std::string encoded(reinterpret_cast<const char*>(&context), sizeof(context));
  return encoded.append(reinterpret_cast<const char*>(processes.data()),
                        processes.size() * sizeof(ProcessIndex));
}

Invitation Invitation::decode(std::string_view encoded) {
  Invitation invitation;
  encoded.remove_prefix(
      encoded.copy(reinterpret_cast<char*>(&invitation.context), sizeof(Context)));
  invitation.processes.resize(encoded.size() / sizeof(ProcessIndex));
  encoded.copy(reinterpret_cast<char*>(invitation.processes.data()), encoded.size());
  return invitation;
}

void Invitation::send(const Peer& peer) const {
  const std::string encoded = encode();
  send_and_wait(Buffer::of_bytes(encoded.data(), std::ssize(encoded)), peer);
}

Invitation Invitation::receive(const Peer& peer) {
  const std::vector<std::byte> bytes = receive_bytes(peer);
  return decode({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Invitation swap_invitations(const Group& local, const Peer& other_leader) {
  static_assert(max_processes * sizeof(ProcessIndex) < eager_limit, "both leaders send first");
  const Invitation ours{take_contexts(), local.processes()};
  ours.send(other_leader);
  Invitation theirs = Invitation::receive(other_leader);
  theirs.context = std::min(ours.context, theirs.context);
  return theirs;
}

Ref<Comm> accept_together(Comm& local, int leader, const Invitation& invitation) {
  Invitation shared = Invitation::decode(broadcast_items(invitation.encode(), leader, local));
  return make_child(local, &local.group(), shared.context,
                    remote_group(local.group(), std::move(shared.processes)));
}

Ref<Comm> accept_from_leader(Comm& local, int leader, const std::function<Invitation()>& meet) {
  Invitation invitation;
  int code = MPI_SUCCESS;
  std::string cause;
  if (local.rank() == local.intra().checked_peer(leader, "root", MPI_ERR_ROOT)) {
    try {
      invitation = meet();
    } catch (const Error& error) {
      code = error.code();
      cause = error.what();
    }
  }
  code = broadcast_value(code, leader, local);
  if (code != MPI_SUCCESS) {
    fail(code, broadcast_items(cause, leader, local));
  }
  return accept_together(local, leader, invitation);
}

Ref<Comm> comm_create_group(Comm& comm, Group& group, int tag) {
  not_negative(tag, "the tag", MPI_ERR_TAG);
  const std::vector<int> ranks = comm.intra().group().ranks_of(group.processes());
  if (std::ranges::count(ranks, MPI_UNDEFINED) > 0) {
    fail(MPI_ERR_GROUP, "the group has members that are not in ", comm.describe());
  }
  if (group.rank() == MPI_UNDEFINED) {
    return nullptr;
  }
  const Invitation agreed =
      pass_on(group, 0, {group.rank() == 0 ? take_contexts() : 0, {}},
              [&](int rank) { return Peer::on(comm, Channel::internal, ranks[rank], tag); });
  return make_child(comm, &group, agreed.context);
}

Ref<Comm> comm_create_from_group(Group& group, const std::string& tag, const Info* info,
                                 Errhandler& errhandler) {
  check_string_tag(tag);
  if (group.rank() == MPI_UNDEFINED) {
    return nullptr;
  }
  const Invitation agreed =
      pass_on_by_topic(group, 0, {group.rank() == 0 ? take_contexts() : 0, {}}, "group " + tag);
  return equipped(make<Comm>(&group, agreed.context), info, errhandler);
}

Ref<Comm> intercomm_create(Comm& local, int local_leader, MPI_Comm bridge, int remote_leader,
                           int tag) {
  Invitation invitation;
  if (local.rank() == local.intra().checked_peer(local_leader, "local_leader")) {
    Comm& between = lookup<Comm>(bridge);
    between.checked_peer(remote_leader, "remote_leader");
    not_negative(tag, "the tag", MPI_ERR_TAG);
    invitation =
        swap_invitations(local.group(), Peer::on(between, Channel::internal, remote_leader, tag));
  }
  return accept_together(local, local_leader, invitation);
}

Ref<Comm> intercomm_create_from_groups(Group& local, int local_leader, MPI_Group remote,
                                       int remote_leader, const std::string& tag, const Info* info,
                                       Errhandler& errhandler) {
  check_string_tag(tag);
  if (local.rank() == MPI_UNDEFINED || remote == MPI_GROUP_EMPTY) {
    return nullptr;
  }
  Invitation invitation;
  if (local.rank() == checked_rank(local_leader, local.size(), "local_leader", "the group")) {
    const Group& others = lookup<Group>(remote);
    checked_rank(remote_leader, others.size(), "remote_leader", "the remote group");
    invitation =
        swap_invitations(local, process_peer(others.processes()[remote_leader], "leaders " + tag));
  }
  invitation = pass_on_by_topic(local, local_leader, invitation, "groups " + tag);
  return equipped(make<Comm>(&local, invitation.context, remote_group(local, invitation.processes)),
                  info, errhandler);
}

Ref<Comm> intercomm_merge(Comm& comm, bool is_high) {
  Comm& whole = comm.inter().whole();
  const Ref<Comm> merged = comm_split(whole, 0, is_high ? 1 : 0);
  merged->errhandler = comm.errhandler;
  return merged;
}

}  // namespace minimpi
