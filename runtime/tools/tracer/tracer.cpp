#include "tools/tracer/tracer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "base/encoding.hpp"
#include "collective/plan.hpp"
#include "finding/callers.hpp"
#include "message/receive.hpp"
#include "message/send.hpp"
#include "protocol/errand.hpp"
#include "protocol/trace.hpp"
#include "segment/job.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

/// Polls that follow each other within this many nanoseconds have no real work between them.
constexpr std::int64_t tight_loop = 2000;

std::int64_t trace_time() {
  // A record takes the time 0 for none.
  return pretended_time != nullptr ? pretended_time() + 1 : Clock::now().time_since_epoch().count();
}

std::uint64_t stirred(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

/// What each parameter of a function is to a trace: a bit for each, by position.
struct Shape {
  bool is_known = false;
  bool is_poll = false;
  bool renames = false;
  std::uint16_t numbers = 0;
  std::uint16_t handles = 0;
  std::uint16_t buffers = 0;

  Shape() = default;
  explicit Shape(const Call& call)
      : is_known(true), is_poll(call.traits().polls), renames(call.traits().renames) {
    int position = 0;
    for (const Parameter& parameter : call.traits().parameters()) {
      numbers |= unsigned{is_shown_number(parameter)} << position;
      handles |= unsigned{is_shown_handle(parameter)} << position;
      buffers |= unsigned{parameter.sort == Parameter::Sort::buffer} << position;
      ++position;
    }
  }
};

template <class Visit>
void for_each_bit(unsigned bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) {
    visit(std::countr_zero(bits));
  }
}

bool is_in_place_value(std::intptr_t value) {
  return value == reinterpret_cast<std::intptr_t>(MPI_IN_PLACE);
}

/// The first buffer with one count and one datatype gives the bytes of the call.
void measure_form(const Call& call, const Shape& shape, FormRecord& form) {
  const Traits& traits = call.traits();
  if (traits.send_mode != SendMode::none || traits.receives) {
    return;  // Its messages are counted instead.
  }
  for (const BufferUse& use : traits.buffers()) {
    const bool is_measured = use.count != no_position && (shape.numbers >> use.count & 1) != 0 &&
                             use.datatype != no_position &&
                             !call.argument(use.address).is_in_place();
    const Datatype* type = is_measured ? find<Datatype>(call.given_value(use.datatype)) : nullptr;
    if (type != nullptr && form.item_bytes == 0) {
      form.item_bytes = type->size();
      form.count_index = std::popcount(shape.numbers & ((1U << use.count) - 1));
    }
  }
}

FormArguments arguments_of(const Call& call, const Shape& shape) {
  FormArguments arguments;
  for (Position position = 0; position < static_cast<Position>(call.traits().parameter_count);
       ++position) {
    if ((shape.numbers >> position & 1) != 0) {
      arguments.push_back({position});
    } else if (auto shown = show(call.given_argument(position))) {
      shown->symbol.resize(std::min<std::size_t>(shown->symbol.size(), MPI_MAX_OBJECT_NAME));
      arguments.push_back({no_position, std::move(*shown)});
    }
  }
  return arguments;
}

class Tracer final : public Observer {
 public:
  Tracer()
      : region_(map_shared(job.segment->descriptor(), job.header->tools.trace_place,
                           job.header->settings.trace_bytes)),
        header_(*static_cast<TraceHeader*>(region_.get_address())) {}

  void on_start() override {
    if (thread.call == nullptr) {
      on_call(Call::current());
      on_return(Call::current(), MPI_SUCCESS);
    }
  }

  void on_call(const Call& call) override {
    if (call.is_nested() || header_.full_at.load(std::memory_order_relaxed) != 0) {
      return;
    }
    Shape& shape = shapes_[function_number(call.function())];
    if (!shape.is_known) {
      shape = Shape(call);
    }
    const std::uint32_t form = form_of(call, shape);
    if (shape.renames) {
      forms_ = {};
    }
    std::array<std::int64_t, 16> numbers;  // NOLINT(*-member-init): only `count` are read
    std::size_t count = 0;
    for_each_bit(shape.numbers,
                 [&](int position) { numbers[count++] = call.given_value(position); });
    const std::span<const std::byte> tail = std::as_bytes(std::span(numbers.data(), count));
    if (thread.number == 0) {
      thread.number = threads_ = threads_ % UINT16_MAX + 1;  // Later threads share lanes.
    }
    if (shape.is_poll && extend_poll(form, tail)) {
      return;
    }
    thread.call =
        write(CallRecord{{RecordKind::call, 0, thread.number, form}, 0, 0, 1, false}, tail);
    thread.call_number = calls_++;
    last_call_ = thread.call;
  }

