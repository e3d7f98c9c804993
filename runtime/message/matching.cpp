#include "message/matching.hpp"

namespace minimpi {
namespace {

/// Passing this many entries costs about as much as filing one.
constexpr int short_search = 32;

/// Its four forms. The envelope itself comes first.
std::array<Envelope, 4> with_wildcards(const Envelope& exact) {
  return {exact, exact.with_any_source(), exact.with_any_tag(),
          exact.with_any_source().with_any_tag()};
}

}  // namespace

Queued* MatchQueue::search(const Envelope& sought) {
  if (Queued* filed = filed_.empty() ? nullptr : search_filed(sought)) {
    return filed;
  }
  int passed = 0;
  auto found = unfiled_.begin();
  for (; found != unfiled_.end() && !matches(*found, sought); ++found) {
    ++passed;
  }
  while (passed > short_search && unfiled_.begin() != found) {
    file(unfiled_.front());
  }
  return found != unfiled_.end() ? &*found : nullptr;
}

Queued* MatchQueue::search_filed(const Envelope& sought) {
  const auto keys = with_wildcards(sought);
  const std::size_t form = (sought == keys[1] ? 1 : 0) + (sought == keys[2] ? 2 : 0);
  if (entries_ == Of::messages && !std::exchange(is_form_filed_[form], true)) {
    for (Queued& entry : filed_) {
      file_under(form, entry);
    }
  }
  const Queued::Filing* oldest = nullptr;
  for (const Envelope& key : std::span(keys).first(entries_ == Of::receives ? keys.size() : 1)) {
    const auto found = files_.find(key);
    if (found != files_.end() && (oldest == nullptr || found->second.front().age < oldest->age)) {
      oldest = &found->second.front();
    }
  }
  return oldest != nullptr ? oldest->entry : nullptr;
}

void MatchQueue::file(Queued& entry) {
  if (filed_.empty()) {
    is_form_filed_ = {entries_ == Of::receives};
  }
  entry.unlink();
  filed_.push_back(entry);
  entry.filings_ = std::make_unique<std::array<Queued::Filing, 4>>();
  for (std::size_t form = 0; form < is_form_filed_.size(); ++form) {
    if (is_form_filed_[form]) {
      file_under(form, entry);
    }
  }
}

void MatchQueue::file_under(std::size_t form, Queued& entry) {
  Queued::Filing& filing = (*entry.filings_)[form];
  filing.entry = &entry;
  filing.age = ever_filed_++;
  files_[with_wildcards(entry.envelope)[form]].push_back(filing);
}

void MatchQueue::unfile(Queued& entry) {
  entry.filings_.reset();
  for (std::size_t form = 0; form < is_form_filed_.size(); ++form) {
    const auto found =
        is_form_filed_[form] ? files_.find(with_wildcards(entry.envelope)[form]) : files_.end();
    if (found != files_.end() && found->second.empty()) {
      files_.erase(found);
    }
  }
}

}  // namespace minimpi
