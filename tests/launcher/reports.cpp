// Findings as records: how they travel, which are repeats, why ranks wait, and how all that reads.
#include <doctest/doctest.h>

#include <memory>

#include "base/encoding.hpp"
#include "report/causes.hpp"
#include "report/counter.hpp"
#include "report/prose.hpp"

namespace minimpi {
namespace {

using Sort = Parameter::Sort;

FunctionId function_named(std::string_view name) {
  int number = 1;
  while (function_name(function_numbered(number)) != name) {
    ++number;
  }
  return function_numbered(number);
}

/// In these tests a site is the number of a line of a.c.
ProcessSite line(int rank, std::uintptr_t number) {
  return {process_at(rank), Site{number}};
}

void add_place(Finding& finding, ProcessSite where) {
  finding.places[where] = {{{}, "", "a.c", static_cast<int>(where.site)}};
}

class World {
 public:
  explicit World(int size) {
    record_->world_size = size;
    for (int rank = 0; rank < size; ++rank) {
      all.add({process_at(rank), 0, rank, record_.get(), nullptr});
    }
  }

  /// Has the rank wait for its peer in that function, on line 1.
  Waiting& wait(int rank, std::string_view function, int peer, int count = 1) {
    Waiting& waiting = waits_[process_at(rank)];
    waiting.calls = {{function_named(function),
                      line(rank, 1),
                      {ShownArgument::of_number(Sort::number, "count", count),
                       ShownArgument::of_number(Sort::rank, "peer", peer)}}};
    waiting.needs = {process_at(peer)};
    return waiting;
  }

  [[nodiscard]] Finding stuck(FindingKind kind = FindingKind::deadlock) const {
    Finding finding{.kind = kind, .summary = sentence("stuck")};
    for (const auto& [process, waiting] : waits_) {
      finding.states.push_back({process, RankState::Activity::waiting});
      finding.calls.push_back(waiting.calls[0]);
      add_place(finding, waiting.calls[0].where);
    }
    explain_waits(finding, all, waits_);
    return finding;
  }

  /// A finding of the checker about a call on that line.
  [[nodiscard]] Finding mistake(int rank, int at, int count, const char* type) const {
    Finding finding{FindingKind::type_mismatch, Severity::error,
                    sentence(all[process_at(rank)].mention(), " expects ", count, " ", type, " in ",
                             call_at(line(rank, at), function_named("MPI_Recv")))};
    finding.ranks = {process_at(rank)};
    add_place(finding, line(rank, at));
    return finding;
  }

  Processes all;

