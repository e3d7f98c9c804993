#include "tools/scheduler/fingerprint.hpp"

#include <thread>

#include "message/send.hpp"
#include "rma/calls.hpp"
#include "rma/window.hpp"
#include "tools/scheduler/order.hpp"
#include "tools/scheduler/turns.hpp"

namespace minimpi {
namespace {

void stir(std::uint64_t& hash, std::uint64_t value) {
  hash = scramble(hash + value + 1);
}

class Fingerprint final : public Observer {
 public:
  void on_call(const Call& call) override {
    const Traits& traits = call.traits();
    if (journal() == nullptr || traits.is_query || call.is_nested()) {
      return;
    }
    RunFacts& facts = journal()->facts;
    facts.has_threads |= std::this_thread::get_id() != first_thread_;
    std::uint64_t& hash = journal()->calls[home_];
    stir(hash, static_cast<std::uint64_t>(call.function()));
    int position = 0;
    for (const Parameter& parameter : traits.parameters()) {
      facts.has_files |= parameter.kind == Kind::file;
      // A wide number may be an address.
      if (is_shown_handle(parameter) || (is_shown_number(parameter) && !parameter.is_wide)) {
        stir(hash, call.given_value(position));
      }
      ++position;
    }
  }

  void on_send(Send& send) override {
    const Traits& traits = traits_of(send.origin.function);
    if ((traits.send_mode != SendMode::none || (traits.is_collective && traits.buffer_count > 0)) &&
        channel_of(send.peer().context) != Channel::internal) {
      add_data(send.buffer());
    }
  }

  // Two seeds count as the same execution if they agree in these outcomes.

  void on_conclude(Request& request) override {
    for (const int outcome : {request.handle(), request.status.source, request.status.tag}) {
      stir(outcomes_, outcome);
    }
  }

  void on_expose(Window& /*window*/, const void* /*base*/, Count /*bytes*/) override {
    note_bound(Bound::window_memory);
  }

  void on_access(Window& window, const WindowAccess& access) override {
    if (access.taken.type != nullptr) {
      add_data(access.taken);
    }
    if (window.locks_held > 0) {
      stir(outcomes_, ActionLog::of({window.comm->context(), {}}).count);
    }
    if (access.op != nullptr && access.returned.type != nullptr) {
      fetched_.push_back({window.comm->context(), SharedAction::Sort::read, access.rank});
    }
  }

  void on_accesses_complete(Window& /*window*/, int /*rank*/, bool /*is_local*/) override {
    for (const SharedAction& fetch : std::exchange(fetched_, {})) {
      stir(outcomes_, ActionLog::of(fetch).count);
    }
  }

  void on_stop() override {
    job.header->tools.execution_hash += scramble(std::exchange(outcomes_, 0) + own_home());
  }

 private:
  void add_data(const Buffer& sent) const {
    if (journal() != nullptr && job.header->settings.scheduling != Scheduling::seeded) {
      std::string data(sent.bytes(), '\0');
      sent.pack(0, sent.bytes(), reinterpret_cast<std::byte*>(data.data()));
      // A sum, as collectives go on in any order.
      journal()->data[home_] += std::hash<std::string>{}(data);
    }
  }

  std::size_t home_ = own_home() % most_searched_processes;
  std::thread::id first_thread_ = std::this_thread::get_id();
  std::uint64_t outcomes_ = 0;
  std::vector<SharedAction> fetched_;
};

}  // namespace

Observer& make_fingerprint() {
  return *new Fingerprint;
}

}  // namespace minimpi
