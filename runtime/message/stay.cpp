#include "message/stay.hpp"

#include "message/progress.hpp"

namespace minimpi {
namespace {

// Mailbox::stay has the most bytes that may be booked, above a count of the bookings.
constexpr int booking_bits = 20;
constexpr std::uint64_t most_bookings = (1U << booking_bits) - 1;

std::uint64_t bookings_taken = 0;

void take_bookings_up_to(Count bytes) {
  const auto most_bytes = std::min<std::uint64_t>(bytes, UINT64_MAX >> booking_bits);
  bookings_taken += job.mailbox->stay.exchange(most_bytes << booking_bits) & most_bookings;
}

}  // namespace

void Stay::open(Count longest) {
  is_open_ = longest > eager_limit && !LibraryLock::is_held() && may_attach();
  if (is_open_) {
    take_bookings_up_to(longest);
  }
}

void Stay::close() {
  is_open_ = false;
  take_bookings_up_to(0);
}

void Stay::serve_bookings() {
  wait_until([] { return Send::bookings_served == bookings_taken; }, [](WaitReport& /*report*/) {});
}

bool try_to_book(ProcessIndex sender, Count bytes) {
  // A program often waits right after it has started its sends.
  constexpr int spins = 64;  // About 1 us; the shortest attached message takes ten.
  std::atomic<std::uint64_t>& stay = job.mailbox_of(sender).stay;
  for (int spin = 0; spin < spins && stay == 0 && !is_crowded(); ++spin) {
    relax();
  }
  for (std::uint64_t seen = stay; std::cmp_less_equal(bytes, seen >> booking_bits) &&
                                  (seen & most_bookings) < most_bookings;) {
    if (stay.compare_exchange_weak(seen, seen + 1)) {
      return true;
    }
  }
  return false;
}

}  // namespace minimpi