 private:
  std::unique_ptr<ProcessRecord> record_ = std::make_unique<ProcessRecord>();
  Waits waits_;
};

TEST_CASE("a finding reaches the launcher whole, whatever its words hold") {
  Finding sent = World(2).mistake(1, 7, 3,
                                  "a\tname\n\x02"
                                  "1:2\x03");
  sent.code = -5;
  sent.hints = {sentence("12:", ""), sentence(std::string(1, '\0'))};
  sent.calls = {{function_named("MPI_Irecv"),
                 line(1, UINTPTR_MAX),
                 {ShownArgument::of_number(Sort::tag, "tag", MPI_ANY_TAG)},
                 true}};
  const std::string bytes = encode(sent);
  const Finding got = decode<Finding>(bytes).value();
  CHECK(std::tie(got.kind, got.severity, got.code) ==
        std::tie(sent.kind, sent.severity, sent.code));
  CHECK(got.summary == sent.summary);
  CHECK(got.hints == sent.hints);
  CHECK(got.calls.at(0).where == sent.calls[0].where);
  CHECK(got.calls.at(0).is_awaited);
  CHECK(describe_call(got.calls.at(0).function, got.calls.at(0).arguments) ==
        "MPI_Irecv(tag=MPI_ANY_TAG)");
  for (std::size_t length = 0; length < bytes.size(); ++length) {
    CHECK_FALSE(decode<Finding>(bytes.substr(0, length)).has_value());
  }
}

TEST_CASE("a repeat differs only in its ranks and numbers") {
  const World world(3);
  FindingCounter counter;
  CHECK(counter.summary(world.all).empty());
  Finding warning = world.mistake(0, 7, 3, "MPI_INT");
  warning.severity = Severity::warning;
  CHECK(counter.add(warning));
  CHECK_FALSE(counter.has_error());
  CHECK(counter.add(world.mistake(1, 7, 3, "MPI_INT")));
  CHECK_FALSE(counter.add(world.mistake(2, 7, 40, "MPI_INT")));
  CHECK(counter.add(world.mistake(1, 8, 3, "MPI_INT")));
  CHECK(counter.add(world.mistake(1, 7, 3, "MPI_FLOAT")));
  CHECK(counter.has_error());
  CHECK(counter.summary(world.all) ==
        "the check found 3 errors and 1 warning\n"
        "  2 times, on ranks 1-2: rank 1 expects 3 MPI_INT in MPI_Recv (a.c:7)\n");
}

TEST_CASE("a place is a line, or else a function, or else an offset") {
  Finding finding{.summary = sentence("ended", location_of(line(0, 1))),
                  .hints = {sentence("do not")}};
  const auto at = [&](const Place& place) {
    finding.places[line(0, 1)] = {place};
    return describe(finding, World(1).all);
  };
  CHECK(at({{"/bin/a", 16}, "main", "/src/a.c", 1}) == "ended at a.c:1\nhint: do not");
  CHECK(at({{"/bin/a", 16}, "main", "in a.c", 1}) == "ended at in a.c:1\nhint: do not");
  CHECK(at({{"/bin/a", 16}, "main", ""}) == "ended in main\nhint: do not");
  CHECK(at({{"/bin/a", 16}, "", ""}) == "ended at a+0x10\nhint: do not");
  CHECK(at({}) == "ended at an unknown place\nhint: do not");
}

TEST_CASE("a crash shows its callers") {
  const Finding crash{.kind = FindingKind::crash,
                      .summary = sentence("crashed"),
                      .stack = {"MPI_Send", {{{}, "send", "a.c", 3}, {{}, "main", ""}}}};
  CHECK(describe(crash, World(1).all) ==
        "crashed in MPI_Send at a.c:3\n  in send  a.c:3\n  called from main");
}

TEST_CASE("many ranks share a row, and names are left as they are") {
  constexpr int size = 20;
  World world(size);
  for (int rank = 0; rank < size; ++rank) {
    Waiting& waiting = world.wait(rank, "MPI_Recv", (rank + 1) % size, 100 + rank);
    waiting.calls[0].arguments.push_back(ShownArgument::of_object(text("row=", rank / 10)));
  }
  CHECK(describe(world.stuck(), world.all) ==
        "stuck\n"
        "  ranks 0-9    MPI_Recv(count=*, peer=rank+1, row=0)  a.c:1\n"
        "  ranks 10-19  MPI_Recv(count=*, peer=rank+1, row=1)  a.c:1\n"
        "cycle of waits: rank 0 -> rank 1 -> rank 2 -> ... -> rank 19 -> rank 0\n");
}

TEST_CASE("only a cycle of blocking sends is told to use MPI_Sendrecv") {
  for (const auto& [function, hints] : {std::pair{"MPI_Send", 1},
                                        {"MPI_Ssend", 1},
                                        {"MPI_Isend", 0},
                                        {"MPI_Sendrecv", 0},
                                        {"MPI_Recv", 0}}) {
    World world(2);
    world.wait(0, "MPI_Send", 1);
    world.wait(1, function, 0);
    CHECK(world.stuck().causes.size() == 1);
    CHECK(std::ssize(world.stuck().hints) == hints);
    CHECK(world.stuck(FindingKind::timeout).causes.empty());
  }
}

TEST_CASE("different collectives are the cause, in place of a cycle") {
  World world(3);
  for (int rank = 0; rank < 3; ++rank) {
    const char* function = rank == 0 ? "MPI_Bcast" : "MPI_Barrier";
    world.wait(rank, function, (rank + 1) % 3).collectives = {{4, 9, function_named(function)}};
  }
  const Finding finding = world.stuck();
  REQUIRE(finding.causes.size() == 1);
  CHECK(finding.causes[0].plain() ==
        "different collectives meet on one communicator: MPI_Barrier on ranks 1-2 against "
        "MPI_Bcast on rank 0");
}

TEST_CASE("hints are shown once, and only the first few") {
  World world(12);
  for (int rank = 0; rank < 12; ++rank) {
    world.wait(rank, "MPI_Recv", 0).hints = {sentence("try ", rank / 2)};
  }
  CHECK(describe(world.stuck(), world.all).ends_with("hint: try 0\nhint: try 1\n(and 4 more)\n"));
}

TEST_CASE("lists of ranks are short") {
  const World world(40);
  const auto name = [&](std::initializer_list<int> ranks) {
    std::vector<ProcessIndex> processes;
    std::ranges::transform(ranks, std::back_inserter(processes), process_at);
    return name_ranks(world.all, processes);
  };
  CHECK(name({3}) == "rank 3");
  CHECK(name({0, 1, 2, 9}) == "ranks 0-2, 9");
  CHECK(name({1, 3, 5, 7, 9}) == "ranks 1, 3, ..., 9");
  CHECK(name({0, 2, 5, 9, 14, 20, 27, 35}) == "ranks 0, 2, 5, 9, 14, 20 and 2 more");
}

}  // namespace
}  // namespace minimpi
