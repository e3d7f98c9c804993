// What the scheduler of a job is told to decide, and what it has decided. The launcher fills in the
// given steps before the ranks start, and reads the taken ones when they have ended. Only the
// process that has the turn writes here.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>

#include "base/process_index.hpp"

namespace minimpi {

/// An exhaustive search follows so many processes at most.
constexpr int most_searched_processes = 64;

/// And so many stretches of memory that one process puts or gets.
constexpr std::size_t most_ordered_stretches = 2048;

/// For each process, by its home, a number of its MPI calls.
using Progress = std::array<std::int32_t, most_searched_processes>;

/// How far the processes had to get for a late outcome to be possible: for all that were seen, and
/// for some of them.
struct Needs {
  Progress least;
  Progress most;

  void include(const Needs& other) {
    for (std::size_t home = 0; home < least.size(); ++home) {
      least[home] = std::min(least[home], other.least[home]);
      most[home] = std::max(most[home], other.most[home]);
    }
  }
};

/// One decision. Its outcome is a sender's process, an index among requests, how many actions came
/// before it on its window or file, or one of the constants.
struct Step {
  enum class Kind : std::uint8_t {
    /// Numbered within its process.
    choice,
    /// The others have the number of a call of their process. Its sends are buffered after all...
    release,
    /// ... or never, or its data moves late (early, if the outcome is `nothing`).
    unbuffered,
    late_data,
  };

  /// A test or a probe fails.
  static constexpr int nothing = -1;
  /// None of the outcomes that are possible now, but one that will be.
  static constexpr int later = -2;
  /// In a wish: what would happen without it.
  static constexpr int unwished = -3;

  Kind kind = Kind::choice;
  /// In a wish: the launcher wants to hear about it in words.
  bool is_told = false;
  ProcessIndex process{};
  std::int32_t number = 0;
  std::int32_t outcome = 0;
  /// A hash of what its process did before, and of the options.
  std::uint32_t signature = 0;
  /// Where Journal::others has the other outcomes that were possible.
  std::uint32_t first_other = 0;
  std::uint32_t other_count = 0;
  /// If a later outcome is possible: its place in Journal::needs, plus 1.
  std::uint32_t needs = 0;
  /// It is a shared lock, so an explanation should do without it if it can.
  bool seldom_matters = false;

  [[nodiscard]] auto key() const { return std::tuple(process, kind, number); }
  [[nodiscard]] bool is_decision() const { return kind <= Kind::release; }
  static auto fields(auto& self) {
    return std::tie(self.kind, self.is_told, self.seldom_matters, self.process, self.number,
                    self.outcome, self.signature);
  }
};

/// Something that a search has not tried in every way that the standard allows.
enum class Bound : std::uint8_t {
  polls,
  cancel,
  late_data,
  window_memory,
  many_accesses,
  rounding,
};

/// What else a run has shown.
struct RunFacts {
  /// A later outcome never came, so the run is only the start of another one.
  bool is_redundant = false;
  /// The first process that did not do what the given steps expected of it, plus 1.
  int diverged = 0;
  /// A bit for each Bound that applied.
  std::uint32_t bounds = 0;
  /// A late access came after another that it could have come before, had it been early.
  bool wants_early_data = false;
  /// It had more steps, processes or shared actions than there is room for.
  bool is_too_large = false;
  bool has_threads = false;
  bool has_files = false;

  void add(Bound bound) { bounds |= 1U << static_cast<int>(bound); }
  [[nodiscard]] bool has(Bound bound) const { return (bounds >> static_cast<int>(bound) & 1) != 0; }
  static auto fields(auto& self) {
    return std::tie(self.is_redundant, self.diverged, self.bounds, self.wants_early_data,
                    self.is_too_large, self.has_threads, self.has_files);
  }
};

template <class Item, std::size_t Capacity>
struct Shelf {
  std::uint32_t size;
  std::array<Item, Capacity> items;

  /// False if it is full.
  bool add(const Item& item) {
    if (size >= Capacity) {
      return false;
    }
    items[size++] = item;
    return true;
  }
  Item* begin() { return items.data(); }
  Item* end() { return items.data() + std::min<std::size_t>(size, Capacity); }
};

constexpr std::size_t most_steps = 1 << 19;

struct Journal {
  RunFacts facts;
  /// Given to a run of a search, whose data otherwise moves late.
  bool has_early_data;
  /// How many of the given steps have been followed.
  std::uint32_t followed;
  /// By home: hashes of the calls that it made, and of the data that it sent.
  std::array<std::uint64_t, most_searched_processes> calls;
  std::array<std::uint64_t, most_searched_processes> data;
  Shelf<Step, most_steps> given;
  Shelf<Step, most_steps> taken;
  Shelf<int, 4 * most_steps> others;
  Shelf<Needs, 1 << 15> needs;
};

}  // namespace minimpi
