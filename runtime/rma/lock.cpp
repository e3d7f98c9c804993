#include "rma/lock.hpp"

namespace minimpi {

void SharedLock::wait_for(Hold hold, const Explanation& explain) {
  ++waiters_;
  wait_until([&] { return is_free_for(hold); }, explain);
  --waiters_;
}

std::optional<int> SharedLock::exclusive_holder() const {
  const std::uint32_t seen = holders_.load();
  return seen >= exclusive ? std::optional<int>(seen - exclusive) : std::nullopt;
}

void SharedLock::wake(const Group& users) {
  for (const ProcessIndex process : users.processes()) {
    ring(job.mailbox_of(process).bell);
  }
}

void BriefHold::take_slowly() {
  do {
    lock_.wait_for(SharedLock::Hold::exclusive, [&](WaitReport& report) {
      if (const std::optional<int> holder = lock_.exclusive_holder()) {
        report.needs(users_.processes()[*holder]);
      }
    });
  } while (!lock_.try_take(SharedLock::Hold::exclusive, users_));
}

}  // namespace minimpi
