// The blocking collectives that meet in shared memory, at lengths around each change of path.
#include <array>
#include <cmath>
#include <vector>

#include "support/ranks.hpp"

namespace {

/// Of such different sizes that any other order of additions gives other bits.
std::vector<double> rough_operands(int rank, int count, int round) {
  std::vector<double> operands(count);
  for (int index = 0; index < count; ++index) {
    operands[index] = std::ldexp(1.0 / (3 + (rank * 7 + index + round) % 11), rank * 13 % 40);
  }
  return operands;
}

}  // namespace

TEST_CASE("a sum of doubles has the bits of the serial fold, on every path") {
  int round = 0;
  for (const int count :
       {1, 1,   1,   1,    1,    1,    1,    1, 0,     7,    8,     1,  33,    128, 129,
        1, 257, 600, 1025, 4096, 8192, 8193, 2, 16385, 8192, 50011, 64, 32768, 1}) {
    CAPTURE(count);
    std::vector<double> expected = rough_operands(0, count, ++round);
    for (int rank = 1; rank < world_size(); ++rank) {
      const std::vector<double> next = rough_operands(rank, count, round);
      for (int index = 0; index < count; ++index) {
        expected[index] += next[index];
      }
    }
    std::vector<double> own = rough_operands(world_rank(), count, round);
    std::vector<double> result(count);
    MPI_Allreduce(own.data(), result.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    CHECK(result == expected);
    const int root = round % world_size();
    result.assign(count, 0);
    MPI_Reduce(own.data(), result.data(), count, MPI_DOUBLE, MPI_SUM, root, MPI_COMM_WORLD);
    CHECK(result == (world_rank() == root ? expected : std::vector<double>(count)));
    MPI_Allreduce(MPI_IN_PLACE, own.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    CHECK(own == expected);
  }
}

TEST_CASE("what lies in the padding of pairs stays") {
  struct Entry {
    double value;
    int index;
    int other;
    bool operator==(const Entry&) const = default;
  };
  for (const int count : {20000, 1, 300, 1400, 4097}) {
    std::vector<Entry> entries(count, {1.0 * world_rank(), -world_rank(), 50 + world_rank()});
    MPI_Allreduce(MPI_IN_PLACE, entries.data(), count, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    const int last = world_size() - 1;
    CHECK(entries == std::vector<Entry>(count, {1.0 * last, -last, 50 + world_rank()}));
  }
}

TEST_CASE("nobody leaves a barrier before all have entered") {
  int* entered = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Aint bytes = sizeof(int);
  int unit = 0;
  MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&entered),
                          &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, static_cast<void*>(&entered));
  int early = 0;
  for (int round = 1; round <= 100; ++round) {
    __atomic_store_n(&entered[world_rank()], round, __ATOMIC_SEQ_CST);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int rank = 0; rank < world_size(); ++rank) {
      early += static_cast<int>(__atomic_load_n(&entered[rank], __ATOMIC_SEQ_CST) < round);
    }
  }
  CHECK(early == 0);
  MPI_Win_free(&window);
}

TEST_CASE("messages move while a rank waits in a barrier") {
  std::vector<int> out(50000, world_rank());
  std::vector<int> in(out.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(in.data(), 50000, MPI_INT, previous_rank(), 0, MPI_COMM_WORLD, &request);
  MPI_Ssend(out.data(), 50000, MPI_INT, next_rank(), 0, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(in.back() == previous_rank());
}

TEST_CASE("nonblocking collectives complete in any order") {
  std::array<int, 20> values{};
  std::array<MPI_Request, 20> requests{};
  for (int index = 0; index < 20; ++index) {
    values.at(index) = index + world_rank();
    MPI_Iallreduce(MPI_IN_PLACE, &values.at(index), 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD,
                   &requests.at(index));
  }
  for (int step = 0; step < 20; ++step) {
    const int index = (step * 7 + world_rank()) % 20;
    MPI_Wait(&requests.at(index), MPI_STATUS_IGNORE);
    CHECK(values.at(index) == index + world_size() - 1);
  }
}
