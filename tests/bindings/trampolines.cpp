#include "../../fortran/library/trampolines.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

using namespace minimpi;

TEST_CASE("each function keeps a trampoline of its own, until none is left") {
  const Adapter tell = [](AnyFunction function, void*, void*, void*, void* last) {
    *static_cast<AnyFunction*>(last) = function;
  };
  const auto function = [](std::uintptr_t number) { return reinterpret_cast<AnyFunction>(number); };
  std::vector<AnyFunction> given;
  for (std::size_t number = 1; number <= Trampolines::count; ++number) {
    given.push_back(Trampolines::leading_to(function(number), tell));
  }
  CHECK((Trampolines::leading_to(function(Trampolines::count + 1), tell) == nullptr));
  for (std::size_t number = 1; number <= Trampolines::count; ++number) {
    AnyFunction reached = nullptr;
    reinterpret_cast<void (*)(void*, void*, void*, void*)>(given[number - 1])(nullptr, nullptr,
                                                                              nullptr, &reached);
    CHECK((reached == function(number)));
    CHECK((Trampolines::leading_to(function(number), tell) == given[number - 1]));
  }
}
