#include "construct/parting.hpp"

#include "collective/calls.hpp"

namespace minimpi {

void part(Comm& everyone, const CommTest& is_chosen, void (*meanwhile)()) {
  // An inbox keeps its order, so after the barrier every message has met its receive, if it has
  // one.
  let_messages_leave();
  run_blocking(barrier(everyone));
  complete_unattended([&](const Comm& comm) {
    return is_chosen(comm) && group_difference(comm.peers(), everyone.group())->size() > 0;
  });
  complete_unattended_arrivals(is_chosen);
  if (meanwhile != nullptr) {
    meanwhile();
  }
  // The senders of long messages must stay until their receivers have all the data.
  run_blocking(barrier(everyone));
}

}  // namespace minimpi
