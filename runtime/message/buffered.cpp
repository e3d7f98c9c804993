#include "message/buffered.hpp"

#include <map>

#include "message/progress.hpp"
#include "message/send.hpp"
#include "message/unattended.hpp"

namespace minimpi {
namespace {

class SendBuffer : public Object {
 public:
  SendBuffer(void* its_address, Count its_size) : address(its_address), size(its_size) {}

  [[nodiscard]] bool has_room(Count bytes) const {
    return address == MPI_BUFFER_AUTOMATIC || used + bytes <= size;
  }

  [[nodiscard]] bool has_sent_before(std::uint64_t number) const {
    return in_flight.empty() || in_flight.begin()->first >= number;
  }

  void finish_flushes() {
    while (!flushes.empty() && has_sent_before(flushes.front().first)) {
      flushes.front().second->finish();
      flushes.pop_front();
    }
  }

  void* address;
  Count size;
  Count used = 0;
  std::uint64_t ever_sent = 0;
  std::map<std::uint64_t, const Send*> in_flight;
  /// Each waits for the sends before a number.
  std::deque<std::pair<std::uint64_t, Request*>> flushes;
};

/// Holds its share of the buffer until the copy has left.
class Delivery final : public Request {
 public:
  Delivery(SendBuffer& pool, const Buffer& buffer, const Peer& peer)
      : Request(peer.comm),
        pool_(&pool),
        number_(pool.ever_sent++),
        copy_(packed_copy(buffer)),
        send_(make<Send>(copy_.buffer(), peer)) {}

  static Count share_of(const Buffer& buffer) { return buffer.bytes() + bsend_overhead; }

  void explain(WaitReport& report) const override { send_->explain(report); }

 private:
  void begin() override {
    pool_->used += share_of(copy_.buffer());
    pool_->in_flight[number_] = send_.get();
    send_->start_within(*this);
  }

  void on_part_finished(Request& /*part*/) override {
    pool_->used -= share_of(copy_.buffer());
    pool_->in_flight.erase(number_);
    pool_->finish_flushes();
    finish();
  }

  Ref<SendBuffer> pool_;
  std::uint64_t number_;
  Scratch copy_;
  Ref<Send> send_;
};

class Flush final : public Request {
 public:
  Flush(Scope& scope, SendBuffer* pool)
      : Request(scope.handle() != 0 ? &scope : nullptr), pool_(pool) {}

  void explain(WaitReport& report) const override {
    for (const auto& [number, send] : pool_->in_flight) {
      report.waits_for(*send);
    }
  }

 private:
  void begin() override {
    if (!pool_) {
      finish();
      return;
    }
    pool_->flushes.emplace_back(pool_->ever_sent, this);
    pool_->finish_flushes();
  }

  Ref<SendBuffer> pool_;
};

class BufferedSend final : public Transfer {
 public:
  using Transfer::Transfer;

  [[nodiscard]] ShownArguments shown_arguments() const override { return arguments_with("dest"); }

 private:
  void begin() override {
    try {
      send_buffered(buffer(), peer(), origin);
    } catch (const Error& failure) {
      finish();
      deactivate();
      throw ScopedError(failure.code(), failure.detail(), scope());
    }
    finish();
  }
};

Scope& process_scope() {
  static Scope* const scope = make<Scope>(Kind::none).detach();
  return *scope;
}

SendBuffer* buffer_of(const Scope* scope) {
  return scope != nullptr ? static_cast<SendBuffer*>(scope->send_buffer.get()) : nullptr;
}

SendBuffer& buffer_for(const Comm& comm) {
  for (const Scope* scope :
       std::initializer_list<const Scope*>{&comm, comm.group().session().get(), &process_scope()}) {
    if (SendBuffer* found = buffer_of(scope)) {
      return *found;
    }
  }
  fail(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
}

}  // namespace

void send_buffered(const Buffer& buffer, const Peer& peer, const Origin& origin) {
  if (peer.is_null()) {
    return;
  }
  const Ref<SendBuffer> pool = &buffer_for(*peer.comm);
  const Count share = Delivery::share_of(buffer);
  // Messages that a receiver holds back are no reason to fail, as every hold gives way.
  wait_until([&] { return pool->has_room(share) || !transport->outbox.held_until(); },
             [](WaitReport& /*report*/) {});
  if (!poll([&] { return pool->has_room(share); }, [](WaitReport& /*report*/) {})) {
    fail(MPI_ERR_BUFFER, "the message needs ", share, " bytes with MPI_BSEND_OVERHEAD, but ",
         pool->size - pool->used, " of the attached buffer's ", pool->size, " are free");
  }
  const Ref<Delivery> delivery = make<Delivery>(*pool, buffer, peer);
  delivery->origin = origin;
  delivery->start();
  leave_unattended(*delivery);
}

Ref<Request> make_buffered_send(const Buffer& buffer, const Peer& peer) {
  return make<BufferedSend>(buffer, peer);
}

void attach_buffer(Scope& scope, void* address, Count size) {
  if (scope.send_buffer) {
    fail(MPI_ERR_BUFFER, "a buffer is attached already; detach it first");
  }
  size = address == MPI_BUFFER_AUTOMATIC ? 0 : not_negative(size, "size", MPI_ERR_ARG);
  if (address == nullptr && size > 0) {
    fail(MPI_ERR_BUFFER, "the buffer is a null pointer");
  }
  scope.send_buffer = make<SendBuffer>(address, size);
}

std::tuple<void*, Count> detach_buffer(Scope& scope) {
  flush_buffer(scope);
  const Ref<SendBuffer> pool = buffer_of(&scope);
  scope.send_buffer.reset();
  return pool ? std::tuple(pool->address, pool->size) : std::tuple<void*, Count>(nullptr, 0);
}

void flush_buffer(Scope& scope) {
  await(*iflush_buffer(scope));
}

Ref<Request> iflush_buffer(Scope& scope) {
  return started(make<Flush>(scope, buffer_of(&scope)));
}

void buffer_attach(void* address, Count size) {
  attach_buffer(process_scope(), address, size);
}

std::tuple<void*, Count> buffer_detach() {
  return detach_buffer(process_scope());
}

void buffer_flush() {
  flush_buffer(process_scope());
}

Ref<Request> buffer_iflush() {
  return iflush_buffer(process_scope());
}

}  // namespace minimpi
