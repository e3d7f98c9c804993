// Puts, gets, accumulates and atomics.
#include <algorithm>

#include "rma/calls.hpp"
#include "rma/streak.hpp"

namespace minimpi {
namespace {

/// Data that cannot be copied in one step goes through a buffer of this size.
constexpr Count staging_bytes = 64 << 10;

/// The displacements that some items span.
[[gnu::always_inline]] inline Bounds bounds_of(const Buffer& items) {
  const Datatype& type = *items.type;
  const Count last_item = checked_product(items.count - 1, type.extent());
  return {checked_sum(type.true_lb(), std::min<Count>(last_item, 0)),
          checked_sum(type.true_lb() + type.true_extent(), std::max<Count>(last_item, 0))};
}

void check_attached(const Window& window, int rank, const Buffer& target) {
  const BriefHold hold(window.control(rank).update_lock, window.comm->group());
  const auto holds = [&](const std::byte* address, Count bytes) {
    return window.attached(rank).holds(static_cast<Count>(handle_number(address)), bytes);
  };
  const Bounds bounds = bounds_of(target);
  if (!holds(displaced(target.base, bounds.lower), bounds.upper - bounds.lower)) {
    target.for_each_run(0, target.bytes(), [&](const std::byte* address, Count bytes) {
      // Regions that touch make one run, so a run may have to be taken apart.
      const Count step = holds(address, bytes) ? bytes : 1;
      for (Count done = 0; done < bytes; done += step) {
        if (!holds(address + done, step)) {
          fail(MPI_ERR_RMA_RANGE, "the access is out of range: rank ", rank,
               " has no memory attached at ", address + done);
        }
      }
    });
  }
}

/// Checks the access, and finds its memory. Without bytes if there is nothing to do.
[[gnu::always_inline]] inline RemoteBuffer locate_target(const Target& target, Window& window) {
  Buffer buffer(&window, target.count, target.type);  // Any address that is not special will do.
  if (target.rank == MPI_PROC_NULL) [[unlikely]] {
    return {buffer.items(0, 0), job.process, Reach::direct};
  }
  const WindowMember& member = window.checked_member(target.rank, "target_rank");
  if (member.hold == SharedLock::Hold::none) {
    enter_active_epoch(window, target.rank);
  }
  const Count offset =
      checked_product(not_negative(target.displacement, "target_disp", MPI_ERR_DISP), member.unit);
  buffer.base = displaced(member.base, offset);
  if (buffer.bytes() > 0 && window.flavor == MPI_WIN_FLAVOR_DYNAMIC) {
    check_attached(window, target.rank, buffer);
  } else if (buffer.bytes() > 0) {
    const Bounds bounds = bounds_of(buffer);
    if (bounds.lower < -offset || bounds.upper > member.size - offset) [[unlikely]] {
      fail(MPI_ERR_RMA_RANGE, "the access is out of range: it spans bytes ", offset + bounds.lower,
           " to ", offset + bounds.upper - 1, ", but the window of rank ", target.rank, " has ",
           counted(member.size, "byte"));
    }
  }
  return {buffer, window.comm->process_of(target.rank), member.reach};
}

/// The short way, for one run of bytes, named alike on both sides, in an open epoch on memory that
/// we share. Null for any other access, and for a wrong one.
[[gnu::always_inline]] inline std::byte* find_plain_target(const Buffer& origin,
                                                           const Target& target,
                                                           const Window& window) {
  if (!window.comm->has_peer(target.rank) || origin.count != target.count ||
      !std::cmp_equal(origin.type->handle(), handle_number(target.type)) ||
      origin.dense() != origin.base || origin.base == nullptr || is_observed()) {
    return nullptr;
  }
  const WindowMember& member = window.members[target.rank];
  Count offset = 0;
  const bool is_in_epoch =
      member.hold != SharedLock::Hold::none || window.fence == Window::Fence::used;
  const bool is_simple = is_in_epoch && member.reach == Reach::direct &&
                         window.flavor != MPI_WIN_FLAVOR_DYNAMIC && target.displacement >= 0 &&
                         !__builtin_mul_overflow(target.displacement, member.unit, &offset) &&
                         origin.bytes() <= member.size - offset;
  return is_simple ? displaced(member.base, offset) : nullptr;
}

[[noreturn, gnu::cold]] void fail_no_room(const Buffer& from, const char* from_name,
                                          const Buffer& to, const char* to_name) {
  fail(MPI_ERR_TRUNCATE, "the ", from_name, " has ", counted(from.bytes(), "byte"), " (",
       from.count, " of ", describe_type(*from.type), "), but the ", to_name, " has room for ",
       to.bytes(), " (", to.count, " of ", describe_type(*to.type), ")");
}

[[gnu::always_inline]] inline void check_room(const Buffer& from, const char* from_name,
                                              const Buffer& to, const char* to_name) {
  if (from.bytes() > to.bytes()) [[unlikely]] {
    fail_no_room(from, from_name, to, to_name);
  }
}

[[gnu::cold]] void make_observed(Window& window, WindowAccess access, DataMove move) {
  access.target.base =
      displaced(access.target.base, -Count(handle_number(window.members[access.rank].base)));
  if (is_arbitrated()) {
    arbiter->make_access(window, access, std::move(move));
  } else {
    notify(&Observer::on_access, window, access);
    move(access.taken, access.returned);
  }
}

/// Calls `step(offset, length, staging)` until `bytes` are done.
template <class Step>
void in_stages(Count bytes, Count stage, Step step) {
  const Scratch staging(std::min(bytes, stage), byte_type());
  for (Count offset = 0; offset < bytes; offset += stage) {
    step(offset, std::min(stage, bytes - offset), staging.buffer().base);
  }
}

void copy_near(const Buffer& from, const Buffer& to) {
  if (from.dense() != nullptr && to.dense() != nullptr) {
    copy_bytes(to.dense(), from.dense(), from.bytes());
  } else {
    copy(from, to);
  }
}

void write_target(const Buffer& from, const RemoteBuffer& to) {
  if (to.reach == Reach::direct) {
    copy_near(from, to.buffer);
  } else if (const std::byte* data = from.dense()) {
    to.write(0, from.bytes(), data);
  } else {
    in_stages(from.bytes(), staging_bytes, [&](Count offset, Count length, std::byte* staging) {
      from.pack(offset, length, staging);
      to.write(offset, length, staging);
    });
  }
}

void read_target(const RemoteBuffer& from, const Buffer& to) {
  const Count bytes = from.buffer.bytes();
  if (from.reach == Reach::direct) {
    copy_near(from.buffer, to);
  } else if (std::byte* data = to.dense()) {
    from.read(0, bytes, data);
  } else {
    in_stages(bytes, staging_bytes, [&](Count offset, Count length, std::byte* staging) {
      from.read(offset, length, staging);
      to.unpack(offset, length, staging);
    });
  }
}

/// target = target op origin, where both are made of `element`.
void fold_into_target(const Buffer& origin, const RemoteBuffer& target, Datatype& element,
                      Kernel kernel) {
  const bool is_dense = origin.dense() != nullptr && element.is_dense();
  if (std::byte* near = target.buffer.dense();
      is_dense && near != nullptr && target.reach == Reach::direct) {
    return kernel(near, origin.dense(), near, origin.bytes() / element.size());
  }
  if (is_dense) {
    return in_stages(origin.bytes(), staging_bytes,
                     [&](Count offset, Count length, std::byte* staging) {
                       target.read(offset, length, staging);
                       kernel(staging, origin.dense() + offset, staging, length / element.size());
                       target.write(offset, length, staging);
                     });
  }
  // Kernels take pairs with their padding, which the packed form lacks.
  const Count items = std::min(origin.bytes(), staging_bytes) / element.size();
  const Scratch left(items, element);
  const Scratch right(items, element);
  in_stages(origin.bytes(), items * element.size(),
            [&](Count offset, Count length, std::byte* staging) {
              target.read(offset, length, staging);
              left.buffer().unpack(0, length, staging);
              origin.pack(offset, length, staging);
              right.buffer().unpack(0, length, staging);
              kernel(left.buffer().base, right.buffer().base, left.buffer().base,
                     length / element.size());
              left.buffer().pack(0, length, staging);
              target.write(offset, length, staging);
            });
}

bool is_named(const Op& op, MPI_Op handle) {
  return static_cast<std::uintptr_t>(op.handle()) == handle_number(handle);
}

/// The one predefined type that an accumulate works on.
Datatype& accumulated_type(const Buffer& target, const Buffer& origin, const Buffer& result) {
  const Datatype* element = target.type->sole_predefined();
  if (element == nullptr) [[unlikely]] {
    fail(MPI_ERR_TYPE, "the target datatype must be made of one predefined datatype");
  }
  for (const Buffer* other : {&origin, &result}) {
    if (other->type != nullptr && other->type->sole_predefined() != element && other->bytes() > 0)
        [[unlikely]] {
      fail(MPI_ERR_TYPE, "the ", other == &origin ? "origin" : "result", " datatype is ",
           describe_type(*other->type), "; it must be made of ", describe_type(*element),
           ", as the target's is");
    }
  }
  return const_cast<Datatype&>(*element);  // NOLINT(*-const-cast): a Buffer will count references
}

/// `origin` and `result` have no type if the call has no use for them.
[[gnu::always_inline]] inline void update_target(const Buffer& origin, const Buffer& result,
                                                 const Target& target, Op& op, Window& window) {
  if (!op.is_predefined()) [[unlikely]] {
    fail(MPI_ERR_OP, "a window takes only predefined operations");
  }
  const RemoteBuffer there = locate_target(target, window);
  if (target.rank == MPI_PROC_NULL) {
    return;
  }
  if (origin.type != nullptr) {
    check_room(origin, "origin", there.buffer, "target");
  }
  if (result.type != nullptr) {
    check_room(there.buffer, "target", result, "result");
    window.has_read = true;
  }
  if (there.buffer.bytes() == 0) {
    return;
  }
  Datatype& element = accumulated_type(there.buffer, origin, result);
  const bool is_changing = origin.type != nullptr && origin.bytes() > 0;
  const Kernel kernel =
      is_changing && !is_named(op, MPI_REPLACE) ? Reduction(op, element).kernel() : nullptr;
  const auto update = [=, &window, &element, rank = target.rank](const Buffer& taken,
                                                                 const Buffer& returned) {
    const BriefHold hold(window.control(rank).update_lock, window.comm->group());
    if (returned.type != nullptr) {
      read_target(there, returned);
    }
    if (kernel != nullptr) {
      fold_into_target(taken, there, element, kernel);
    } else if (is_changing) {
      write_target(taken, there);
    }
  };
  if (is_observed()) [[unlikely]] {
    return make_observed(window, {target.rank, there.buffer, origin, result, &op}, update);
  }
  update(origin, result);
}

/// A program may wait in a loop of nothing but such fetches.
Ref<Request> finished_fetch(Window& window) {
  win_sync(window);
  return finished_request(&window);
}

void check_passive(const Window& window, const Target& target) {
  if (window.locks_held == 0 && target.rank != MPI_PROC_NULL) {
    fail(MPI_ERR_RMA_SYNC, "an access with a request needs MPI_Win_lock or MPI_Win_lock_all first");
  }
}

const Datatype& checked_predefined(MPI_Datatype handle) {
  const Datatype& type = lookup<Datatype>(handle);
  if (type.as_predefined() == nullptr) [[unlikely]] {
    fail(MPI_ERR_TYPE, "the datatype must be a predefined one");
  }
  return type;
}

[[gnu::noinline]] void put_anywhere(const Buffer& origin, const Target& target, Window& window) {
  const RemoteBuffer there = locate_target(target, window);
  if (target.rank != MPI_PROC_NULL) {
    check_room(origin, "origin", there.buffer, "target");
    if (is_observed()) [[unlikely]] {
      return make_observed(
          window, {target.rank, there.buffer, origin, {}, nullptr},
          [there](const Buffer& taken, const Buffer& /*returned*/) { write_target(taken, there); });
    }
    if (!try_to_put_in_streak(origin, there, window)) {
      write_target(origin, there);
    }
  }
}

[[gnu::noinline]] void get_anywhere(const Buffer& origin, const Target& target, Window& window) {
  const RemoteBuffer there = locate_target(target, window);
  if (target.rank != MPI_PROC_NULL) {
    check_room(there.buffer, "target", origin, "origin");
    if (is_observed()) [[unlikely]] {
      return make_observed(window, {target.rank, there.buffer, {}, origin, nullptr},
                           [there](const Buffer& /*taken*/, const Buffer& returned) {
                             read_target(there, returned);
                           });
    }
    if (!try_to_get_in_streak(there, origin, window)) {
      read_target(there, origin);
    }
  }
}

}  // namespace

void put(const Buffer& origin, const Target& target, Window& window) {
  window.has_put = true;
  if (std::byte* there = find_plain_target(origin, target, window)) {
    copy_bytes(there, origin.base, origin.bytes());
  } else {
    put_anywhere(origin, target, window);
  }
}

void get(const Buffer& origin, const Target& target, Window& window) {
  window.has_read = true;
  if (const std::byte* there = find_plain_target(origin, target, window)) {
    copy_bytes(origin.base, there, origin.bytes());
  } else {
    get_anywhere(origin, target, window);
  }
}

void accumulate(const Buffer& origin, const Target& target, Op& op, Window& window) {
  if (is_named(op, MPI_NO_OP)) {
    fail(MPI_ERR_OP, "MPI_NO_OP is only for the calls that also fetch");
  }
  update_target(origin, {}, target, op, window);
}

void get_accumulate(const OptionalData& origin, const Buffer& result, const Target& target, Op& op,
                    Window& window) {
  update_target(
      is_named(op, MPI_NO_OP) ? Buffer() : Buffer(origin.address, origin.count, origin.type),
      result, target, op, window);
}

void fetch_and_op(const void* origin, void* result, MPI_Datatype type, int rank, Count displacement,
                  Op& op, Window& window) {
  checked_predefined(type);
  update_target(is_named(op, MPI_NO_OP) ? Buffer() : Buffer(origin, 1, type),
                Buffer(result, 1, type), {rank, displacement, 1, type}, op, window);
}

void compare_and_swap(const void* origin, const void* compared, void* result, MPI_Datatype type,
                      int rank, Count displacement, Window& window) {
  const Datatype& element = checked_predefined(type);
  if (element.format() == Format::none || element.format() >= Format::float16) {
    fail(MPI_ERR_TYPE, "the datatype is ", describe_type(element),
         "; it must be an integer or logical type, or MPI_BYTE");
  }
  const Buffer replacement(origin, 1, type);
  const Buffer expected(compared, 1, type);
  const Buffer returned(result, 1, type);
  const RemoteBuffer there = locate_target({rank, displacement, 1, type}, window);
  if (rank == MPI_PROC_NULL) {
    return;
  }
  const auto swap = [=, &window, bytes = element.size()](const Buffer& taken, const Buffer& old) {
    std::array<std::byte, tiny_limit> found{};
    const BriefHold hold(window.control(rank).update_lock, window.comm->group());
    there.read(0, bytes, found.data());
    if (std::memcmp(found.data(), expected.base, bytes) == 0) {
      write_target(taken, there);
    }
    old.unpack(0, bytes, found.data());
  };
  window.has_read = true;
  if (is_observed()) [[unlikely]] {
    return make_observed(
        window, {rank, there.buffer, replacement, returned, &lookup<Op>(MPI_REPLACE)}, swap);
  }
  swap(replacement, returned);
}

Ref<Request> rput(const Buffer& origin, const Target& target, Window& window) {
  check_passive(window, target);
  put(origin, target, window);
  return finished_request(&window);
}

Ref<Request> rget(const Buffer& origin, const Target& target, Window& window) {
  check_passive(window, target);
  get(origin, target, window);
  return finished_fetch(window);
}

Ref<Request> raccumulate(const Buffer& origin, const Target& target, Op& op, Window& window) {
  check_passive(window, target);
  accumulate(origin, target, op, window);
  return finished_request(&window);
}

Ref<Request> rget_accumulate(const OptionalData& origin, const Buffer& result, const Target& target,
                             Op& op, Window& window) {
  check_passive(window, target);
  get_accumulate(origin, result, target, op, window);
  return finished_fetch(window);
}

}  // namespace minimpi
