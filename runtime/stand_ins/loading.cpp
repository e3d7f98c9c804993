// Ties a stand-in to our library, and says what it cannot serve.
#include <dlfcn.h>
#include <minimpi/layer.h>

#include <cstdio>

#include "stand_ins/converters.hpp"

namespace minimpi::stand_in {

Standard standard;

namespace {

decltype(&minimpi_add_layer) add_layer = nullptr;
decltype(&minimpi_count_own_calls) count_own_calls = nullptr;

/// Our library's names must stay out of the program's sight, so it is no dependency, but is opened
/// here. redirect.c sees to it that this name means the library of the mpiexec that started us.
[[gnu::constructor(101)]] void load_standard() {
  void* library = dlopen("libmpi_abi.so.1", RTLD_LAZY | RTLD_LOCAL);
  const auto find = [&](const char* name) {
    void* function = library != nullptr ? dlsym(library, name) : nullptr;
    if (function == nullptr) {
      std::fprintf(stderr, "minimpi: cannot stand in for %s: %s\n", theirs::title, dlerror());
      std::_Exit(1);
    }
    return function;
  };
  add_layer = reinterpret_cast<decltype(add_layer)>(find("minimpi_add_layer"));
  reinterpret_cast<void (*)(int)>(find("minimpi_set_bsend_overhead"))(theirs::bsend_overhead);
  count_own_calls = reinterpret_cast<decltype(count_own_calls)>(find("minimpi_count_own_calls"));
  auto* member = reinterpret_cast<char*>(&standard);
  for (const char* name = standard_names; *name != '\0'; name += std::strlen(name) + 1) {
    const void* function = find(name);
    std::memcpy(member, &function, sizeof function);
    member += sizeof function;
  }
}

[[noreturn]] void abort_job() {
  standard.Abort(MPI_COMM_WORLD, 1);
  std::_Exit(1);
}

}  // namespace

void refuse(const char* feature) {
  std::fprintf(stderr,
               "minimpi: this program was built for %s and needs its %s, which minimpi lacks\n",
               theirs::title, feature);
  abort_job();
}

void* allocate(std::size_t bytes) {
  void* memory = std::malloc(bytes);
  if (memory == nullptr) {
    std::fprintf(stderr, "minimpi: no memory for a copy of %zu bytes of arguments\n", bytes);
    abort_job();
  }
  return memory;
}

}  // namespace minimpi::stand_in

/// For this stand-in, its Fortran library and other layers above it.
void minimpi_add_layer(void (*code)()) {
  minimpi::stand_in::add_layer(code);
}

void minimpi_count_own_calls(int change) {
  minimpi::stand_in::count_own_calls(change);
}

/// For its Fortran library.
extern "C" [[gnu::visibility("default")]] void minimpi_refuse(const char* feature) {
  minimpi::stand_in::refuse(feature);
}
