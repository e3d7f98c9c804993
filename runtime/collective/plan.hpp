// A collective is a plan: the sends, receives, copies and folds that this rank makes, in order. The
// same plan runs as a blocking call, as a nonblocking one, or again and again as a persistent one.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>
#include <functional>
#include <optional>
#include <vector>

#include "base/pooled.hpp"
#include "collective/order.hpp"
#include "message/transfer.hpp"
#include "reduce/op.hpp"

namespace minimpi {

class Plan final : public Request, public Pooled<Plan> {
 public:
  /// When a transfer has to be over.
  enum class Due : std::uint8_t { next_wait, end };

  explicit Plan(Comm& comm) : Request(&comm), comm_(comm) {}

  [[nodiscard]] Comm& comm() const { return comm_; }

  void send(int rank, const Buffer& from, Due due = Due::end);
  void receive(int rank, const Buffer& to, Due due = Due::end);
  void wait(Due due = Due::next_wait);
  void receive_now(int rank, const Buffer& to);
  void copy(const Buffer& from, const Buffer& to);
  /// What this rank sends to itself.
  void keep_own(const Buffer& from, const Buffer& to);

  void set_operation(Op& op, Datatype& type);
  /// out = left op right. `out` may be either of the others.
  void fold(const Buffer& left, const Buffer& right, const Buffer& out);

  /// Memory that lives as long as the plan.
  Buffer scratch(Count count, Datatype& type);

  /// Gives the finished plan its place among the communicator's collectives.
  void enrol();

  [[nodiscard]] const CollectiveLabel& label() const { return label_; }
  /// Whether only an observer's hold keeps it from being complete.
  [[nodiscard]] bool is_only_held() const { return is_held && next_step_ == steps_.size(); }

  void resume() override;
  void let_go() override;
  void cancel() override;
  void explain(WaitReport& report) const override;
  [[nodiscard]] ShownArguments shown_arguments() const override;

  std::function<void()> on_done;
  bool is_blocking = false;

 private:
  /// A short collective on few ranks allocates nothing.
  template <class Item>
  using Few = boost::container::small_vector<Item, 8>;

  enum class Action : std::uint8_t { send, receive, wait, copy, fold };

  struct Step {
    Action action;
    Due due = Due::end;
    int rank = 0;
    Buffer from = {};
    Buffer to = {};
    /// The left operand of a fold.
    const std::byte* left = nullptr;
  };

  void begin() override;
  void on_part_finished(Request& part) override;

  void add(const Step& step);
  /// Whether the call has nothing more to do until the current step is over.
  [[nodiscard]] bool blocks_on(const Step& step) const;
  /// False if it has to be taken again later.
  bool take(const Step& step);
  void launch(Ref<Request> part, Due due);
  bool is_over(Due due);
  void take_copy(const Step& step);
  void take_fold(const Step& step);

  Comm& comm_;
  std::uint32_t number_ = 0;
  CollectiveLabel label_;
  /// Those of its call, if it outlasts that.
  boost::container::static_vector<std::intptr_t, 16> arguments_;
  Few<Step> steps_;
  int sends_ = 0;
  int receives_ = 0;

  std::size_t next_step_ = 0;
  bool is_awake_ = false;
  std::array<Few<Ref<Request>>, 2> parts_by_due_;

  std::optional<Reduction> reduction_;
  std::vector<Scratch> scratches_;
  /// The types and the operation, which the program may free meanwhile.
  std::vector<Ref<Object>> in_use_;
};

void run_blocking(const Ref<Plan>& plan);
Ref<Request> run_nonblocking(const Ref<Plan>& plan);
Ref<Request> run_persistent(const Ref<Plan>& plan, const Info* info);

}  // namespace minimpi
