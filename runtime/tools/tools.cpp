#include "tools/tools.hpp"

#include "message/observer.hpp"
#include "segment/job.hpp"
#include "tools/tracer.hpp"

namespace minimpi {
namespace {

void attach(Observer& observer) {
  observer.next = std::exchange(first_observer, &observer);
}

}  // namespace

void attach_tools() {
  if (job.header->settings.trace_bytes > 0) {
    attach(make_tracer());
  }
}

}  // namespace minimpi
