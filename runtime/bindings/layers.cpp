// The library's side of minimpi/layer.h, and what the stand-ins need beyond it.
#define MINIMPI_NO_LAYER
#include <minimpi/layer.h>

#include "base/call.hpp"
#include "message/buffered.hpp"

MINIMPI_MARK_FILE;

void minimpi_add_layer(void (*code)()) {
  minimpi::Call::add_layer(reinterpret_cast<std::uintptr_t>(code));
}

extern "C" [[gnu::visibility("default")]] void minimpi_set_bsend_overhead(int bytes) {
  minimpi::bsend_overhead = bytes;
}
