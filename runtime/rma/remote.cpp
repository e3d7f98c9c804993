#include "rma/remote.hpp"

#include <climits>

#include "construct/meeting.hpp"
#include "message/calls.hpp"

namespace minimpi {
namespace {

/// One message to a server: this, then the runs, then for a write their bytes.
struct MemoryOrder {
  bool is_write;
  int runs;
  Count bytes;
  /// The tag of the answer, which keeps the orders of different threads apart.
  int ticket;
};

constexpr Count bytes_per_order = 2 * large_cell;
constexpr Count longest_order = sizeof(MemoryOrder) + IOV_MAX * sizeof(iovec) + bytes_per_order;

constexpr const char* orders_topic = "memory";

Peer answer_peer(ProcessIndex process, int ticket) {
  return process_peer(process, text("memory ", ticket));
}

/// Receives an order and sends its answer, by turns, for ever.
class MemoryServer final : public Request {
 public:
  MemoryServer() : Request(nullptr) {}

  void resume() override {
    if (const Ref<Receive> receive = std::move(receive_)) {
      serve(process_at(receive->status.source));
    } else {
      begin();
    }
  }

 private:
  void begin() override {
    receive_ = make<Receive>(Buffer::of_bytes(order_.data(), longest_order),
                             any_process_peer(orders_topic));
    receive_->start_within(*this);
  }

  void on_part_finished(Request& /*part*/) override { transport->resume_later(*this); }

  void serve(ProcessIndex client) {
    const auto& order = *reinterpret_cast<const MemoryOrder*>(order_.data());
    const std::span runs(reinterpret_cast<const iovec*>(&order + 1), order.runs);
    std::byte* const data = displaced(runs.data() + runs.size(), 0);
    std::byte* next = data;
    for (const iovec& run : runs) {
      std::memcpy(order.is_write ? run.iov_base : next, order.is_write ? next : run.iov_base,
                  run.iov_len);
      next += run.iov_len;
    }
    make<Send>(Buffer::of_bytes(data, order.is_write ? 0 : order.bytes),
               answer_peer(client, order.ticket))
        ->start_within(*this);
  }

  alignas(MemoryOrder) std::array<std::byte, longest_order> order_{};
  Ref<Receive> receive_;
};

void ask_server(ProcessIndex process, bool is_write, std::span<const iovec> runs, std::byte* ours,
                Count bytes) {
  static std::uint16_t tickets = 0;
  const MemoryOrder order{is_write, static_cast<int>(runs.size()), bytes, tickets++};
  std::string message(reinterpret_cast<const char*>(&order), sizeof order);
  message.append(reinterpret_cast<const char*>(runs.data()), runs.size_bytes());
  message.append(reinterpret_cast<const char*>(ours), is_write ? bytes : 0);
  send_and_wait(Buffer::of_bytes(message.data(), std::ssize(message)),
                process_peer(process, orders_topic));
  receive_and_wait(Buffer::of_bytes(ours, bytes), answer_peer(process, order.ticket));
}

[[noreturn]] void fail_to_reach(bool is_write, const void* address) {
  fail_with_errno(MPI_ERR_RMA_RANGE, text("cannot ", is_write ? "write" : "read",
                                          " the target's memory at ", address));
}

/// Cuts the work into lists of runs that one system call or one order can take.
void move_remote(const RemoteBuffer& remote, bool is_write, Count offset, Count length,
                 std::byte* ours) {
  const bool is_served = remote.reach == Reach::served;
  if (std::byte* dense = remote.buffer.dense(); dense != nullptr && !is_served) {
    const pid_t target = job.record_of(remote.process).pid;
    if (is_write ? !write_process(target, dense + offset, ours, length)
                 : !read_process(target, dense + offset, ours, length)) {
      fail_to_reach(is_write, dense + offset);
    }
    return;
  }
  const Count most_bytes = is_served ? bytes_per_order : Count{1} << 30;
  std::vector<iovec> runs;
  Count bytes = 0;
  const auto move = [&] {
    (is_served ? ask_server : move_attached)(remote.process, is_write, runs, ours, bytes);
    ours += std::exchange(bytes, 0);
    runs.clear();
  };
  remote.buffer.for_each_run(offset, length, [&](std::byte* address, Count left) {
    while (left > 0) {
      const Count piece = std::min(left, most_bytes - bytes);
      runs.push_back({address, static_cast<std::size_t>(piece)});
      address += piece;
      left -= piece;
      bytes += piece;
      if (bytes == most_bytes || runs.size() == IOV_MAX) {
        move();
      }
    }
  });
  if (bytes > 0) {
    move();
  }
}

}  // namespace

void move_attached(ProcessIndex process, bool is_write, std::span<const iovec> runs,
                   std::byte* ours, Count bytes) {
  const iovec local{ours, static_cast<std::size_t>(bytes)};
  const auto transfer = is_write ? process_vm_writev : process_vm_readv;
  errno = EFAULT;  // The cause of a transfer that stops short.
  if (transfer(job.record_of(process).pid, &local, 1, runs.data(), runs.size(), 0) != bytes) {
    fail_to_reach(is_write, runs[0].iov_base);
  }
}

void RemoteBuffer::read(Count offset, Count length, std::byte* out) const {
  if (reach == Reach::direct) {
    buffer.pack(offset, length, out);
  } else {
    move_remote(*this, false, offset, length, out);
  }
}

void RemoteBuffer::write(Count offset, Count length, const std::byte* in) const {
  if (reach == Reach::direct) {
    buffer.unpack(offset, length, in);
  } else {
    move_remote(*this, true, offset, length, displaced(in, 0));
  }
}

void start_serving_memory() {
  [[maybe_unused]] static const Request* const server = started(make<MemoryServer>()).detach();
}

}  // namespace minimpi
