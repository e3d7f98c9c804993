#include "report/counter.hpp"

#include "report/prose.hpp"

namespace minimpi {
namespace {

/// By line and not by site, as a compiler may make several calls of one line. A few callers tell
/// the users of a wrapper apart; more would make one mistake of a recursive function into many.
std::string identify(ProcessSite where, const Finding& finding) {
  constexpr std::size_t depth = 3;
  return describe_briefly(essential(finding.places.at(where)), depth);
}

}  // namespace

FindingCounter::Identity FindingCounter::identity_of(const Finding& finding) {
  using Type = Sentence::Part::Type;
  std::vector<std::pair<std::string, std::string>> parts;
  for (const Sentence::Part& part : finding.summary.parts) {
    if (part.type != Type::number && part.type != Type::rank) {
      parts.emplace_back(part.words, part.has_place() ? identify(part.where, finding) : "");
    }
  }
  return {finding.kind, finding.severity, std::move(parts)};
}

FindingCounter::Subject FindingCounter::subject_of(const Finding& finding) {
  Subject subject;
  for (const Sentence::Part& part : finding.summary.parts) {
    if (part.type == Sentence::Part::Type::call) {
      subject.insert(identify(part.where, finding));
    }
  }
  return subject;
}

/// One mistake may break several rules, and both neighbours of a rank see its wrong collective.
bool FindingCounter::is_echo(const Finding& finding) {
  const bool is_mutual = finding.kind == FindingKind::collective_mismatch ||
                         finding.kind == FindingKind::collective_order;
  if ((finding.severity != Severity::error && !is_mutual) ||
      indices_.contains(identity_of(finding))) {
    return false;
  }
  const auto [first, is_new] =
      first_errors_.try_emplace({subject_of(finding), finding.severity}, finding.kind);
  return !is_new && !first->first.first.empty() && (first->second != finding.kind || is_mutual);
}

bool FindingCounter::explains(const Finding& deadlock) const {
  return std::ranges::any_of(first_errors_, [&](const auto& error) {
    return error.second == FindingKind::collective_mismatch &&
           std::ranges::any_of(deadlock.calls, [&](const ShownCall& call) {
             return error.first.first.contains(identify(call.where, deadlock));
           });
  });
}

bool FindingCounter::add(const Finding& finding) {
  if (is_echo(finding)) {
    return false;
  }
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
  if (entries_.empty() && ignored_.empty()) {
    return "";
  }
  std::string summary = text("the check found ", counted(errors_, "error"), " and ",
                             counted(std::ssize(entries_) - errors_, "warning"));
  const char* separator = ", and ignored ";
  for (const auto& [kind, count] : ignored_) {
    summary += text(std::exchange(separator, ", "), count, " ", name_of(kind));
  }
  summary += "\n";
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
