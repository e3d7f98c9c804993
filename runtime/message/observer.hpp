// How the tools in tools/ watch the layers below them. With none attached, each hook costs one
// predictable branch.
#pragma once

#include <functional>
#include <string>

#include "base/call.hpp"

namespace minimpi {

class Comm;
class Message;
class Plan;
class Receive;
class Request;
class Send;
class WaitReport;
class Window;
struct Packet;
struct WindowAccess;

class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// MPI_Init or MPI_Session_init has started MPI.
  virtual void on_start() {}
  /// MPI is ending: the world and every session have been finalized.
  virtual void on_stop() {}
  /// Follows on_stop() of all observers, for one that has to act last.
  virtual void on_stopped() {}

  /// A call of the program begins, or ends with an error code.
  virtual void on_call(const Call& /*call*/) {}
  virtual void on_return(const Call& /*call*/, int /*code*/) {}

  /// The current call cannot go on yet.
  virtual void on_wait() {}
  /// The process has found no work, and is about to sleep.
  virtual void on_sleep(const std::function<void(WaitReport&)>& /*explain*/) {}
  /// Its bell has been rung.
  virtual void on_wake() {}
  /// Another process's observer has sent these words.
  virtual void on_remark(const std::string& /*words*/) {}

  /// A send is about to leave, and may still be held or made synchronous.
  virtual void on_send(Send& /*send*/) {}
  /// A receive is about to be matched, and may still be parked.
  virtual void on_receive(Receive& /*receive*/) {}
  /// `first` is the packet that began the message.
  virtual void on_match(Receive& /*receive*/, const Packet& /*first*/,
                        const std::string& /*annotation*/) {}
  /// A probe has shown the program this message.
  virtual void on_probed(const Message& /*message*/) {}
  /// All data of a message that was not tiny is in the buffer.
  virtual void on_received(Receive& /*receive*/) {}
  /// The program is about to start a persistent request.
  virtual void on_restart(Request& /*request*/) {}
  /// The program marks a partition of a send as ready, or learns that one of a receive has arrived.
  virtual void on_partition(Request& /*request*/, int /*partition*/) {}
  /// The program is about to cancel a request.
  virtual void on_cancel(Request& /*request*/) {}
  /// The program learns that a request is complete.
  virtual void on_conclude(Request& /*request*/) {}
  /// The program frees a request that it has not seen complete.
  virtual void on_abandon(Request& /*request*/) {}
  /// A send has waited long enough to be listed in a report, to which the observer may add a hint.
  virtual void on_stuck_send(const Send& /*send*/, WaitReport& /*report*/) {}
  /// The current call is the communicator's collective with this number.
  virtual void on_collective(Comm& /*comm*/, std::uint32_t /*number*/) {}

  /// A collective's plan starts, and may still be held. Later, only that hold keeps it pending.
  virtual void on_plan(Plan& /*plan*/) {}
  virtual void on_stuck_plan(const Plan& /*plan*/, WaitReport& /*report*/) {}

  /// An access to a window is about to be made.
  virtual void on_access(Window& /*window*/, const WindowAccess& /*access*/) {}
  /// The current call completes this process's accesses to one rank, or to Window::all_ranks. A
  /// local flush promises that only of their buffers here.
  virtual void on_accesses_complete(Window& /*window*/, int /*rank*/, bool /*is_local*/) {}
  /// This process has locked that rank, or is about to unlock it.
  virtual void on_lock(Window& /*window*/, int /*rank*/) {}
  virtual void on_unlock(Window& /*window*/, int /*rank*/) {}
  virtual void on_window_sync(Window& /*window*/) {}
  /// Memory of this process has become part of a window, or was detached from it.
  virtual void on_expose(Window& /*window*/, const void* /*base*/, std::int64_t /*bytes*/) {}
  virtual void on_detach(Window& /*window*/, const void* /*base*/) {}
  /// A fence or MPI_Win_wait has seen all accesses to this process's memory complete.
  virtual void on_exposure_end(Window& /*window*/) {}
  virtual void on_window_free(Window& /*window*/) {}

  /// Every process has entered MPI_Finalize, and all that they sent has arrived.
  virtual void on_finalize() {}

  Observer* next = nullptr;
};

inline Observer* first_observer = nullptr;

/// It hears of each event before those that were attached earlier.
inline void attach(Observer& observer) {
  observer.next = std::exchange(first_observer, &observer);
}

inline bool is_observed() {
  return first_observer != nullptr;
}

template <class Hook, class... Arguments>
[[gnu::cold]] void notify(Hook hook, Arguments&&... arguments) {
  for (Observer* observer = first_observer; observer != nullptr; observer = observer->next) {
    (observer->*hook)(arguments...);
  }
}

}  // namespace minimpi
