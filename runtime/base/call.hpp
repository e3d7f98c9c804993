// The MPI call that this thread is in. Recording it costs a few stores; it is turned into words
// only for an error, a long wait or an observer.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/object.hpp"
#include "base/site.hpp"
#include "base/traits.hpp"

namespace minimpi {

/// Which call made something, and where.
struct Origin {
  FunctionId function = FunctionId::none;
  Site site = Site::unknown;
};

struct Argument {
  const Parameter* parameter;
  std::intptr_t value;

  [[nodiscard]] bool is_in_place() const {
    return parameter->sort == Parameter::Sort::buffer &&
           value == reinterpret_cast<std::intptr_t>(MPI_IN_PLACE);
  }
};

/// An argument as reports show it. It keeps its meaning after the call, and in another process.
struct ShownArgument {
  Parameter::Sort sort = Parameter::Sort::other;
  /// Empty for an object or a buffer, which is shown by its symbol alone.
  std::string name{};
  std::int64_t number = 0;
  /// Shown in place of the number: "MPI_ANY_TAG", or the name of an object.
  std::string symbol{};
  /// Where an object that has no name was made.
  Site made_at = Site::unknown;

  static ShownArgument of_number(Parameter::Sort sort, std::string_view name, std::int64_t number);
  static ShownArgument of_object(const NamedObject& object, Kind kind);
  static ShownArgument of_object(std::string symbol) {
    return {Parameter::Sort::handle, "", 0, std::move(symbol)};
  }
  /// "tag=7" or "MPI_INT"
  [[nodiscard]] std::string describe() const;
  /// The same, with the place of `made_at` in that process.
  [[nodiscard]] Sentence in_words(ProcessIndex process) const;
  static auto fields(auto& self) {
    return std::tie(self.sort, self.name, self.number, self.symbol, self.made_at);
  }
};

using ShownArguments = std::vector<ShownArgument>;

/// MPI runs, on one thread, with no observer: a call has nothing to do but its operation.
inline std::atomic<bool> is_plain = false;

class Call {
 public:
  /// `frame` is the entry point's __builtin_frame_address(0).
  Call(FunctionId function, const std::intptr_t* values, const void* frame)
      : function_(function),
        values_(values),
        frame_(static_cast<const Frame*>(frame)),
        outer_(innermost) {
    innermost = this;
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { innermost = outer_; }

  /// There is one whenever the library runs on behalf of the program.
  static Call& current() { return *innermost; }
  static bool is_active() { return innermost != nullptr; }

  /// Declares the library that holds this address to be a layer; see minimpi/layer.h.
  static void add_layer(std::uintptr_t address);

  [[nodiscard]] Site site() const {
    return chain != ChainNumber::none ? site_of(chain) : return_site();
  }
  /// The same whether or not the callers were noted.
  [[nodiscard]] Site return_site() const { return Site{outermost_frame()->returns_to()}; }

  [[nodiscard]] FunctionId function() const { return function_; }
  [[nodiscard]] const Traits& traits() const { return traits_of(function_); }
  [[nodiscard]] Origin origin() const { return {function_, site()}; }
  [[nodiscard]] std::string_view name() const { return function_name(function_); }
  [[nodiscard]] std::intptr_t value(int position) const { return values_[position]; }
  [[nodiscard]] Argument argument(int position) const {
    return {&traits().parameters()[position], values_[position]};
  }
  [[nodiscard]] std::vector<Argument> arguments() const;
  /// What the program itself gave, even if a layer has passed something else for it.
  [[nodiscard]] std::intptr_t given_value(int position) const {
    return has_substitutes ? original_value(position) : value(position);
  }
  [[nodiscard]] Argument given_argument(int position) const {
    return {&traits().parameters()[position], given_value(position)};
  }
  /// The program's own frames lie above this.
  [[nodiscard]] const void* frame() const { return outermost_frame(); }
  /// Whether it is a part of another call: one that a callback makes, or a layer for its own ends.
  [[nodiscard]] bool is_nested() const { return outer_ != nullptr || own_call_depth > 0; }

  /// Those that would help a reader.
  [[nodiscard]] ShownArguments shown_arguments() const;

  /// See minimpi/layer.h for these two.
  [[gnu::tls_model("initial-exec")]] static inline thread_local int own_call_depth = 0;
  static inline bool has_substitutes = false;

  /// These belong to finding/callers.hpp.
  ChainNumber chain = ChainNumber::none;
  std::uint16_t times_asked_for_callers = 0;

 private:
  /// What a frame pointer points to, on x86-64 and AArch64 alike.
  struct Frame {
    const Frame* caller;
    std::uintptr_t return_address;

    [[nodiscard]] std::uintptr_t returns_to() const {
#ifdef __aarch64__
      // With -mbranch-protection, the top bits hold a signature. XPACLRI clears them in x30, and
      // does nothing on processors that cannot sign.
      register std::uintptr_t address asm("x30") = return_address;
      asm("hint 7" : "+r"(address));
      return address;
#else
      return return_address;
#endif
    }
  };

  /// The code of a library whose frames lie between the program and us.
  struct Layer {
    std::uintptr_t start;
    std::uintptr_t length;
    const Layer* next;
  };

  [[nodiscard]] std::intptr_t original_value(int position) const;

  /// The frame of the function that the program itself called.
  [[nodiscard]] const Frame* outermost_frame() const {
    const Frame* frame = frame_;
    const Layer* const first = layers.load(std::memory_order_acquire);  // Pairs with add_layer.
    for (const Layer* layer = first; layer != nullptr;) {
      const bool holds_caller = frame->returns_to() - layer->start < layer->length;
      frame = holds_caller ? frame->caller : frame;
      layer = holds_caller ? first : layer->next;
    }
    return frame;
  }

  static inline std::atomic<const Layer*> layers = nullptr;
  [[gnu::tls_model("initial-exec")]] static inline thread_local Call* innermost = nullptr;

  FunctionId function_;
  const std::intptr_t* values_;
  const Frame* frame_;
  Call* outer_;
};

/// Whether reports show the parameter as NAME=NUMBER, or by the name of its object.
bool is_shown_number(const Parameter& parameter);
bool is_shown_handle(const Parameter& parameter);
/// Nothing for what would not help a reader, such as an address.
std::optional<ShownArgument> show(const Argument& argument);
/// "MPI_Recv(count=1, MPI_INT, source=1, tag=7, MPI_COMM_WORLD)"
std::string describe_call(FunctionId function, const ShownArguments& arguments);
/// The same, with the places at which that process made unnamed objects.
Sentence call_in_words(FunctionId function, const ShownArguments& arguments, ProcessIndex process);
/// "3", "MPI_ANY_SOURCE", "MPI_PROC_NULL" or "MPI_ROOT".
std::string describe_rank(std::intptr_t rank);
std::string describe_tag(std::intptr_t tag);
/// Its name, or a phrase such as "a derived datatype".
std::string describe_object(const NamedObject& object, Kind kind);

}  // namespace minimpi
