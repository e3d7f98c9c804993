// Runs the cases of the module minimpi_test, and reports on them.
#include "testing/cases.hpp"

#include <dlfcn.h>
#include <minimpi/layer.h>

#include <chrono>
#include <minimpi/test_job.hpp>

extern "C" void minimpi_flush_output();

namespace minimpi::fortran {
namespace {

using test_job::Words;

static_assert(thread_multiple.value == 4096 && static_cast<int>(time_limit(1).kind) == 7,
              "minimpi_test.f90 repeats these");

/// Starts what tells our cases from those of a C++ framework, in a program with both languages.
constexpr std::string_view case_prefix = "Fortran ";

[[noreturn]] void refuse_tests(const std::string& reason) {
  minimpi_flush_output();
  std::fprintf(stderr, "minimpi_test: %s\n", reason.c_str());
  std::_Exit(2);
}

/// On its way to its case, a rank would repeat all that the program has printed.
class Silence {
 public:
  Silence() {
    const char* order = std::getenv(test_job::case_variable);
    const char* identity = order != nullptr ? std::strchr(order, ' ') : nullptr;
    if (identity != nullptr && std::string_view(identity + 1).starts_with(case_prefix)) {
      const int nowhere = open("/dev/null", O_WRONLY);
      for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        kept_[stream] = dup(stream);
        dup2(nowhere, stream);
      }
      close(nowhere);
    }
  }

  void end() const {
    minimpi_flush_output();
    for (const auto& [stream, kept] : kept_) {
      dup2(kept, stream);
      close(kept);
    }
  }

 private:
  std::map<int, int> kept_;
};

const Silence silence;
bool is_in_case = false;
/// Of the latest case.
std::string case_failures;
/// test-drive's checks know no line. These return addresses are the nearest that we know.
void* start_of_body = nullptr;
void* first_sight_of_error = nullptr;

std::string as_xml(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    const bool is_control =
        static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t';
    const bool is_markup = std::string_view("<>&\"").find(letter) != std::string_view::npos;
    escaped +=
        is_markup ? "&#" + std::to_string(letter) + ";" : std::string(1, is_control ? '?' : letter);
  }
  return escaped;
}

/// The command line and the reports of a program that has no framework.
class TestRunner {
 public:
  static TestRunner& only() {
    static TestRunner runner;
    return runner;
  }

  TestRunner(const TestRunner&) = delete;
  TestRunner& operator=(const TestRunner&) = delete;
  ~TestRunner() {
    if (!is_finished_) {
      refuse_tests("the program ended without calling finish_tests");
    }
  }

  bool selects(const std::string& name) {
    const bool is_wanted = wanted_.empty() || wanted_.contains(name);
    unknown_.erase(name);
    if (is_wanted && only_lists_) {
      std::puts(name.c_str());
    }
    return is_wanted && !only_lists_;
  }

  void record(const std::string& name, double seconds) {
    const bool has_failed = !case_failures.empty();
    ++cases_;
    failed_ += has_failed ? 1 : 0;
    std::printf("%s  %s\n%s", has_failed ? "FAILED" : "passed", name.c_str(),
                case_failures.c_str());
    xml_ << "  <testcase classname=\"" << as_xml(program_invocation_short_name) << "\" name=\""
         << as_xml(name) << "\" time=\"" << std::fixed << seconds << "\">";
    if (has_failed) {
      xml_ << "<failure message=\"" << as_xml(case_failures.substr(0, case_failures.find('\n')))
           << "\">" << as_xml(case_failures) << "</failure>";
    }
    xml_ << "</testcase>\n";
  }

  /// False if a case has failed.
  bool finish() {
    is_finished_ = true;
    if (!only_lists_) {
      std::printf("%d passed, %d failed\n", cases_ - failed_, failed_);
    }
    std::fflush(stdout);
    if (junit_.is_open()) {
      junit_ << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites><testsuite name=\""
             << as_xml(program_invocation_short_name) << "\" tests=\"" << cases_ << "\" failures=\""
             << failed_ << "\" errors=\"0\">\n"
             << xml_.str() << "</testsuite></testsuites>\n";
      if (!junit_.flush()) {
        refuse_tests(std::string("cannot write the JUnit file: ") + std::strerror(errno));
      }
    }
    if (!unknown_.empty()) {
      refuse_tests("there is no case '" + *unknown_.begin() + "'; --list shows the names");
    }
    return failed_ == 0;
  }

