// What a send and a receive have in common.
#pragma once

#include <climits>

#include "datatype/buffer.hpp"
#include "message/envelope.hpp"
#include "message/request.hpp"

namespace minimpi {

/// The other end of a transfer.
struct Peer {
  Comm* comm;
  /// May be MPI_PROC_NULL, or for a receive MPI_ANY_SOURCE.
  int rank;
  int tag;
  Context context;

  /// Unchecked, for the library's own messages.
  static Peer on(Comm& comm, Channel channel, int rank, int tag) {
    return {&comm, rank, tag, comm.context(channel)};
  }

  /// These two check what the program passed.
  static Peer to(int dest, int tag, Comm& comm) {
    if (!comm.has_peer(dest) || tag < 0) [[unlikely]] {
      check_unusual(comm, dest, "dest", tag);
    }
    return on(comm, Channel::messages, dest, tag);
  }

  static Peer from(int source, int tag, Comm& comm) {
    if ((!comm.has_peer(source) && source != MPI_ANY_SOURCE) || (tag < 0 && tag != MPI_ANY_TAG))
        [[unlikely]] {
      check_unusual(comm, source == MPI_ANY_SOURCE ? 0 : source, "source",
                    tag == MPI_ANY_TAG ? 0 : tag);
    }
    return on(comm, Channel::messages, source, tag);
  }

  [[nodiscard]] bool is_null() const { return rank == MPI_PROC_NULL; }
  [[nodiscard]] ProcessIndex process() const { return comm->process_of(rank); }
  [[nodiscard]] Envelope outgoing() const { return Envelope::of(context, comm->rank(), tag); }
  [[nodiscard]] Envelope incoming() const { return Envelope::of(context, rank, tag); }

  /// Adds that a message from here is awaited.
  void explain_awaited(WaitReport& report) const;

 private:
  static void check_unusual(const Comm& comm, int rank, const char* name, int tag);
};

class Transfer : public Request {
 public:
  [[gnu::always_inline]] Transfer(const Buffer& buffer, const Peer& peer)
      : Request(peer.comm), buffer_(buffer), peer_(peer), type_(buffer.type) {}

  [[nodiscard]] const Buffer& buffer() const { return buffer_; }
  [[nodiscard]] const Peer& peer() const { return peer_; }
  /// For one whose context is agreed on after it was made.
  void set_context(Context context) { peer_.context = context; }

  /// The request that it is a part of may number its parts.
  std::uint32_t place_in_whole = 0;

 protected:
  [[nodiscard]] ShownArguments arguments_with(const char* rank_name) const;

 private:
  Buffer buffer_;
  Peer peer_;
  Ref<Datatype> type_;
};

/// A copy of the data to send in its place.
Scratch packed_copy(const Buffer& buffer);

}  // namespace minimpi
