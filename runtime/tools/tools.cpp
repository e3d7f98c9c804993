#include "tools/tools.hpp"

#include "message/observer.hpp"
#include "segment/job.hpp"

namespace minimpi {
namespace {

[[maybe_unused]] void attach(Observer& observer) {
  observer.next = std::exchange(first_observer, &observer);
}

}  // namespace

void attach_tools() {}

}  // namespace minimpi
