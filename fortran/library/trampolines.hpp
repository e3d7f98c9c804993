// Operations and error handlers have no extra state, so each that a layer passes on needs a C
// function of its own: a trampoline. runtime/stand_ins uses these too.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <utility>

namespace minimpi {

using AnyFunction = void (*)();
/// Converts the arguments, of which there are at most four pointers, and calls `function`.
using Adapter = void (*)(AnyFunction function, void*, void*, void*, void*);

class Trampolines {
 public:
  static constexpr std::size_t count = 256;

  /// A function keeps the one that it gets. Null if none is left.
  static AnyFunction leading_to(AnyFunction function, Adapter adapter) {
    const std::scoped_lock lock(mutex);
    for (std::size_t place = 0; place < count; ++place) {
      Target& target = targets[place];
      if (target.function == nullptr) {
        target = {function, adapter};
      }
      if (target.function == function && target.adapter == adapter) {
        return at(place, std::make_index_sequence<count>());
      }
    }
    return nullptr;
  }

 private:
  struct Target {
    AnyFunction function;
    Adapter adapter;
  };

  template <std::size_t place>
  static void jump(void* first, void* second, void* third, void* fourth) {
    pass_on(first, second, third, fourth, place);
  }

  [[gnu::noinline]] static void pass_on(void* first, void* second, void* third, void* fourth,
                                        std::size_t place) {
    targets[place].adapter(targets[place].function, first, second, third, fourth);
  }

  /// Unlike a table, this needs no relocations when the library is loaded.
  template <std::size_t... places>
  static AnyFunction at(std::size_t wanted, std::index_sequence<places...> /*all*/) {
    decltype(&jump<0>) found = nullptr;
    ((found = wanted == places ? jump<places> : found), ...);
    return reinterpret_cast<AnyFunction>(found);
  }

  static inline std::mutex mutex;
  static inline std::array<Target, count> targets;
};

}  // namespace minimpi
