#include "report/counter.hpp"

#include "report/prose.hpp"

namespace minimpi {

FindingCounter::Identity FindingCounter::identity_of(const Finding& finding) {
  using Type = Sentence::Part::Type;
  std::vector<std::pair<std::string, std::string>> parts;
  for (const Sentence::Part& part : finding.summary.parts) {
    if (part.type != Type::number && part.type != Type::rank) {
      // By line and not by site, as a compiler may make several calls of one line.
      parts.emplace_back(part.words,
                         part.has_place() ? describe(finding.places.at(part.where)) : "");
    }
  }
  return {finding.kind, finding.severity, std::move(parts)};
}

bool FindingCounter::add(const Finding& finding) {
  const auto [index, is_new] = indices_.try_emplace(identity_of(finding), entries_.size());
  if (is_new) {
    entries_.push_back({finding});
    errors_ += finding.severity == Severity::error ? 1 : 0;
  }
  Entry& entry = entries_[index->second];
  ++entry.count;
  entry.processes.insert(finding.ranks.at(0));
  return is_new;
}

std::string FindingCounter::summary(const Processes& all) const {
  if (entries_.empty()) {
    return "";
  }
  std::string summary = text("the check found ", counted(errors_, "error"), " and ",
                             counted(std::ssize(entries_) - errors_, "warning"), "\n");
  for (const auto& [first, count, processes] : entries_) {
    if (count > 1) {
      summary +=
          text("  ", count, " times, on ", name_ranks(all, {processes.begin(), processes.end()}),
               ": ", describe(first.summary, first), "\n");
    }
  }
  return summary;
}

}  // namespace minimpi
