// The queues in which receives wait for messages, and messages for receives.
//
// Most searches end at one of the first few entries, so a queue is a list, oldest first. Only the
// entries that a long search passes are filed in a hash table, once each: a receive under its own
// envelope, a message under those of the four that would accept it which receives have used. So
// every search takes constant time on average, and a program with short queues never pays for
// hashing.
#pragma once

#include <array>
#include <boost/intrusive/list.hpp>
#include <memory>
#include <unordered_map>

#include "message/envelope.hpp"

namespace minimpi {

using ListHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

template <class Item>
using List = boost::intrusive::list<Item, boost::intrusive::constant_time_size<false>>;

class Queued : public ListHook {
 public:
  Envelope envelope;

 private:
  friend class MatchQueue;

  struct Filing : ListHook {
    Queued* entry = nullptr;
    std::uint64_t age = 0;
  };

  std::unique_ptr<std::array<Filing, 4>> filings_;
};

class MatchQueue {
 public:
  enum class Of : std::uint8_t { receives, messages };

  explicit MatchQueue(Of entries) : entries_(entries) {}

  void push(Queued& entry) { unfiled_.push_back(entry); }

  [[nodiscard]] bool is_empty() const { return unfiled_.empty() && filed_.empty(); }

  /// The oldest entry that matches, or null.
  Queued* find(const Envelope& sought) {
    if (filed_.empty()) [[likely]] {
      if (unfiled_.empty()) {
        return nullptr;
      }
      if (matches(unfiled_.front(), sought)) {
        return &unfiled_.front();
      }
    }
    return search(sought);
  }

  void erase(Queued& entry) {
    entry.unlink();
    if (entry.filings_) [[unlikely]] {
      unfile(entry);
    }
  }

  /// Oldest first.
  template <class Visitor>
  void for_each(Visitor visit) {
    for (List<Queued>* list : {&filed_, &unfiled_}) {
      for (Queued& entry : *list) {
        visit(entry);
      }
    }
  }

 private:
  struct Hash {
    std::size_t operator()(const Envelope& envelope) const {
      constexpr std::uint64_t odd_spreader = 0x9e3779b97f4a7c15;
      return envelope.context_source * odd_spreader + static_cast<std::uint32_t>(envelope.tag);
    }
  };

  [[nodiscard]] bool matches(const Queued& entry, const Envelope& sought) const {
    return entries_ == Of::receives ? entry.envelope.accepts(sought)
                                    : sought.accepts(entry.envelope);
  }

  Queued* search(const Envelope& sought);
  Queued* search_filed(const Envelope& sought);
  void file(Queued& entry);
  void file_under(std::size_t form, Queued& entry);
  void unfile(Queued& entry);

  Of entries_;
  /// Every filed entry is older than every unfiled one.
  List<Queued> filed_;
  List<Queued> unfiled_;
  std::unordered_map<Envelope, List<Queued::Filing>, Hash> files_;
  std::array<bool, 4> is_form_filed_{};
  std::uint64_t ever_filed_ = 0;
};

}  // namespace minimpi
