// A collective is a plan: the sends, receives, copies and folds that this rank makes, in order. The
// same plan runs as a blocking call, as a nonblocking one, or again and again as a persistent one.
//
// Most plans are made for one short call. So making one allocates nothing, and only a transfer that
// cannot be done at once gets a request.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>
#include <functional>
#include <optional>
#include <vector>

#include "base/pooled.hpp"
#include "collective/order.hpp"
#include "message/landing.hpp"
#include "message/transfer.hpp"
#include "reduce/op.hpp"

namespace minimpi {

class Plan final : public Request, public Pooled<Plan> {
 public:
  /// When a transfer has to be over. To wait for one sort is to wait for those before it too.
  enum class Due : std::uint8_t { next_wait = 1, end };
  enum class Side : std::uint8_t { left, right };

  explicit Plan(Comm& comm) : Request(&comm), comm_(comm) {}
  ~Plan() override {
    if (comm_.latest_barrier == this) {
      comm_.latest_barrier = nullptr;
    }
  }

  [[nodiscard]] Comm& comm() const { return comm_; }

  void send(int rank, const Buffer& from, Due due = Due::end) {
    add(Action::send, rank, from, due);
    ++sends_;
  }
  void receive(int rank, const Buffer& to, Due due = Due::end) {
    add(Action::receive, rank, to, due);
    ++receives_;
  }
  void wait(Due due = Due::next_wait) {
    if (!steps_.empty()) {
      steps_.back().then_waits_for = std::max(steps_.back().then_waits_for, due);
    }
  }
  void receive_now(int rank, const Buffer& to) {
    receive(rank, to, Due::next_wait);
    wait();
  }
  void copy(const Buffer& from, const Buffer& to) {
    if (from.base != to.base || from.type != to.type) {
      add(Action::copy, 0, to, {}).from = in_use(from);
    }
  }
  /// What this rank sends to itself.
  void keep_own(const Buffer& from, const Buffer& to);

  void set_operation(Op& op, Datatype& type) {
    reduction_.emplace(op, type);
    op_ = &op;
  }
  /// out = left op right. `out` may be `right`.
  void fold(const Buffer& left, const Buffer& right, const Buffer& out);
  /// The same with one operand from that rank, for which it waits. `out` may be `other`.
  void fold_from(int rank, Side theirs, const Buffer& other, const Buffer& out);

  /// One of three buffers that the steps use again and again. The first use must be the longest.
  Buffer spare(int number, const Buffer& like);
  /// Memory that lives as long as the plan.
  Buffer scratch(Count count, Datatype& type);

  /// Gives the finished plan its place among the communicator's collectives.
  void enrol();

  [[nodiscard]] const CollectiveLabel& label() const { return label_; }
  /// Whether only an observer's hold keeps it from being complete.
  [[nodiscard]] bool is_only_held() const { return is_held && is_through(); }

  void resume() override;
  void let_go() override;
  void cancel() override;
  void explain(WaitReport& report) const override;
  [[nodiscard]] ShownArguments shown_arguments() const override;

  std::function<void()> on_done;
  bool is_blocking = false;

 private:
  enum class Action : std::uint8_t { send, receive, copy, fold };

  struct Step {
    Step(Action its_action, Due its_due, int its_rank, const Buffer& its_data)
        : action(its_action), due(its_due), rank(its_rank), data(its_data) {}

    Action action;
    Due due;
    Due then_waits_for{};
    bool is_pending = false;
    int rank;
    /// What it sends, or what it writes.
    Buffer data;
    /// What it copies, or its right operand.
    Buffer from;
    /// A fold has its left operand here. A receive folds if there is a kernel.
    Folding folding{};
  };

  void begin() override;
  void on_part_finished(Request& part) override;

  [[gnu::always_inline]] const Buffer& in_use(const Buffer& buffer) {
    if (!buffer.type->is_predefined()) [[unlikely]] {
      keep_alive(*buffer.type);
    }
    return buffer;
  }
  void keep_alive(Datatype& type);
  [[gnu::always_inline]] Step& add(Action action, int rank, const Buffer& data, Due due) {
    while (!steps_.stable_emplace_back(action, due, rank, in_use(data))) {
      steps_.reserve(2 * steps_.size());
    }
    return steps_.back();
  }

  /// Whether the steps so far leave it nothing to do but wait.
  [[nodiscard]] bool must_wait() const {
    return (awaited_ >= Due::next_wait && pending_[0] > 0) ||
           (awaited_ == Due::end && pending_[1] > 0);
  }
  [[nodiscard]] bool is_through() const { return next_step_ == steps_.size() && !must_wait(); }
  [[nodiscard]] Peer peer_of(const Step& step) const {
    return {&comm_, step.rank, label_.tag, label_.context};
  }
  void start_send(Step& step);
  void take_receive(Step& step);
  void launch(Transfer& part, Step& step);
  void take_copy(const Step& step);
  void take_fold(const Step& step);

  Comm& comm_;
  std::uint32_t number_ = 0;
  CollectiveLabel label_;
  /// Those of its call, if it outlasts that.
  boost::container::static_vector<std::intptr_t, 16> arguments_;
  boost::container::small_vector<Step, 16> steps_;
  int sends_ = 0;
  int receives_ = 0;
  int copies_ = 0;

  std::size_t next_step_ = 0;
  /// The transfers that have started and not finished, by when they are due.
  std::array<int, 2> pending_{};
  Due awaited_{};
  /// It is taking steps, or is about to.
  bool is_awake_ = false;

  std::optional<Reduction> reduction_;
  std::array<std::byte*, 3> spares_{};
  alignas(16) std::array<std::array<std::byte, 256>, 3> short_spares_;
  std::vector<Scratch> scratches_;
  /// The program may free these meanwhile.
  Ref<Op> op_;
  std::vector<Ref<Datatype>> types_;
};

void run_blocking(const Ref<Plan>& plan);
Ref<Request> run_nonblocking(const Ref<Plan>& plan);
Ref<Request> run_persistent(const Ref<Plan>& plan, const Info* info);

}  // namespace minimpi