  void on_return(const Call& call, int /*code*/) override {
    if (!call.is_nested() && thread.call != nullptr) {
      std::exchange(thread.call, nullptr)->end = trace_time();
    }
  }

  void on_wait() override {
    if (thread.call != nullptr) {
      thread.call->has_waited = true;
    }
  }

  void on_collective(Comm& comm, std::uint32_t number) override {
    // The first to finalize waits for nothing that another rank could have done better.
    if (thread.call != nullptr && comm.context() != context_of(FixedContext::bootstrap) &&
        comm.context() != context_of(FixedContext::finalize)) {
      const ProcessIndex first = first_member(comm);
      write(CollectiveRecord{
          {RecordKind::collective, 0, static_cast<std::uint16_t>(first), thread.call_number},
          comm.context(),
          number});
    }
  }

  void on_plan(Plan& plan) override {
    if (thread.call != nullptr && !plan.is_blocking) {
      const RecordHead head{RecordKind::joined, 0,
                            static_cast<std::uint16_t>(first_member(plan.comm())),
                            thread.call_number};
      write(MessageRecord{{head, name_of(plan)}, plan.label().context, 0, plan.label().tag});
    }
  }

  void on_receive(Receive& receive) override {
    if (thread.call != nullptr && is_programs(receive.peer().context) &&
        traits_of(receive.origin.function).until != Until::call_returns) {
      write(RequestRecord{{RecordKind::posted, 0, 0, thread.call_number},
                          name_of(receive.outermost())});
    }
  }

  void on_probed(const Message& message) override {
    write_message(RecordKind::probed, nullptr, message.packet.sender, message.envelope, 0);
  }

  void on_send(Send& send) override {
    write_message(RecordKind::sent, &send, send.peer().process(), send.peer().outgoing(),
                  send.buffer().bytes());
  }

  void on_match(Receive& receive, const Packet& first, const std::string& /*annotation*/) override {
    write_message(RecordKind::matched, &receive, first.sender, first.envelope(),
                  first.message_bytes());
  }

  void on_conclude(Request& request) override {
    if (thread.call == nullptr) {
      return;
    }
    if (last_message_ != nullptr && last_message_->request == name_of(request) &&
        last_message_->head.owner == thread.call_number && !request.status.is_cancelled) {
      last_message_->request = 0;
    } else {
      const auto kind = request.status.is_cancelled ? RecordKind::cancelled : RecordKind::concluded;
      write(RequestRecord{{kind, 0, 0, thread.call_number}, name_of(request)});
    }
  }

 private:
  struct Thread {
    std::uint16_t number;
    CallRecord* call;
    std::uint32_t call_number;
  };

  struct KnownForm {
    std::uint64_t hash;
    std::uint32_t number;
  };

  static bool is_programs(Context context) {
    return channel_of(context) == Channel::messages || channel_of(context) == Channel::partitions;
  }

  static ProcessIndex first_member(const Comm& comm) {
    return std::min(comm.group().processes()[0], comm.process_of(0));
  }

  static std::uint64_t name_of(const Request& request) {
    return reinterpret_cast<std::uintptr_t>(&request);
  }

  /// Putting a call into words takes microseconds, so that is done once for each form.
  std::uint32_t form_of(const Call& call, const Shape& shape) {
    const auto [function, site] = call.origin();
    std::uint64_t hash = stirred(stirred(1, static_cast<std::uintptr_t>(site)),
                                 static_cast<std::uint64_t>(function));
    for_each_bit(shape.handles, [&](int at) { hash = stirred(hash, call.given_value(at)); });
    for_each_bit(shape.buffers,
                 [&](int at) { hash = stirred(hash, is_in_place_value(call.value(at)) ? 1 : 0); });
    // Two forms in one loop must not keep pushing each other out.
    auto& pair = forms_[hash % forms_.size()];
    if (pair[0].hash != hash && pair[1].hash != hash) [[unlikely]] {
      pair = {KnownForm{hash, form_count_++}, pair[0]};
      write_form(call, shape);
    }
    return pair[pair[0].hash == hash ? 0 : 1].number;
  }

