#include "collective/sharing.hpp"

#include "collective/calls.hpp"

namespace minimpi {

std::unique_ptr<SharedBlock> share_block(Comm& comm, Count bytes, Budget budget) {
  std::unique_ptr<SharedBlock> block;
  std::string refusal;
  const auto try_at = [&](SharedPlace place) {
    try {
      block = std::make_unique<SharedBlock>(place, bytes, budget);
    } catch (const Error& error) {
      refusal = error.what();
    }
  };
  if (comm.rank() == 0) {
    try_at(0);
  }
  const SharedPlace place = broadcast_value(block ? block->place() : 0, 0, comm);
  if (comm.rank() != 0 && place != 0) {
    try_at(place);
  }
  const int own = block ? comm.size() : comm.rank();
  int first_refused = 0;
  run_blocking(allreduce({&own, &first_refused, 1, MPI_INT, MPI_MIN}, comm));
  if (first_refused < comm.size()) {
    fail(MPI_ERR_NO_MEM, broadcast_items(refusal, first_refused, comm));
  }
  return block;
}

}  // namespace minimpi
