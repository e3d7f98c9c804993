// GoogleTest tests that start their own ranks. Build with mpicxx, link gtest_main, and run the
// program with no launcher.
//
//   MPI_TEST(Sums, CountRanks, 1, 3) {
//     int total = 1;
//     MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, test_comm);
//     EXPECT_EQ(total, test_nb_procs);
//   }
#pragma once

#include <gtest/gtest.h>

#include "test_job.hpp"

namespace minimpi {
namespace gtest_job {

using Part = testing::TestPartResult;

/// The fields of an event.
enum Field { type, file, line, words };

/// Those of the wanted test, in a rank.
inline test_job::Settings& wanted_settings() {
  static test_job::Settings settings;
  return settings;
}

/// In a rank, it starts MPI before any fixture or environment, and ends it after them.
class Listener : public testing::EmptyTestEventListener {
 public:
  static void install() {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    if (test_job::role().is_rank) {
      delete listeners.Release(listeners.default_result_printer());
      for (const char* name :
           {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "TEST_PREMATURE_EXIT_FILE"}) {
        unsetenv(name);
      }
    }
    listeners.Append(new Listener);
  }

  void OnTestProgramStart(const testing::UnitTest& /*tests*/) override {
    if (test_job::role().is_rank) {
      test_job::start_mpi(wanted_settings());
    } else {
      test_job::leave_if_spare();
    }
  }

  void OnTestPartResult(const Part& part) override {
    if (test_job::role().is_rank && !part.passed()) {
      test_job::post({std::to_string(part.type()),
                      part.file_name() != nullptr ? part.file_name() : "",
                      std::to_string(part.line_number()), part.message()});
      if (part.failed()) {
        test_job::post_failure();
      }
      if (part.fatally_failed()) {
        test_job::abandon_case();
      }
    }
  }

  /// This comes before the report files are written, which only the first program may do.
  void OnEnvironmentsTearDownEnd(const testing::UnitTest& /*tests*/) override {
    if (test_job::role().is_rank) {
      test_job::finish_case();
    }
  }
};

/// What the first program runs in the place of the test.
class Launch : public testing::Test {
 public:
  explicit Launch(test_job::Settings settings) : settings_(std::move(settings)) {}

 private:
  static void report(Part::Type kind, const std::string& source, int number,
                     const std::string& message) {
    testing::internal::AssertHelper(kind, source.empty() ? nullptr : source.c_str(), number,
                                    message.c_str()) = testing::Message();
  }

  void TestBody() override {
    const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
    const std::string name = std::string(test.test_suite_name()) + "." + test.name();
    const test_job::Words arguments =
        test_job::own_arguments_and({"--gtest_filter=" + name, "--gtest_also_run_disabled_tests",
                                     "--gtest_brief=0", "--gtest_repeat=1"});
    for (const test_job::Result& result : test_job::run_case(name, settings_, arguments)) {
      for (const test_job::Event& event : result.events) {
        const test_job::Words& fields = event.fields;
        report(static_cast<Part::Type>(std::stoi(fields[type])), fields[file],
               std::stoi(fields[line]), result.origin_of(event) + ": " + fields[words]);
      }
      if (!result.problem.empty()) {
        report(Part::kNonFatalFailure, test.file(), test.line(), result.problem);
      } else if (!result.warnings.empty()) {
        std::puts(result.warnings.c_str());
      }
    }
  }

  test_job::Settings settings_;
};

template <class Test>
class Factory : public testing::internal::TestFactoryBase {
 public:
  explicit Factory(test_job::Settings settings) : settings_(std::move(settings)) {}

  /// Only the ranks make the fixture, which may therefore use MPI.
  testing::Test* CreateTest() override {
    return test_job::role().is_rank ? static_cast<testing::Test*>(new Test) : new Launch(settings_);
  }

 private:
  test_job::Settings settings_;
};

inline void note_test(const std::string& name, const test_job::Settings& settings) {
  static const bool is_installed = (Listener::install(), true);
  if (is_installed && name == test_job::role().wanted_case) {
    wanted_settings() = settings;
  }
}

template <class Fixture, class Test>
bool add_test(const char* suite, const char* name, const char* source, int number,
              const test_job::Settings& settings) {
  namespace inner = testing::internal;
  note_test(std::string(suite) + "." + name, settings);
  // As TEST does, so that plain tests can share the suite.
  const inner::TypeId fixture = std::is_same<Fixture, testing::Test>::value
                                    ? inner::GetTestTypeId()
                                    : inner::GetTypeId<Fixture>();
  return inner::MakeAndRegisterTestInfo(
             suite, name, nullptr, nullptr, inner::CodeLocation(source, number), fixture,
             inner::SuiteApiResolver<Fixture>::GetSetUpCaseOrSuite(source, number),
             inner::SuiteApiResolver<Fixture>::GetTearDownCaseOrSuite(source, number),
             new Factory<Test>(settings)) != nullptr;
}

}  // namespace gtest_job
}  // namespace minimpi

#define MINIMPI_GTEST(Class, Fixture, suite, name, ...)                       \
  class Class : public Fixture {                                              \
    void TestBody() override {                                                \
      int size = 0;                                                           \
      MPI_Comm_size(MPI_COMM_WORLD, &size);                                   \
      MpiTestBody(minimpi::test_job::role().rank, size, MPI_COMM_WORLD);      \
    }                                                                         \
    void MpiTestBody(int, int, MPI_Comm);                                     \
    static const bool is_added_;                                              \
  };                                                                          \
  const bool Class::is_added_ = minimpi::gtest_job::add_test<Fixture, Class>( \
      #suite, #name, __FILE__, __LINE__, {__VA_ARGS__});                      \
  void Class::MpiTestBody(MINIMPI_TEST_PARAMETERS)

/// After the names come one or more numbers of ranks, and any other minimpi::TestSetting.
#define MPI_TEST(suite, name, ...) \
  MINIMPI_GTEST(suite##_##name##_Test, ::testing::Test, suite, name, __VA_ARGS__)
#define MPI_TEST_F(fixture, name, ...) \
  MINIMPI_GTEST(fixture##_##name##_Test, fixture, fixture, name, __VA_ARGS__)
