#include "job/admissions.hpp"

#include "system/refusal.hpp"

namespace minimpi {
namespace {

/// Stands in for the record of each process whose home has passed on.
ProcessRecord* record_of_the_departed() {
  static ProcessRecord record{};
  record.phase = Phase::finalized;
  return &record;
}

}  // namespace

int Admissions::admit(long long size, int world, bool may_reuse_indices) {
  Header& header = segment_.header();
  collect_vacant_homes();
  if (const auto taken = header.homes - std::ssize(vacant_homes_); taken + size > max_processes) {
    throw Refusal(exit_failed, "the job has ", taken, " processes, and ", size,
                  " more would pass its limit of ", max_processes);
  }
  try {
    while (std::ssize(vacant_homes_) < size) {
      vacant_homes_.push_back(segment_.add_home());
    }
  } catch (const Error& error) {
    throw Refusal(exit_failed, error.what());
  }
  const int first = find_indices(static_cast<int>(size), may_reuse_indices);
  for (long long rank = 0; rank < size; ++rank) {
    const int number = vacant_homes_.back();
    vacant_homes_.pop_back();
    const Home home = segment_.home(number);
    home.record->pid = 0;
    home.record->programs = 0;
    home.record->has_ended = false;
    home.record->phase = Phase::before_init;
    home.mailbox->handover.stale_until = home.mailbox->claimed;
    header.addresses[first + rank] = {static_cast<std::uint16_t>(number),
                                      static_cast<std::uint16_t>(rank), world};
  }
  return first;
}

void Admissions::collect_vacant_homes() {
  for (Process& process : processes_) {
    if (process.world > 0 && !process.is_live() && process.record != record_of_the_departed() &&
        process.record->phase == Phase::finalized) {
      vacant_homes_.push_back(segment_.header().address_of(process.index).home);
      process.record = record_of_the_departed();
    }
  }
}

int Admissions::find_indices(int size, bool may_reuse) {
  const auto is_free = [&](int index) {
    return index >= processes_.count() ||
           (may_reuse && processes_[process_at(index)].record == record_of_the_departed());
  };
  int run = 0;
  for (int step = 0; step < process_indices + size; ++step) {
    const int index = (next_index_ + step) % process_indices;
    run = is_free(index) ? (index == 0 ? 1 : run + 1) : 0;
    if (run == size) {
      next_index_ = index + 1;
      return next_index_ - size;
    }
  }
  throw Refusal(exit_failed, "no ", size, " of the job's ", process_indices,
                " process numbers in a row are free",
                may_reuse ? "" : "; under --trace and --profile each is used only once");
}

}  // namespace minimpi
