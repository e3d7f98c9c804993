// The library's side of minimpi/buffers.h and of tools/instrument/hooks.h.
#include <minimpi/buffers.h>

#include "bindings/guard.hpp"
#include "tools/checker/declared.hpp"
#include "tools/checker/touches.hpp"

using namespace minimpi;

void minimpi_declare_buffer(const void* address, int element, size_t bytes, int source) {
  if (declare_buffer({address, element, bytes, source}) && is_plain) {
    is_plain = false;
  }
}

void minimpi_refuse_call(int error_class, const char* reason) {
  refuse_next_call(error_class, reason);
  is_plain = false;
}

const unsigned char* minimpi_filters() {
  return share_filters();
}

void minimpi_touch(const void* address, size_t bytes, bool is_store, const void* site) {
  touch({handle_number(address), handle_number(address) + bytes}, is_store,
        Site{handle_number(site)});
}

void minimpi_order(minimpi_step step, minimpi_gate gate) {
  order_threads(step, gate);
}