  void write_form(const Call& call, const Shape& shape) {
    constexpr int page_bits = 12;
    const std::size_t known_pages = noted_pages_.size();
    for (const std::uintptr_t address : callers_at(call.site()).return_addresses) {
      noted_pages_.insert(address >> page_bits);
    }
    if (noted_pages_.size() > known_pages) {
      run_errand(Errand::Kind::note_code, 0, encode(call.site()));
    }
    const std::string fields = encode(arguments_of(call, shape));
    FormRecord form{{RecordKind::form, 0, 0, 0},
                    call.site(),
                    0,
                    0,
                    call.function(),
                    static_cast<std::uint32_t>(fields.size())};
    measure_form(call, shape, form);
    write(form, std::as_bytes(std::span(fields)));
  }

  bool extend_poll(std::uint32_t form, std::span<const std::byte> numbers) {
    CallRecord* last = last_call_;
    if (last == nullptr || last->head.owner != form || last->head.party != thread.number ||
        std::memcmp(last + 1, numbers.data(), numbers.size()) != 0 ||
        trace_time() - last->end > tight_loop || last->repeats == UINT32_MAX) {
      return false;
    }
    ++last->repeats;
    last->has_waited = true;
    last->end = 0;
    thread.call = last;
    return true;
  }

  void write_message(RecordKind kind, Request* request, ProcessIndex other,
                     const Envelope& envelope, Count bytes) {
    if (thread.call != nullptr && is_programs(envelope.context())) {
      const RecordHead head{kind, 0, static_cast<std::uint16_t>(other), thread.call_number};
      MessageRecord* const record =
          write(MessageRecord{{head, request != nullptr ? name_of(request->outermost()) : 0},
                              envelope.context_source,
                              bytes,
                              envelope.tag});
      // Any other has more records that its conclusion must close.
      const bool is_alone = request != nullptr && !request->is_part() &&
                            traits_of(request->origin.function).until == Until::call_returns;
      last_message_ = is_alone ? record : nullptr;
    }
  }

  /// Null once the trace is full.
  template <class Record>
  Record* write(const Record& record, std::span<const std::byte> tail = {}) {
    const std::size_t words = (sizeof record + tail.size() + 7) / 8;
    last_call_ = nullptr;
    if (used_ + 8 * words > sizeof chunk_->records && !take_chunk()) [[unlikely]] {
      return nullptr;
    }
    auto* placed = new (&chunk_->records[used_]) Record(record);
    placed->head.words = static_cast<std::uint8_t>(words);
    std::ranges::copy(tail, reinterpret_cast<std::byte*>(placed + 1));
    if constexpr (std::is_same_v<Record, CallRecord>) {
      placed->start = trace_time();
    }
    used_ += 8 * words;
    chunk_->used.store(used_, std::memory_order_release);  // For a reader after a kill.
    return placed;
  }

  bool take_chunk() {
    const std::uint64_t index = ++header_.chunks_taken;
    if (index >= region_.get_size() / trace_chunk_bytes) {
      std::int64_t not_yet = 0;
      header_.full_at.compare_exchange_strong(not_yet, trace_time());
      used_ = sizeof chunk_->records;
      return false;
    }
    chunk_ = static_cast<TraceChunk*>(region_.get_address()) + index;
    madvise(chunk_, sizeof *chunk_, MADV_POPULATE_WRITE);  // Cheaper than a fault for each page.
    chunk_->process = number_of(job.process);
    used_ = 0;
    return true;
  }

  [[gnu::tls_model("initial-exec")]] static inline thread_local Thread thread{};

  boost::interprocess::mapped_region region_;
  TraceHeader& header_;
  TraceChunk* chunk_ = nullptr;
  std::uint32_t used_ = sizeof chunk_->records;
  /// The latest record, if that is a call.
  CallRecord* last_call_ = nullptr;
  MessageRecord* last_message_ = nullptr;
  std::uint32_t calls_ = 0;
  std::uint32_t form_count_ = 0;
  std::uint16_t threads_ = 0;
  std::array<Shape, 1024> shapes_;
  std::array<std::array<KnownForm, 2>, 1024> forms_{};
  std::set<std::uintptr_t> noted_pages_;
};

}  // namespace

Observer& make_tracer() {
  return *new Tracer;
}

}  // namespace minimpi
