// Unwinding a stack takes microseconds, and a program makes its calls from few stacks. So each is
// unwound once, noting the *slots* of the stack in which its return addresses lie. Those form a
// tree: the first return address and its slot tell which slot to read next, the address found there
// tells the next, and so on to a leaf, which has the chain. That costs a look-up or two a frame.
#include "finding/callers.hpp"

#include <unwind.h>

#include <boost/container_hash/hash.hpp>
#include <mutex>
#include <unordered_map>

#include "base/encoding.hpp"
#include "finding/python.hpp"
#include "segment/job.hpp"

namespace minimpi {
namespace {

constexpr std::size_t most_frames = 48;
/// A recursive program may never repeat a stack. Past this, its tools show single lines.
constexpr std::size_t most_chains = 50'000;
/// The tree is planted anew when it has this many nodes, as with local arrays of ever new sizes.
constexpr std::size_t most_nodes = 500'000;

using StackSlot = const std::uintptr_t*;

/// The program's frames may be poisoned by a sanitizer.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] std::uintptr_t read_slot(StackSlot slot) {
  return *slot;
}

/// Where a frame keeps its return address. x86-64 has it at the top. AArch64 has it near the
/// bottom, with a signature in its highest bits.
StackSlot find_slot(StackSlot bottom, StackSlot top, std::uintptr_t address) {
  constexpr std::uintptr_t address_bits = (std::uintptr_t{1} << 48) - 1;
#ifdef __x86_64__
  bottom = top - 1;
#endif
  constexpr std::ptrdiff_t most_searched = 512;
  for (StackSlot slot = bottom; slot < top && slot - bottom < most_searched; ++slot) {
    if ((read_slot(slot) & address_bits) == address) {
      return slot;
    }
  }
  return nullptr;
}

#ifdef __x86_64__
constexpr int frame_pointer_register = 6;
#else
constexpr int frame_pointer_register = 29;
#endif

/// Where an inner function has saved its caller's frame pointer: among the few registers just below
/// its return address.
StackSlot find_saved(const std::vector<StackSlot>& return_slots, std::uintptr_t frame_pointer) {
  constexpr int most_saved = 6;
  for (auto inner = return_slots.rbegin(); inner != return_slots.rend() && *inner != nullptr;
       ++inner) {
    for (StackSlot slot = *inner - 1; slot >= *inner - most_saved; --slot) {
      if (read_slot(slot) == frame_pointer) {
        return slot;
      }
    }
  }
  return nullptr;
}

struct Unwound {
  /// The library's own frames lie below this.
  const void* first_frame;
  std::uintptr_t first_address;
  StackSlot inner_top = nullptr;
  std::uintptr_t frame_pointer = 0;
  std::vector<std::uintptr_t> addresses{};
  /// Where each of those lies.
  std::vector<StackSlot> return_slots{};
  /// What to read in order to recognise this stack. Null where a slot was not found.
  std::vector<StackSlot> slots{};
  bool reaches_python = false;
};

_Unwind_Reason_Code note_frame(_Unwind_Context* frame, void* state) {
  auto& stack = *static_cast<Unwound*>(state);
  const std::uintptr_t address = _Unwind_GetIP(frame);
  // This is the top of the frame that returns to `address`.
  const auto* top = as_handle<StackSlot>(_Unwind_GetCFA(frame));
  const StackSlot bottom = std::exchange(stack.inner_top, top);
  const std::uintptr_t frame_pointer =
      std::exchange(stack.frame_pointer, _Unwind_GetGR(frame, frame_pointer_register));
  if (stack.addresses.empty() && (address != stack.first_address || top < stack.first_frame)) {
    return _URC_NO_REASON;
  }
  if (address == 0) {
    return _URC_END_OF_STACK;
  }
  if (stack.addresses.empty()) {
    stack.return_slots.push_back(static_cast<StackSlot>(stack.first_frame) + 1);
  } else {
    // A frame whose size varies has a frame pointer. Without a look at that, an old return address
    // in an untouched local array could pass for the true one.
    if (frame_pointer >= handle_number(bottom) && frame_pointer < handle_number(top)) {
      stack.slots.push_back(find_saved(stack.return_slots, frame_pointer));
    }
    stack.return_slots.push_back(find_slot(bottom, top, address));
    stack.slots.push_back(stack.return_slots.back());
  }
  stack.reaches_python = is_in_python(address);
  if (!stack.reaches_python) {
    stack.addresses.push_back(address);
  }
  return stack.reaches_python || stack.addresses.size() == most_frames ? _URC_END_OF_STACK
                                                                       : _URC_NO_REASON;
}

struct Leaf {
  ChainNumber chain = ChainNumber::none;
  /// If so, the chain is only the part within the interpreter's frames.
  bool reaches_python = false;
};

class Stacks {
 public:
  Leaf find(const Call& call) {
    const std::scoped_lock lock(mutex_);
    const Edge root{handle_number(call.frame()), static_cast<std::uintptr_t>(call.site())};
    for (auto node = tree_.find(root); node != tree_.end(); node = tree_.find(edge_from(*node))) {
      if (node->second.next == nullptr) {
        return node->second.leaf;
      }
    }
    if (chains_.size() >= most_chains && !is_occasional(call)) {
      return {};
    }
    Unwound stack{call.frame(), root.second};
    _Unwind_Backtrace(note_frame, &stack);
    if (stack.addresses.empty()) {  // After a tail call, the caller may be Python itself.
      return {.reaches_python = stack.reaches_python};
    }
    const Leaf leaf{add({stack.addresses}), stack.reaches_python};
    if (std::ranges::count(stack.slots, nullptr) == 0) {
      plant(root, stack.slots, leaf);
    }
    return leaf;
  }

