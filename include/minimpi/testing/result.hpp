// What came of a test case, from the ranks' events and mpiexec's findings.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "settings.hpp"

namespace minimpi {
namespace test_job {

/// Something that one or more ranks posted.
struct Event {
  Words fields;
  std::set<int> ranks;
  int times;
};

struct Result {
  int size;
  std::vector<Event> events;
  /// What went wrong with the job as a whole, if anything did.
  std::string problem;
  /// What mpiexec said about a job that ended as it should.
  std::string warnings;

  /// "on ranks 0, 2 of 3"
  std::string origin_of(const Event& event) const {
    if (size > 1 && event.ranks.size() == static_cast<std::size_t>(size)) {
      return "on all " + std::to_string(size) + " ranks";
    }
    std::string words = event.ranks.size() == 1 ? "on rank " : "on ranks ";
    for (const int rank : event.ranks) {
      words += (rank == *event.ranks.begin() ? "" : ", ") + std::to_string(rank);
    }
    return words + " of " + std::to_string(size);
  }
};

/// The pieces that each end in a null byte.
inline Words split_at_nulls(const std::string& whole) {
  Words pieces;
  for (std::size_t start = 0; start < whole.size(); start += pieces.back().size() + 1) {
    pieces.emplace_back(&whole[start]);
  }
  return pieces;
}

/// In the order of the ranks, and each once, however many ranks posted it.
inline std::vector<Event> read_events(const std::string& posted) {
  const Words words = split_at_nulls(posted);
  std::vector<Event> all;
  for (auto at = words.begin(); at != words.end(); at += 2 + std::stoi(at[1])) {
    all.push_back({Words(at + 2, at + 2 + std::stoi(at[1])), {std::stoi(at[0])}, 1});
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Event& one, const Event& other) { return one.ranks < other.ranks; });
  std::vector<Event> merged;
  std::map<Words, std::size_t> places;
  for (const Event& event : all) {
    const auto place = places.emplace(event.fields, merged.size());
    if (place.second) {
      merged.push_back(event);
    } else {
      merged[place.first->second].ranks.insert(*event.ranks.begin());
      ++merged[place.first->second].times;
    }
  }
  return merged;
}

/// Removes that event, and returns how many ranks posted it.
inline int take_event(std::vector<Event>& events, const char* name) {
  const auto found = std::find_if(events.begin(), events.end(),
                                  [&](const Event& event) { return event.fields[0] == name; });
  const int times = found == events.end() ? 0 : found->times;
  events.erase(found, found + (times > 0 ? 1 : 0));
  return times;
}

/// Something that mpiexec reported about a job.
struct Finding {
  /// Such as "deadlock", "mpi-error" or "exit".
  std::string kind;
  /// The error code or the exit code, for those kinds.
  int code;
};

/// Each is a line of fields. A later mpiexec may add more at its end.
inline std::vector<Finding> read_findings(const std::string& lines) {
  std::vector<Finding> findings;
  std::istringstream fields(lines);
  Finding finding{};
  for (std::string rest; fields >> finding.kind >> finding.code; std::getline(fields, rest)) {
    findings.push_back(finding);
  }
  return findings;
}

/// `report` is the prose of the findings. It is only passed on to the user.
inline void judge(Result& result, const Settings& settings, int exit_code,
                  const std::vector<Finding>& findings, std::string report) {
  const auto has = [&](const char* kind, int code) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
      return finding.kind == kind && finding.code == code;
    });
  };
  const int error_class = setting_of(settings, TestSetting::Kind::error, MPI_SUCCESS);
  const bool expects_deadlock = setting_of(settings, TestSetting::Kind::deadlock, 0) != 0;
  const bool is_abandoned = take_event(result.events, "abandoned") > 0;
  const int finished = take_event(result.events, "finished");
  // What the launcher says of the runs that it has tried.
  std::string explored;
  for (const Event& event : result.events) {
    explored += event.fields[0] == "explored" ? "\n" + event.fields[1] : "";
  }
  while (take_event(result.events, "explored") > 0) {
  }
  result.warnings = explored.substr(explored.empty() ? 0 : 1);
  report += result.warnings;
  report.erase(report.find_last_not_of('\n') + 1);
  const std::string world =
      "on " + std::to_string(result.size) + (result.size == 1 ? " rank" : " ranks");
  const std::string instead =
      exit_code == 0 ? ", but the case ran to its end" : ", but got\n" + report;
  if (is_abandoned && has("exit", EXIT_FAILURE)) {
    return;
  }
  if (expects_deadlock) {
    result.problem = has("deadlock", 0) ? "" : world + ", expected a deadlock" + instead;
  } else if (error_class != MPI_SUCCESS) {
    std::array<char, MPI_MAX_ERROR_STRING> described{};
    int length = 0;
    MPI_Error_string(error_class, described.data(), &length);
    const std::string name(described.data(), std::strcspn(described.data(), ": "));
    result.problem = exit_code == error_class && has("mpi-error", error_class)
                         ? ""
                         : world + ", expected " + name + instead;
  } else if (exit_code != 0) {
    result.problem =
        world + ", the job ended with code " + std::to_string(exit_code) + "\n" + report;
  } else if (finished != result.size) {
    result.problem =
        world + ", only " + std::to_string(finished) + " reached the end of the case\n" + report;
  } else {
    result.warnings = report;
  }
}

/// For a framework that only needs to be told things in words.
struct Summary {
  /// Each is whole lines, as a JUnit reporter may keep only a case's first failure.
  std::string failures;
  std::string notes;
  std::string skips;
  long passes = 0;
};

/// Each event is "failure", "note", "skip" or "passes", then a place, and then words or a count.
inline Summary summarise(const std::vector<Result>& results) {
  Summary summary;
  for (const Result& result : results) {
    for (const Event& event : result.events) {
      const Words& fields = event.fields;
      if (fields[0] == "passes") {
        summary.passes += event.times * std::stol(fields[2]);
        continue;
      }
      std::string& lines = fields[0] == "failure" ? summary.failures
                           : fields[0] == "skip"  ? summary.skips
                                                  : summary.notes;
      lines += fields[1] + (fields[1].empty() ? "" : ": ") + result.origin_of(event) + ": " +
               fields[2] + "\n";
    }
    if (!result.problem.empty()) {
      summary.failures += result.problem + "\n";
    } else if (!result.warnings.empty()) {
      // After a failed check, these say which order of events led to it.
      (summary.failures.empty() ? summary.notes : summary.failures) += result.warnings + "\n";
    }
  }
  return summary;
}

}  // namespace test_job
}  // namespace minimpi