 private:
  TestRunner() {
    const Words words = test_job::own_arguments_and({});
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (*word == "--list") {
        only_lists_ = true;
      } else if (word->starts_with("--junit=") || (*word == "--junit" && word + 1 != words.end())) {
        const std::string path = *word == "--junit" ? *++word : word->substr(word->find('=') + 1);
        if (junit_.open(path); !junit_) {
          refuse_tests("cannot write '" + path + "': " + std::strerror(errno));
        }
      } else if (word->starts_with('-')) {
        refuse_tests("cannot use '" + *word +
                     "'; the arguments are [--list] [--junit FILE] [CASE...]");
      } else {
        wanted_.insert(*word);
      }
    }
    unknown_ = wanted_;
  }

  std::set<std::string> wanted_;
  std::set<std::string> unknown_;
  bool only_lists_ = false;
  bool is_finished_ = false;
  int cases_ = 0;
  int failed_ = 0;
  std::ofstream junit_;
  std::ostringstream xml_;
};

void launch_case(const std::string& identity, const test_job::Settings& settings) {
  minimpi_flush_output();
  const test_job::Summary summary =
      test_job::summarise(test_job::run_case(identity, settings, test_job::own_arguments_and({})));
  case_failures = summary.failures;
  std::fputs(summary.notes.c_str(), stdout);
}

}  // namespace

std::string test_text(const CFI_cdesc_t* text) {
  std::string whole;
  if (text != nullptr && (text->type & CFI_type_mask) == CFI_type_Character) {
    whole.assign(static_cast<const char*>(text->base_addr), text->elem_len);
  }
  return whole.erase(whole.find_last_not_of(' ') + 1);
}

std::string place_of(void* return_address) {
  std::array<char, 4096> place{};
  Dl_info file{};
  if (dladdr(return_address, &file) !=
      0) {  // An internal procedure is passed as code on the stack.
    minimpi_describe_site(return_address, place.data(), place.size());
  }
  return place.data();
}

bool counts_checks(const char* procedure) {
  if (!test_job::role().is_rank) {
    refuse_tests(std::string(procedure) + " was called outside a case");
  }
  return is_in_case;
}

#pragma GCC visibility push(default)
extern "C" {

/// `is_ours` unless a framework reports. `length` is that of the failures.
bool minimpi_begin_case(const CFI_cdesc_t* given_name, const CFI_cdesc_t* given_settings,
                        bool is_ours, int* rank, int* ranks, int* length) {
  static std::map<std::string, int> times_named;
  const std::string name = test_text(given_name);
  const std::string identity =
      std::string(case_prefix) + std::to_string(times_named[name]++) + "\n" + name;
  const auto* first = static_cast<const TestSetting*>(given_settings->base_addr);
  const test_job::Settings settings(first, first + given_settings->dim[0].extent);
  *length = 0;
  if (is_in_case) {
    refuse_tests("the case '" + name + "' is inside another");
  }
  if (test_job::role().is_rank) {
    is_in_case = identity == test_job::role().wanted_case;
    if (is_in_case) {
      silence.end();
      test_job::start_mpi(settings);
      *rank = test_job::role().rank;
      PMPI_Comm_size(MPI_COMM_WORLD, ranks);
    }
    return is_in_case;
  }
  test_job::leave_if_spare();
  case_failures.clear();
  const auto began = std::chrono::steady_clock::now();
  if (!is_ours) {
    launch_case(identity, settings);
  } else if (TestRunner::only().selects(name)) {
    launch_case(identity, settings);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
    TestRunner::only().record(name, spent.count());
  }
  std::fflush(stdout);
  *length = static_cast<int>(case_failures.size());
  return false;
}

void minimpi_get_failures(char* text) {
  case_failures.copy(text, case_failures.size());
}

void minimpi_leave_case(const CFI_cdesc_t* failure) {
  counts_checks("leave_case");
  minimpi_flush_output();
  if (failure != nullptr) {
    void* const site = first_sight_of_error != nullptr ? first_sight_of_error : start_of_body;
    test_job::post_failed_check(place_of(site), test_text(failure));
    test_job::abandon_case();
  }
  test_job::finish_case();
}

/// This and the next are declared in test_drive.f90, with types that bind(C) does not allow.
void minimpi_note_body_(void (*body)()) {  // NOLINT(*-identifier-naming)
  start_of_body = reinterpret_cast<char*>(body) + 1;
}

int minimpi_has_failed_(void* const* error) {  // NOLINT(*-identifier-naming)
  if (*error != nullptr && first_sight_of_error == nullptr) {
    first_sight_of_error = __builtin_return_address(0);
  }
  return *error != nullptr ? 1 : 0;
}

void minimpi_finish_tests() {
  minimpi_flush_output();
  test_job::leave_if_spare();
  if (test_job::role().is_rank) {
    test_job::finish_process();  // It has not met its case, which the first program then says.
  }
  if (!TestRunner::only().finish()) {
    test_job::finish_process(EXIT_FAILURE);
  }
}
}
#pragma GCC visibility pop

}  // namespace minimpi::fortran
