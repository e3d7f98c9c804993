// The library's side of minimpi/layer.h.
#define MINIMPI_NO_LAYER
#include <minimpi/layer.h>

#include "base/call.hpp"

MINIMPI_MARK_FILE;

void minimpi_add_layer(void (*code)()) {
  minimpi::Call::add_layer(reinterpret_cast<std::uintptr_t>(code));
}