  ChainNumber number(const Chain& chain) {
    const std::scoped_lock lock(mutex_);
    return add(chain);
  }

  Chain chain(ChainNumber number) {
    const std::scoped_lock lock(mutex_);
    return chains_.at(number);
  }

 private:
  /// A node's identity, or a frame for a root, and the address that was read.
  using Edge = std::pair<std::uintptr_t, std::uintptr_t>;

  struct Node {
    StackSlot next = nullptr;
    Leaf leaf;
  };

  using Tree = std::unordered_map<Edge, Node, boost::hash<Edge>>;

  /// A call that is asked about for the second time has failed, or waits for long.
  static bool is_occasional(const Call& call) { return call.times_asked_for_callers > 0; }

  static Edge edge_from(const Tree::value_type& node) {
    return {handle_number(&node), read_slot(node.second.next)};
  }

  void plant(const Edge& root, const std::vector<StackSlot>& slots, const Leaf& leaf) {
    if (tree_.size() > most_nodes) {
      tree_.clear();
    }
    auto node = tree_.try_emplace(root).first;
    for (const StackSlot slot : slots) {
      node->second.next = slot;
      node = tree_.try_emplace(edge_from(*node)).first;
    }
    node->second = {nullptr, leaf};
  }

  ChainNumber add(const Chain& chain) {
    const auto [entry, is_new] = numbers_.try_emplace(encode(chain));
    if (is_new) {
      entry->second = write_chain(*job.segment, chain);
      chains_.try_emplace(entry->second, chain);
    }
    return entry->second;
  }

  /// Queries such as MPI_Comm_rank come from any thread, without the library's lock.
  std::mutex mutex_;
  Tree tree_;
  std::unordered_map<std::string, ChainNumber> numbers_;
  std::unordered_map<ChainNumber, Chain> chains_;
};

/// Never destroyed, as the program may use MPI while it exits.
Stacks& stacks() {
  static auto* const all = new Stacks;
  return *all;
}

}  // namespace

void note_callers(Call& call) {
  if (call.chain != ChainNumber::none || !job.has_launcher()) {
    return;
  }
  const Leaf leaf = stacks().find(call);
  ++call.times_asked_for_callers;
  call.chain = leaf.reaches_python ? with_python_frames(leaf.chain) : leaf.chain;
}

Chain callers_at(Site site) {
  return chain_in(site) != ChainNumber::none ? stacks().chain(chain_in(site))
                                             : Chain{{static_cast<std::uintptr_t>(site)}};
}

ChainNumber number_chain(const Chain& chain) {
  return stacks().number(chain);
}

}  // namespace minimpi
