// Keeps the open choices of this process. When it goes to sleep, the most urgent becomes its bid.
// When that is granted, the strategy decides, and the journal gets a step.
#pragma once

#include <map>

#include "tools/scheduler/choice.hpp"
#include "tools/scheduler/turns.hpp"

namespace minimpi {

class Decider {
 public:
  explicit Decider(Strategy& strategy) : strategy_(strategy) {}

  /// For a choice that is opened later, but must have the same number whenever that is.
  int take_number() { return ++choices_; }
  /// It stays open until it is decided or destroyed.
  void open(Choice& choice);
  /// For one that needs no decision after all.
  void close(Choice& choice) {
    end_deferral(choice);
    choice.unlink();
  }
  /// For a choice that the current call waits for. Returns its outcome.
  int decide(Choice& choice, const Explanation& explain);
  /// Lets the other processes act, as far as they can.
  void give_way();
  /// The program has communicated, so its loops are no longer in vain.
  void on_progress() { vain_polls_ = spins_ = 0; }

  std::optional<Bid> make_bid(const Explanation& explain);
  void use_grant();

  /// Adds a step about the current call that is no decision.
  static void note(Step::Kind kind, int number, int outcome = 0);
  /// Puts an outcome into words for the launcher, if that has asked.
  void tell(Step::Kind kind, int number, const std::function<ShownCall()>& show,
            const std::function<Telling()>& words);

 private:
  struct Candidate {
    Choice* choice;
    Urgency urgency;
    Options options;
    std::int64_t key = 0;
  };

  std::optional<Candidate> judge(Choice& choice);
  std::optional<Candidate> find_best();
  Choice* find_overdue();
  void resolve(Choice& choice, const Options& options);
  void end_deferral(Choice& choice);
  void offer_release(const Explanation& explain);

  Strategy& strategy_;
  List<Choice> open_;
  Urgency offered_ = Urgency::real;
  int choices_ = 0;
  /// How many of the open ones are deferred.
  int deferred_ = 0;
  int vain_polls_ = 0;
  int spins_ = 0;
  /// By site: how often in a row a poll there has failed although it could have succeeded.
  std::map<Site, int> failures_;
  Choice release_;
  /// The call in which the strategy chose not to buffer.
  int unreleased_call_ = 0;
};

}  // namespace minimpi
