// The library's side of minimpi/layer.h, and what the stand-ins need beyond it.
#define MINIMPI_NO_LAYER
#include <minimpi/layer.h>

#include "base/call.hpp"
#include "base/encoding.hpp"
#include "base/threads.hpp"
#include "datatype/datatype.hpp"
#include "message/buffered.hpp"
#include "protocol/errand.hpp"
#include "segment/job.hpp"

MINIMPI_MARK_FILE;

void minimpi_add_layer(void (*code)()) {
  minimpi::Call::add_layer(reinterpret_cast<std::uintptr_t>(code));
}

extern "C" [[gnu::visibility("default")]] void minimpi_set_bsend_overhead(int bytes) {
  minimpi::bsend_overhead = bytes;
}

void minimpi_count_own_calls(int change) {
  minimpi::Call::own_call_depth += change;
}

void minimpi_describe_site(void* return_address, char* text, int room) {
  using namespace minimpi;
  std::string_view described;
  LibraryLock::take();
  if (job.has_launcher()) {
    run_errand(Errand::Kind::describe_site, 0,
               encode(Site{reinterpret_cast<std::uintptr_t>(return_address)}));
    described = job.record->errand.words.view();
  }
  text[described.copy(text, room - 1)] = '\0';
  LibraryLock::give_back();
}

void minimpi_substitute(int made, long long count, int given) {
  using namespace minimpi;
  LibraryLock::take();
  auto* const substitute = find<Datatype>(made);
  const auto* const original = find<Datatype>(given);
  if (substitute != nullptr && original != nullptr) {
    substitute->name = original->name;
    substitute->stands_for = {given, count};
    Call::has_substitutes = true;
  }
  LibraryLock::give_back();
}
