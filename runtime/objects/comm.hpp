// Communicators: a group, a context that keeps their messages apart, and what hangs on them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "base/call.hpp"
#include "objects/errhandler.hpp"
#include "objects/group.hpp"
#include "objects/info.hpp"

namespace minimpi {

/// Unique in the job, and never used again.
using Context = std::uint64_t;

/// A communicator owns the contexts from its own on, one for each sort of traffic.
enum class Channel : std::uint8_t {
  messages,
  collectives,
  partitions,
  /// The library's other messages: for making communicators, and for windows.
  internal,
};

constexpr Context channel_count = 4;
/// An intercommunicator needs a second set for whole().
constexpr Context contexts_per_comm = 2 * channel_count;
/// Above these bits, an envelope has room to tell apart variants of one context.
constexpr int context_bits = 36;
constexpr Context context_variants = 1 << 12;

constexpr Context variant_of(Context context, Context variant) {
  return context | variant << context_bits;
}

constexpr Context without_variant(Context context) {
  return context % (Context{1} << context_bits);
}

/// Those that exist without being agreed on.
enum class FixedContext : std::uint8_t { world, self, bootstrap, finalize, count };

constexpr Context context_of(FixedContext fixed) {
  return static_cast<Context>(fixed) * contexts_per_comm;
}

constexpr Channel channel_of(Context context) {
  return static_cast<Channel>(context % channel_count);
}

/// The first of `count` communicators' contexts. One member takes them, and tells the others.
Context take_contexts(int count = 1);

class Request;
struct Topology;

class Comm : public Scope {
 public:
  static constexpr Kind kind = Kind::comm;

  /// With a `remote` group it is an intercommunicator.
  Comm(Ref<Group> group, Context context, Ref<Group> remote = nullptr);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return group_->size(); }
  [[nodiscard]] Group& group() const { return *group_; }
  [[nodiscard]] bool is_inter() const { return peers_ != group_; }

  /// The group that ranks in a call refer to: the remote one, if there is one.
  [[nodiscard]] Group& peers() const { return *peers_; }
  [[nodiscard]] int peer_count() const { return peer_count_; }
  [[nodiscard]] ProcessIndex process_of(int peer) const { return peer_processes_[peer]; }
  [[nodiscard]] bool has_peer(int peer) const { return peer >= 0 && peer < peer_count_; }
  int checked_peer(int peer, const char* parameter, int code = MPI_ERR_RANK) const;

  [[nodiscard]] Context context(Channel channel = Channel::messages) const {
    return context_ + static_cast<Context>(channel);
  }
  /// For a communicator that the program gets before its members have agreed on the context.
  void set_context(Context context) { context_ = context; }

  /// Itself, or for an intercommunicator both groups as one, in an order that both agree on.
  Comm& whole();
  /// Whether the local group comes first in whole().
  [[nodiscard]] bool is_low() const { return process_of(0) >= group_->processes()[0]; }

  Comm& intra();
  Comm& inter();

  [[nodiscard]] std::string describe() const { return describe_object(*this, kind); }

  std::shared_ptr<const Topology> topology;
  /// Those that the program gave and that we know.
  Hints hints;

  // The rest belongs to the folders above.
  std::uint32_t collectives_started = 0;
  std::uint32_t persistent_collectives_made = 0;
  /// The latest collectives, by their number, for the report of a mismatch.
  std::array<Origin, 4> recent_collectives;
  Ref<Object> board;
  /// Null once the program has finished with it, or a probe has given way to it.
  Request* latest_barrier = nullptr;

 private:
  Ref<Group> group_;
  Ref<Group> peers_;
  const ProcessIndex* peer_processes_;
  int peer_count_;
  int rank_;
  Context context_;
  Ref<Comm> whole_;
};

/// Makes MPI_COMM_WORLD and MPI_COMM_SELF.
void define_world();

/// The live communicator that owns a context, if the program holds one. Slow.
Comm* find_comm(Context context);

inline int comm_size(const Comm& comm) {
  return comm.size();
}

inline int comm_rank(const Comm& comm) {
  return comm.rank();
}

/// Whether its group lies on more than one pretended node.
bool spans_nodes(const Comm& comm);

Ref<Group> comm_group(const Comm& comm);
int comm_compare(const Comm& first, const Comm& second);
bool comm_test_inter(const Comm& comm);
int comm_remote_size(Comm& comm);
Ref<Group> comm_remote_group(Comm& comm);
void comm_set_info(Comm& comm, const Info* info);
Ref<Info> comm_get_info(const Comm& comm);

void set_name(NamedObject& object, const std::string& name);

/// A null handle has a name too.
template <Kind OfKind, class Handle>
std::string get_name(Handle handle) {
  const Object* object = handles.find(handle_number(handle), OfKind);
  if (object == nullptr && handle_number(handle) != null_handle_of(OfKind)) {
    fail_bad_handle(handle_number(handle), OfKind);
  }
  return object != nullptr ? static_cast<const NamedObject*>(object)->name : null_name_of(OfKind);
}

}  // namespace minimpi
