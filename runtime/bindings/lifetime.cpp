#include "bindings/lifetime.hpp"

#include <strings.h>

#include <algorithm>
#include <thread>

#include "base/reserve.hpp"
#include "bindings/environment.hpp"
#include "bindings/guard.hpp"
#include "collective/order.hpp"
#include "construct/parting.hpp"
#include "finding/callers.hpp"
#include "finding/reporting.hpp"
#include "heap/start.hpp"
#include "message/calls.hpp"
#include "objects/attributes.hpp"
#include "process/placement.hpp"
#include "process/preparation.hpp"
#include "reduce/op.hpp"
#include "tools/tools.hpp"

namespace minimpi {
namespace {

struct ThreadLevel {
  int value;
  const char* name;
};

constexpr std::array<ThreadLevel, 4> thread_levels{{
    {MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"},
}};

/// Any thread may ask about these at any time.
std::atomic<Phase> world_phase = Phase::before_init;
std::atomic<int> users = 0;
std::atomic<int> thread_level = MPI_THREAD_SINGLE;
/// What MPI_Init_thread provided. A later session may raise the level in force, but not this.
std::atomic<int> world_thread_level = MPI_THREAD_SINGLE;
std::thread::id main_thread;

void start_using(int level) {
  if (transport == nullptr) {
    join_job();
    prepare_process();
    transport = new Transport;
    keep_freed_memory();
    keep_reserve();
    main_thread = std::this_thread::get_id();
    lookup<Info>(MPI_INFO_ENV).hints = describe_launch();
    attach_tools();
    move_to_own_core();
    start_heap();
  }
  thread_level = std::max<int>(thread_level, level);
  job.record->is_thread_multiple = is_threaded();
  job.record->phase = Phase::running;
  ++users;
  is_plain = !is_threaded() && !is_observed();
  if (is_observed()) {
    if (job.header->settings.notes_callers) {
      note_callers(Call::current());
    }
    notify(&Observer::on_start);
  }
}

void stop_using() {
  if (--users == 0) {
    if (is_observed()) {
      notify(&Observer::on_stop);
      notify(&Observer::on_stopped);
    }
    is_plain = false;
    transport->prepare_handover();
    job.record->phase = Phase::finalized;
  }
}

}  // namespace

void define_constants() {
  static bool are_defined = false;
  if (!std::exchange(are_defined, true)) {
    define_errhandlers();
    define_empty_group();
    define_datatypes();
    handles.predefine(*new Info, Kind::info, handle_number(MPI_INFO_ENV));
    define_ops();
  }
}

bool is_running() {
  return users > 0;
}

bool is_threaded() {
  return thread_level == MPI_THREAD_MULTIPLE;
}

void init(int* argc, char*** argv) {
  init_thread(argc, argv, MPI_THREAD_SINGLE);
}

int init_thread(int* /*argc*/, char*** /*argv*/, int required) {
  if (world_phase != Phase::before_init) {
    fail(MPI_ERR_OTHER, "MPI can be initialized only once; to start it again, use sessions");
  }
  if (std::ranges::count(thread_levels, required, &ThreadLevel::value) == 0) {
    fail(MPI_ERR_ARG, "required is ", required, "; it must be one of the MPI_THREAD_ levels");
  }
  join_job();
  define_world();
  start_using(required);
  main_thread = std::this_thread::get_id();
  world_thread_level = thread_level.load();
  world_phase = Phase::running;
  return world_thread_level;
}

void finalize() {
  if (world_phase != Phase::running) {
    fail(MPI_ERR_OTHER, "MPI_Finalize needs an MPI_Init that is still in force");
  }
  Comm& world = lookup<Comm>(MPI_COMM_WORLD);
  for (Comm* comm : {&lookup<Comm>(MPI_COMM_SELF), &world}) {
    Attributes(*comm).clear();
    flush_buffer(*comm);
  }
  buffer_flush();
  // On its own context, this can be mistaken for none of the program's collectives.
  const Ref<Comm> everyone = make<Comm>(&world.group(), context_of(FixedContext::finalize));
  part(
      *everyone, [](const Comm& comm) { return users == 1 || !comm.group().session(); },
      [] { notify(&Observer::on_finalize); });
  let_messages_leave();
  if (users == 1) {
    check_leftover_collectives();
  }
  world_phase = Phase::finalized;
  stop_using();
}

bool initialized() {
  return world_phase != Phase::before_init;
}

bool finalized() {
  return world_phase == Phase::finalized;
}

int query_thread() {
  return world_phase == Phase::running ? world_thread_level : thread_level;
}

bool is_thread_main() {
  return std::this_thread::get_id() == main_thread;
}

void abort_job(MPI_Comm /*comm*/, int code) {
  spend_reserve();
  try_to_join_job();
  const ShownCall call = show_current_call();
  end_job(code, {.kind = FindingKind::abort,
                 .summary = sentence("called MPI_Abort with code ", code, location_of(call.where)),
                 .code = code,
                 .calls = {call}});
}

Ref<Session> session_init(const Info* info, Errhandler& errhandler) {
  // Libraries that each have a session do not know of each other's threads.
  Hints hints{{"thread_level", "MPI_THREAD_MULTIPLE"}};
  hints.update(hints_of(info));
  const std::string asked = *hints.find("thread_level");
  const auto* level = std::ranges::find_if(thread_levels, [&](const ThreadLevel& known) {
    return strcasecmp(known.name, asked.c_str()) == 0;
  });
  if (level == thread_levels.end()) {
    fail(MPI_ERR_ARG, "thread_level is \"", asked, "\"; it must name an MPI_THREAD_ level");
  }
  hints.set("mpi_memory_alloc_kinds", memory_kinds);
  Ref<Session> session = make<Session>(std::move(hints));
  set_errhandler(*session, errhandler);
  start_using(level->value);
  return session;
}

void session_finalize(MPI_Session& handle) {
  auto& session = lookup<Session>(handle);
  flush_buffer(session);
  if (users == 1) {
    buffer_flush();
  }
  complete_unattended([&](const Comm& comm) { return comm.group().session() == &session; });
  let_messages_leave();
  free_handle<Session>(handle);
  stop_using();
}

}  // namespace minimpi
