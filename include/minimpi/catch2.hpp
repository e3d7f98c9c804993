// Catch2 3 cases that start their own ranks. Build with mpicxx, link Catch2Main and Catch2, and run
// the program with no launcher.
//
//   MPI_TEST_CASE("sums", "[tag]", 1, 3) {
//     int total = 1;
//     MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, test_comm);
//     CHECK(total == test_nb_procs);
//   }
#pragma once

#include <catch2/catch_test_case_info.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/interfaces/catch_interfaces_config.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

#include "test_job.hpp"

namespace minimpi {
namespace catch_job {

using test_job::Words;

/// The case that Catch2 is at.
struct Current {
  std::string name;
  /// Unlike the name, no other case has it.
  std::string identity;
  std::uint32_t random_seed = 0;
  bool has_returned = true;

  bool is_wanted() const { return identity == test_job::role().wanted_case; }
};

inline Current& current() {
  static Current only;
  return only;
}

/// In a rank, it posts what concerns the wanted case.
class Listener : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;

  void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
    if (!test_job::role().is_rank) {
      test_job::leave_if_spare();
    }
  }

  void testCaseStarting(const Catch::TestCaseInfo& test) override {
    current() = {test.name, place(test.lineInfo) + "\n" + test.name, m_config->rngSeed()};
    test_job::SignalActions::save();
  }

  void sectionStarting(const Catch::SectionInfo& section) override {
    sections_.push_back(section.name);
  }

  void sectionEnded(const Catch::SectionStats& /*stats*/) override { sections_.pop_back(); }

  void assertionEnded(const Catch::AssertionStats& stats) override {
    const Catch::AssertionResult& result = stats.assertionResult;
    const bool is_skip = result.getResultType() == Catch::ResultWas::ExplicitSkip;
    const bool is_warning = result.getResultType() == Catch::ResultWas::Warning;
    if (!current().is_wanted() || (result.isOk() && !is_skip && !is_warning)) {
      return;
    }
    std::string words = result.hasExpression() ? result.getExpressionInMacro() : "";
    if (result.hasExpandedExpression()) {
      words += "\nwith expansion: " + result.getExpandedExpression();
    }
    for (const Catch::MessageInfo& info : stats.infoMessages) {
      words += (words.empty() ? "" : "\n") + info.message;
    }
    for (std::size_t depth = 1; depth < sections_.size(); ++depth) {
      words += "\nin the section: " + sections_[depth];
    }
    if (result.isOk()) {
      test_job::post({is_skip ? "skip" : "note", place(result.getSourceInfo()), words});
    } else {
      test_job::post_failed_check(place(result.getSourceInfo()), words);
      has_failed_ = true;
    }
  }

  void testCasePartialEnded(const Catch::TestCaseStats& /*stats*/, uint64_t /*part*/) override {
    if (has_failed_ && !current().has_returned) {
      test_job::abandon_case();
    }
  }

  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    if (current().is_wanted()) {
      test_job::post({"passes", "", std::to_string(stats.totals.assertions.passed)});
      test_job::finish_case();
    }
  }

 private:
  static std::string place(const Catch::SourceLineInfo& source) {
    return std::string(source.file) + ":" + std::to_string(source.line);
  }

  /// The first is the case itself.
  Words sections_;
  bool has_failed_ = false;
};

/// Once, however many files include this.
inline bool install_listener() {
  static const Catch::ListenerRegistrar<Listener> registrar("minimpi");
  if (test_job::role()
          .is_rank) {  // These would have each rank write a report, or pass over its case.
    for (const char* name : {"BAZEL_TEST", "XML_OUTPUT_FILE", "TESTBRIDGE_TEST_ONLY"}) {
      unsetenv(name);
    }
  }
  return true;
}

static const bool has_listener = install_listener();

/// Of our own arguments the ranks get only the filters for sections, or they would write over our
/// reports.
inline Words arguments_of_ranks() {
  std::string pattern;
  for (const char letter : current().name) {
    pattern += std::strchr("\\,[]\"~-", letter) != nullptr ? "\\" : "";
    pattern += letter;
  }
  Words arguments{pattern, "--out=/dev/null",
                  "--rng-seed=" + std::to_string(current().random_seed)};
  bool is_value = false;
  for (const std::string& word : test_job::own_arguments_and({})) {
    const std::string flag = word.substr(0, word.find('='));
    const bool is_filter = flag == "-c" || flag == "--section";
    if (is_filter || is_value) {
      arguments.push_back(word);
    }
    is_value = is_filter && flag == word;
  }
  return arguments;
}

inline test_job::Summary run_case(void (*body)(int, int, MPI_Comm),
                                  const test_job::Settings& settings) {
  if (!test_job::role().is_rank) {
    return test_job::summarise(
        test_job::run_case(current().identity, settings, arguments_of_ranks()));
  }
  if (current().is_wanted()) {
    current().has_returned = false;
    test_job::run_body(body, settings);
    current().has_returned = true;
  }
  return {};
}

}  // namespace catch_job
}  // namespace minimpi

#ifdef CATCH_CONFIG_PREFIX_ALL
#define MINIMPI_CATCH(macro) CATCH_##macro
#else
#define MINIMPI_CATCH(macro) macro
#endif

// The first program reports from here, so that Catch2 shows the line of the case.
#define MINIMPI_CATCH_CASE(body, name, tags, ...)                           \
  static void body(int, int, MPI_Comm);                                     \
  MINIMPI_CATCH(TEST_CASE)(name, tags) {                                    \
    const auto summary = minimpi::catch_job::run_case(body, {__VA_ARGS__}); \
    for (long left = summary.passes; left > 0; --left) {                    \
      MINIMPI_CATCH(SUCCEED)("an assertion in a rank");                     \
    }                                                                       \
    if (!summary.notes.empty()) {                                           \
      MINIMPI_CATCH(WARN)(summary.notes);                                   \
    }                                                                       \
    if (!summary.failures.empty()) {                                        \
      MINIMPI_CATCH(FAIL_CHECK)(summary.failures);                          \
    }                                                                       \
    if (summary.failures.empty() && !summary.skips.empty()) {               \
      MINIMPI_CATCH(SKIP)(summary.skips);                                   \
    }                                                                       \
  }                                                                         \
  static void body(MINIMPI_TEST_PARAMETERS)

#define MINIMPI_JOIN(first, second) first##second
#define MINIMPI_NUMBERED(name, number) MINIMPI_JOIN(name, number)

/// After the name and the tags come one or more numbers of ranks, and any other
/// minimpi::TestSetting.
#define MPI_TEST_CASE(name, tags, ...) \
  MINIMPI_CATCH_CASE(MINIMPI_NUMBERED(minimpi_case_, __COUNTER__), name, tags, __VA_ARGS__)
