// The calls on windows.
#pragma once

#include <tuple>

#include "reduce/op.hpp"
#include "rma/window.hpp"

namespace minimpi {

Ref<Window> win_create(void* base, Count size, Count unit, const Info* info, Comm& comm);
std::tuple<void*, Ref<Window>> win_allocate(Count size, Count unit, const Info* info, Comm& comm);
std::tuple<void*, Ref<Window>> win_allocate_shared(Count size, Count unit, const Info* info,
                                                   Comm& comm);
Ref<Window> win_create_dynamic(const Info* info, Comm& comm);
void win_attach(Window& window, void* base, Count size);
void win_detach(Window& window, const void* base);
std::tuple<Count, Count, void*> win_shared_query(Window& window, int rank);
Ref<Group> win_get_group(const Window& window);
void win_set_info(Window& window, const Info* info);
Ref<Info> win_get_info(const Window& window);
void win_free(MPI_Win& handle);

/// Where in a window an access goes, as the program passed it.
struct Target {
  int rank;
  Count displacement;
  Count count;
  MPI_Datatype type;
};

/// The origin of a call that ignores it under MPI_NO_OP.
struct OptionalData {
  const void* address;
  Count count;
  MPI_Datatype type;
};

/// One access, for observers. `target` counts from the start of the target's memory.
struct WindowAccess {
  int rank;
  Buffer target;
  /// What it takes from the origin, and what it returns there. Either may have no type.
  Buffer taken;
  Buffer returned;
  /// Null for a put or get.
  const Op* op;
};

void put(const Buffer& origin, const Target& target, Window& window);
void get(const Buffer& origin, const Target& target, Window& window);
void accumulate(const Buffer& origin, const Target& target, Op& op, Window& window);
void get_accumulate(const OptionalData& origin, const Buffer& result, const Target& target, Op& op,
                    Window& window);
Ref<Request> rput(const Buffer& origin, const Target& target, Window& window);
Ref<Request> rget(const Buffer& origin, const Target& target, Window& window);
Ref<Request> raccumulate(const Buffer& origin, const Target& target, Op& op, Window& window);
Ref<Request> rget_accumulate(const OptionalData& origin, const Buffer& result, const Target& target,
                             Op& op, Window& window);
void fetch_and_op(const void* origin, void* result, MPI_Datatype type, int rank, Count displacement,
                  Op& op, Window& window);
void compare_and_swap(const void* origin, const void* compared, void* result, MPI_Datatype type,
                      int rank, Count displacement, Window& window);

/// For an access to a rank that is not locked: fails unless another kind of epoch allows it.
void enter_active_epoch(Window& window, int rank);
/// Fails if any epoch is open.
void check_no_epoch(const Window& window);

void win_fence(int assertions, Window& window);
void win_post(const Group& group, int assertions, Window& window);
void win_start(const Group& group, int assertions, Window& window);
void win_complete(Window& window);
void win_wait(Window& window);
bool win_test(Window& window);
void win_lock(int lock_type, int rank, int assertions, Window& window);
void win_unlock(int rank, Window& window);
void win_lock_all(int assertions, Window& window);
void win_unlock_all(Window& window);
void win_flush(int rank, Window& window);
void win_flush_all(Window& window);
void win_flush_local(int rank, Window& window);
void win_flush_local_all(Window& window);
void win_sync(Window& window);

}  // namespace minimpi
