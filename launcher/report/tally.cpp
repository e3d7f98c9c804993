#include "report/tally.hpp"

#include <cctype>

namespace minimpi {
namespace {

/// Drops each word that starts with a digit, except between two site_opens.
std::string without_numbers(std::string_view words) {
  std::string rest;
  bool is_in_site = false;
  bool is_in_word = false;
  bool is_in_number = false;
  for (const char letter : words) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_word_letter = std::isalnum(code) != 0 || letter == '_';
    is_in_site ^= letter == site_opens;
    is_in_number = is_word_letter && (is_in_word ? is_in_number : std::isdigit(code) != 0);
    is_in_word = is_word_letter;
    if (is_in_site || !is_in_number) {
      rest += letter;
    }
  }
  return rest;
}

}  // namespace

std::string Tally::add(const Process& process, Errand::Kind kind, std::string_view marked) {
  const std::string key = without_numbers(places_.resolve(marked, {&site_opens, 1}));
  const auto [entry, is_new] = indices_.try_emplace(key, findings_.size());
  std::string report;
  if (is_new) {
    const bool is_error = kind == Errand::Kind::finding || level_ == CheckLevel::strict;
    const std::string words = text(process.name(), " ", places_.resolve(marked));
    findings_.push_back({is_error, words.substr(0, words.find('\n'))});
    report = text(is_error ? "error: " : "warning: ", words);
  }
  Finding& finding = findings_[entry->second];
  ++finding.count;
  finding.processes.insert(process.index);
  return report;
}

bool Tally::has_error() const {
  return std::ranges::any_of(findings_, &Finding::is_error);
}

std::string Tally::summary() const {
  if (findings_.empty()) {
    return "";
  }
  const auto errors = std::ranges::count_if(findings_, &Finding::is_error);
  std::string summary = text("the check found ", counted(errors, "error"), " and ",
                             counted(std::ssize(findings_) - errors, "warning"), "\n");
  for (const Finding& finding : findings_) {
    if (finding.count > 1) {
      const std::vector processes(finding.processes.begin(), finding.processes.end());
      summary += text("  ", finding.count, " times, on ", name_ranks(all_, processes), ": ",
                      finding.first_line, "\n");
    }
  }
  return summary;
}

}  // namespace minimpi
