// A collective's buffers as the program passed them. They are checked only when they are used,
// since most mean nothing on some ranks.
#pragma once

#include "datatype/buffer.hpp"
#include "objects/comm.hpp"
#include "reduce/op.hpp"

namespace minimpi {

struct Data {
  const void* address;
  Count count;
  MPI_Datatype type;

  [[nodiscard]] bool is_in_place() const { return address == MPI_IN_PLACE; }
  [[nodiscard]] Buffer checked() const { return {address, count, type}; }
};

/// A piece for each rank: all alike, or in the forms with v and w, each with its own description.
class Pieces {
 public:
  Pieces(const void* address, Count count, MPI_Datatype type) : all_{address, count, type} {}
  Pieces(const void* address, Counts counts, Counts displacements, MPI_Datatype type)
      : all_{address, 0, type}, counts_(counts), displacements_(displacements), form_(Shape::v) {}
  Pieces(const void* address, Counts counts, Counts displacements, const MPI_Datatype* types)
      : all_{address, 0, MPI_DATATYPE_NULL},
        counts_(counts),
        displacements_(displacements),
        types_(types),
        form_(Shape::w) {}

  [[nodiscard]] bool is_in_place() const { return all_.is_in_place(); }
  [[nodiscard]] bool are_alike() const { return form_ == Shape::alike; }

  Buffer operator[](int index) const {
    if (form_ == Shape::w) {
      return {displaced(all_.address, is_in_place() ? 0 : displacements_[index]), counts_[index],
              not_null(types_, "the array of datatypes")[index]};
    }
    const Buffer first(all_.address, are_alike() ? all_.count : counts_[index], all_.type);
    return first.items(are_alike() ? index * all_.count : displacements_[index], first.count);
  }

 private:
  enum class Shape : std::uint8_t { alike, v, w };

  Data all_;
  Counts counts_;
  Counts displacements_;
  const MPI_Datatype* types_ = nullptr;
  Shape form_ = Shape::alike;
};

/// The arguments of a reduction.
struct Operands {
  const void* send;
  void* receive;
  Count count;
  MPI_Datatype type;
  MPI_Op op;

  [[nodiscard]] Buffer result() const { return {receive, count, type}; }
  [[nodiscard]] Buffer sent() const { return {send, count, type}; }
  /// This rank's operand, where MPI_IN_PLACE is allowed.
  [[nodiscard]] Buffer own() const { return send == MPI_IN_PLACE ? result() : sent(); }
};

/// What this rank does in a collective that has a root.
enum class Role : std::uint8_t { root, other, idle };

inline Role role_in(const Comm& comm, int root) {
  if (comm.is_inter() && (root == MPI_ROOT || root == MPI_PROC_NULL)) {
    return root == MPI_ROOT ? Role::root : Role::idle;
  }
  if (!comm.has_peer(root)) [[unlikely]] {
    comm.checked_peer(root, "root", MPI_ERR_ROOT);
  }
  return !comm.is_inter() && root == comm.rank() ? Role::root : Role::other;
}

/// Whether that peer is this very rank.
inline bool is_own(const Comm& comm, int peer) {
  return peer == comm.rank() && !comm.is_inter();
}

/// Starts after this rank, so that not all ranks turn to the same peer at once.
template <class Visitor>
void for_each_other(const Comm& comm, Visitor visit) {
  const int count = comm.peer_count();
  int peer = comm.is_inter() ? comm.rank() % count : comm.rank();
  for (int left = comm.is_inter() ? count : count - 1; left > 0; --left) {
    peer = peer + 1 < count ? peer + 1 : 0;
    visit(peer);
  }
}

}  // namespace minimpi
