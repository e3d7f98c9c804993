// A request is any operation that is started now and completes later.
#pragma once

#include <memory>
#include <string>

#include "base/call.hpp"
#include "message/status.hpp"
#include "objects/errhandler.hpp"

namespace minimpi {

class WaitReport;

/// What a tool keeps with a request.
struct RequestNotes {
  virtual ~RequestNotes() = default;
};

class Request : public Object {
 public:
  static constexpr Kind kind = Kind::request;

  /// `scope` gets its errors; null leaves that to the call that completes it.
  explicit Request(Scope* scope) : origin(Call::current().origin()), scope_(scope) {}

  /// From here until finish() it keeps itself alive, so the program may free it.
  void start() {
    state_ = State::active;
    status = {};
    intrusive_ptr_add_ref(this);
    begin();
  }

  /// Starts it as a part of `whole`, which hears when it finishes.
  void start_within(Request& whole) {
    whole_ = &whole;
    origin = whole.origin;
    start();
  }

  /// May destroy the request.
  void finish() {
    state_ = State::complete;
    ++finished_count;
    if (whole_ != nullptr) {
      std::exchange(whole_, nullptr)->on_part_finished(*this);
    }
    intrusive_ptr_release(this);
  }

  /// The program has taken the result of a persistent request.
  void deactivate() {
    state_ = State::inactive;
    is_awaited = false;
    is_seen_complete = false;
  }

  [[nodiscard]] bool is_inactive() const { return state_ == State::inactive; }
  [[nodiscard]] bool is_pending() const { return state_ == State::active; }
  [[nodiscard]] bool is_complete() const { return state_ == State::complete; }
  [[nodiscard]] bool is_part() const { return whole_ != nullptr; }
  /// The request that it is a part of, at any depth; else itself.
  [[nodiscard]] Request& outermost() { return is_part() ? whole_->outermost() : *this; }
  [[nodiscard]] Scope* scope() const { return scope_.get(); }

  /// Keeps the first error only.
  void set_error(const Error& failure);
  /// Throws its error, if it has one, and forgets it.
  void raise_error() {
    if (error) [[unlikely]] {
      throw_error();
    }
  }

  /// Whether it is a receive that has been matched, and waits only for the data.
  [[nodiscard]] virtual bool is_arriving() const { return false; }
  /// For one that an observer has held as it started: it may complete now.
  virtual void let_go() {}
  /// By default a request just goes on to complete.
  virtual void cancel() {}
  /// For a complete request: fills in the program's status.
  virtual void report(MPI_Status* out) { status.write(out); }
  /// The program gives up its handle.
  virtual void on_free() {}
  /// Takes the next step, some time after a call of resume_later().
  virtual void resume() {}

  /// "MPI_Irecv(source=1, tag=7, MPI_COMM_WORLD)"
  [[nodiscard]] std::string describe() const {
    return describe_call(origin.function, shown_arguments());
  }
  /// Of the call that made it, as far as it keeps them.
  [[nodiscard]] virtual ShownArguments shown_arguments() const;
  /// Says whom a pending request waits for.
  virtual void explain(WaitReport& /*report*/) const {}

  Status status;
  std::unique_ptr<Error> error;
  std::unique_ptr<RequestNotes> notes;
  Origin origin;
  bool is_persistent = false;
  /// The program stays in MPI until this one is complete.
  bool is_awaited = false;
  /// The program has been told that it is complete, and has kept it.
  bool is_seen_complete = false;
  /// Set by an observer as a send or a collective starts. It then waits for let_go().
  bool is_held = false;

  /// Lets a wait for many requests skip looking at them while nothing has happened.
  static inline std::uint64_t finished_count = 0;

 protected:
  virtual void begin() = 0;
  /// Must not start anything, since it is called from inside the transport.
  virtual void on_part_finished(Request& /*part*/) {}

 private:
  enum class State : std::uint8_t { inactive, active, complete };

  [[noreturn]] void throw_error();

  State state_ = State::inactive;
  Ref<Scope> scope_;
  Request* whole_ = nullptr;
};

template <class Type>
Ref<Request> started(Ref<Type> request) {
  request->start();
  return request;
}

template <class Type>
Ref<Request> persistent(Ref<Type> request) {
  request->is_persistent = true;
  return request;
}

/// For a nonblocking call that has done all its work already.
Ref<Request> finished_request(Scope* scope, const Status& status = {});

}  // namespace minimpi
