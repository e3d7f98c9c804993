#include "message/partitioned.hpp"

#include "message/progress.hpp"
#include "message/send.hpp"

namespace minimpi {
namespace {

/// Sends and receives pair up in the order in which they were made, not started. So each pair gets
/// a context of its own: the sender takes one, and announces it in a message that the receiver has
/// expected since it was made.
class Announcement final : public Request {
 public:
  Announcement(Transfer& transfer, bool is_send)
      : Request(transfer.scope()), transfer_(&transfer), context_(is_send ? take_contexts() : 0) {
    Peer peer = transfer.peer();
    peer.context = variant_of(peer.comm->context(Channel::internal), 1);
    const Buffer words = Buffer::of_bytes(&context_, sizeof context_);
    message_ = is_send ? Ref<Request>(make<Send>(words, peer)) : make<Receive>(words, peer);
  }

  void explain(WaitReport& report) const override { report.needs(transfer_->peer().process()); }

  /// If set, it is resumed once the transfer has its context.
  Request* waiting = nullptr;

 private:
  void begin() override { message_->start_within(*this); }

  void on_part_finished(Request& /*part*/) override {
    transfer_->set_context(context_ + static_cast<Context>(Channel::partitions));
    if (waiting != nullptr) {
      transport->resume_later(*waiting);
    }
    finish();
  }

  Ref<Transfer> transfer_;
  Context context_;
  Ref<Request> message_;
};

class Partitioned final : public Request {
 public:
  Partitioned(Ref<Transfer> transfer, int partitions, bool is_send)
      : Request(transfer->scope()),
        transfer_(std::move(transfer)),
        announcement_(make<Announcement>(*transfer_, is_send)),
        partitions_(partitions),
        is_send_(is_send) {
    announcement_->start();
  }

  static Partitioned& of(Request& request, bool is_send) {
    auto* found = dynamic_cast<Partitioned*>(&request);
    if (found == nullptr || found->is_send_ != is_send) {
      throw ScopedError(MPI_ERR_REQUEST,
                        text("the request of ", request.describe(), " is not a partitioned ",
                             is_send ? "send" : "receive"),
                        request.scope());
    }
    return *found;
  }

  void check(int partition) const {
    if (partition < 0 || partition >= partitions_) {
      refuse(MPI_ERR_ARG, text("the partition is ", partition, ", but the request has ",
                               counted(partitions_, "partition")));
    }
  }

  void mark_ready(int partition) {
    check(partition);
    if (is_inactive() || is_ready_[partition]) {
      refuse(MPI_ERR_REQUEST, is_inactive() ? "the request is not started"
                                            : text("partition ", partition, " is ready already"));
    }
    is_ready_[partition] = true;
    if (is_observed()) {
      notify(&Observer::on_partition, *this, partition);
    }
    if (--unready_ == 0) {
      resume();
    }
  }

  void resume() override {
    if (announcement_->is_pending()) {
      announcement_->waiting = this;
    } else {
      transfer_->start_within(*this);
    }
  }

  [[nodiscard]] bool is_arriving() const override { return transfer_->is_arriving(); }
  [[nodiscard]] ShownArguments shown_arguments() const override {
    return transfer_->shown_arguments();
  }

  void explain(WaitReport& report) const override {
    if (unready_ > 0) {
      report.hint(sentence(named_rank(job.process), " has not called MPI_Pready for ",
                           counted(unready_, "partition")));
    } else if (announcement_->is_pending()) {
      announcement_->explain(report);
    } else {
      transfer_->explain(report);
    }
  }

 private:
  [[noreturn]] void refuse(int code, const std::string& why) const {
    throw ScopedError(code, why, scope());
  }

  void begin() override {
    unready_ = is_send_ ? partitions_ : 0;
    is_ready_.assign(unready_, false);
    if (unready_ == 0) {
      resume();
    }
  }

  void on_part_finished(Request& part) override {
    status = part.status;
    error = std::move(part.error);
    finish();
  }

  Ref<Transfer> transfer_;
  Ref<Announcement> announcement_;
  int partitions_;
  bool is_send_;
  int unready_ = 0;
  std::vector<bool> is_ready_;
};

Buffer whole_buffer(const void* address, int partitions, Count count, const Datatype& type) {
  return {address,
          checked_product(not_negative(partitions, "partitions", MPI_ERR_ARG),
                          not_negative(count, "count")),
          as_handle<MPI_Datatype>(type.handle())};
}

}  // namespace

Ref<Request> psend_init(const void* address, int partitions, Count count, Datatype& type, int dest,
                        int tag, Comm& comm, const Info* /*info*/) {
  const Buffer buffer = whole_buffer(address, partitions, count, type);
  return persistent(
      make<Partitioned>(make<Send>(buffer, Peer::to(dest, tag, comm)), partitions, true));
}

Ref<Request> precv_init(void* address, int partitions, Count count, Datatype& type, int source,
                        int tag, Comm& comm, const Info* /*info*/) {
  const Buffer buffer = whole_buffer(address, partitions, count, type);
  if (source != MPI_PROC_NULL) {
    comm.checked_peer(source, "source");
  }
  // Checked as a destination is, since wildcards are not allowed.
  return persistent(
      make<Partitioned>(make<Receive>(buffer, Peer::to(source, tag, comm)), partitions, false));
}

void pready(int partition, Request& request) {
  Partitioned::of(request, true).mark_ready(partition);
}

void pready_range(int first, int last, Request& request) {
  for (int partition = first; partition <= last; ++partition) {
    pready(partition, request);
  }
}

void pready_list(int length, const int* partitions, Request& request) {
  for (const int partition : array_of(partitions, length, "array_of_partitions")) {
    pready(partition, request);
  }
}

bool parrived(MPI_Request handle, int partition) {
  if (handle == MPI_REQUEST_NULL) {
    return true;
  }
  Partitioned& request = Partitioned::of(lookup<Request>(handle), false);
  request.check(partition);
  const bool has_arrived = request.is_inactive() || test_request(request);
  if (has_arrived && is_observed()) {
    notify(&Observer::on_partition, request, partition);
  }
  return has_arrived;
}

}  // namespace minimpi
