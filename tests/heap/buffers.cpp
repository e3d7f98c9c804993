// Messages, collectives and windows on buffers from MPI_Alloc_mem, on others, and on both at once.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <span>
#include <vector>

#include "support/ranks.hpp"

namespace {

constexpr double unset = -1;

/// Starts one item into its block, and has another after its end. Nothing may touch those two.
class Field {
 public:
  Field(int count, bool is_shared) : own_(is_shared ? 0 : count + 2) {
    double* block = own_.data();
    if (is_shared) {
      MPI_Alloc_mem((count + 2) * MPI_Aint{sizeof(double)}, MPI_INFO_NULL,
                    static_cast<void*>(&block));
    }
    all_ = {block, count + 2U};
    std::ranges::fill(all_, unset);
  }
  Field(const std::vector<double>& values, bool is_shared)
      : Field(static_cast<int>(values.size()), is_shared) {
    std::ranges::copy(values, data());
  }
  Field(const Field&) = delete;
  Field& operator=(const Field&) = delete;
  ~Field() {
    CHECK((all_.front() == unset && all_.back() == unset));
    if (own_.empty()) {
      MPI_Free_mem(all_.data());
    }
  }

  [[nodiscard]] double* data() const { return all_.data() + 1; }
  [[nodiscard]] bool holds(std::span<const double> values, std::size_t first = 0) const {
    return std::equal(values.begin(), values.end(), data() + first);
  }

 private:
  std::vector<double> own_;
  std::span<double> all_;
};

/// Of such different sizes that any other order of additions gives other bits.
std::vector<double> values_of(int rank, int count) {
  std::vector<double> values(count);
  const double scale = std::ldexp(1.0, rank * 13 % 40);
  for (int index = 0; index < count; ++index) {
    values[index] = scale / (3 + (rank * 7 + index) % 1009);
  }
  return values;
}

template <class Operation>
std::vector<double> serial_fold(int count, int ranks, Operation operation) {
  std::vector<double> total = values_of(0, count);
  for (int rank = 1; rank < ranks; ++rank) {
    std::ranges::transform(total, values_of(rank, count), total.begin(), operation);
  }
  return total;
}

/// Calls `visit(count, is_source_shared, is_target_shared)`, for counts around each change of
/// route. All ranks' buffers are shared, or none, or some.
template <class Visitor>
void for_each_mix(Visitor visit) {
  std::mt19937 random(world_rank());
  for (const int count : {1024, 2048, 2049, 8192, 8193, 40001, 70001}) {
    CAPTURE(count);
    visit(count, true, true);
    visit(count, true, false);
    visit(count, false, true);
    visit(count, random() % 4 > 0, random() % 4 > 0);
    visit(count, false, false);
  }
}

void subtract(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
  const std::span rights(static_cast<double*>(right), *count);
  std::ranges::transform(std::span(static_cast<double*>(left), *count), rights, rights.begin(),
                         std::minus{});
}

}  // namespace

TEST_CASE("a message arrives whole, whichever side's buffer is shared") {
  for_each_mix([](int count, bool is_source_shared, bool is_target_shared) {
    const Field out(values_of(world_rank(), count), is_source_shared);
    const Field in(count, is_target_shared);
    MPI_Sendrecv(out.data(), count, MPI_DOUBLE, next_rank(), 0, in.data(), count, MPI_DOUBLE,
                 previous_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(in.holds(values_of(previous_rank(), count)));
    const Field again(count, is_target_shared);
    if (world_rank() > 0) {
      MPI_Recv(again.data(), count, MPI_DOUBLE, previous_rank(), 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
      CHECK(again.holds(values_of(previous_rank(), count)));
    }
    if (next_rank() > 0) {
      MPI_Send(out.data(), count, MPI_DOUBLE, next_rank(), 0, MPI_COMM_WORLD);
    }
  });
}

TEST_CASE("shared data is gathered, scattered and cut short like any other") {
  constexpr int count = 20000;
  MPI_Datatype every_other = MPI_DATATYPE_NULL;
  MPI_Type_vector(count, 1, 2, MPI_DOUBLE, &every_other);
  MPI_Type_commit(&every_other);
  const Field dense(values_of(world_rank(), count), true);
  const Field sparse(2 * count, true);
  MPI_Sendrecv(dense.data(), count, MPI_DOUBLE, next_rank(), 0, sparse.data(), 1, every_other,
               previous_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK(sparse.data()[2 * count - 2] == values_of(previous_rank(), count).back());
  CHECK(sparse.data()[1] == unset);
  const Field back(count, true);
  MPI_Sendrecv(sparse.data(), 1, every_other, previous_rank(), 0, back.data(), count, MPI_DOUBLE,
               next_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK(back.holds(values_of(world_rank(), count)));
  MPI_Type_free(&every_other);

  const ErrorsReturn errors_return;
  const Field narrow(count / 2, true);
  CHECK(class_of(MPI_Sendrecv(dense.data(), count, MPI_DOUBLE, next_rank(), 0, narrow.data(),
                              count / 2, MPI_DOUBLE, previous_rank(), 0, MPI_COMM_WORLD,
                              MPI_STATUS_IGNORE)) == MPI_ERR_TRUNCATE);
  CHECK(narrow.holds(values_of(previous_rank(), count / 2)));
}

TEST_CASE("collectives move each piece to its place") {
  const int size = world_size();
  const int root = size / 2;
  for_each_mix([&](int count, bool is_source_shared, bool is_target_shared) {
    const Field own(values_of(world_rank(), count), is_source_shared);
    const Field all(size * count, is_target_shared);
    MPI_Gather(own.data(), count, MPI_DOUBLE, all.data(), count, MPI_DOUBLE, root, MPI_COMM_WORLD);
    const Field back(count, is_source_shared);
    MPI_Scatter(all.data(), count, MPI_DOUBLE, back.data(), count, MPI_DOUBLE, root,
                MPI_COMM_WORLD);
    CHECK(back.holds(values_of(world_rank(), count)));
    MPI_Bcast(back.data(), count, MPI_DOUBLE, root, MPI_COMM_WORLD);
    CHECK(back.holds(values_of(root, count)));
    MPI_Allgather(own.data(), count, MPI_DOUBLE, all.data(), count, MPI_DOUBLE, MPI_COMM_WORLD);
    for (int rank = 0; rank < size; ++rank) {
      CHECK(all.holds(values_of(rank, count), std::size_t{1} * rank * count));
    }
  });
}

TEST_CASE("a short collective on shared data does not wait for the others to call it" *
          doctest::test_suite(needs_two_ranks)) {
  constexpr int count = 4096;
  const Field field(values_of(world_rank(), count), true);
  if (world_rank() == 1) {
    MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Bcast(field.data(), count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  CHECK(field.holds(values_of(0, count)));
  if (world_rank() == 0) {
    field.data()[0] = 0;
    MPI_Send(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  }
}

TEST_CASE("each reduction has the bits of the serial fold") {
  const int rank = world_rank();
  const int size = world_size();
  MPI_Op minus = MPI_OP_NULL;
  MPI_Op_create(subtract, 0, &minus);
  int root = 0;
  for_each_mix([&](int count, bool is_source_shared, bool is_target_shared) {
    root = (root + 1) % size;
    for (MPI_Op op : {MPI_SUM, minus}) {
      const auto fold_of = [&](int ranks) {
        return op == minus ? serial_fold(count, ranks, std::minus{})
                           : serial_fold(count, ranks, std::plus{});
      };
      const std::vector<double> total = fold_of(size);
      const std::vector<double> own = values_of(rank, count);
      const Field out(own, is_source_shared);
      for (const bool is_in_place : {false, true}) {
        CAPTURE(is_in_place);
        const void* sent = is_in_place ? MPI_IN_PLACE : out.data();
        const auto gives = [&](std::span<const double> wanted, auto call) {
          const Field result(is_in_place ? own : std::vector(count, unset), is_target_shared);
          call(result.data());
          return result.holds(wanted);
        };
        CHECK(gives(total, [&](double* to) {
          MPI_Allreduce(sent, to, count, MPI_DOUBLE, op, MPI_COMM_WORLD);
        }));
        CHECK(gives(total, [&](double* to) {
          MPI_Request request = MPI_REQUEST_NULL;
          MPI_Iallreduce(sent, to, count, MPI_DOUBLE, op, MPI_COMM_WORLD, &request);
          MPI_Wait(&request, MPI_STATUS_IGNORE);
        }));
        CHECK(gives(std::span(total).first(rank == root ? count : 0), [&](double* to) {
          MPI_Reduce(rank == root ? sent : out.data(), to, count, MPI_DOUBLE, op, root,
                     MPI_COMM_WORLD);
        }));
        CHECK(gives(fold_of(rank + 1), [&](double* to) {
          MPI_Scan(sent, to, count, MPI_DOUBLE, op, MPI_COMM_WORLD);
        }));
        const int block = count / size;
        CHECK(
            gives(std::span(total).subspan(std::size_t{1} * rank * block, block), [&](double* to) {
              MPI_Reduce_scatter_block(sent, to, block, MPI_DOUBLE, op, MPI_COMM_WORLD);
            }));
      }
      CHECK(out.holds(own));
    }
  });
  MPI_Op_free(&minus);
}

TEST_CASE("the padding of shared pairs stays") {
  struct Entry {
    short value;
    short other;
    int index;
  };
  constexpr int count = 30001;
  Entry* entries = nullptr;
  MPI_Alloc_mem(count * sizeof(Entry), MPI_INFO_NULL, static_cast<void*>(&entries));
  const auto rank = static_cast<short>(world_rank());
  for (int round = 0; round < 2; ++round) {
    std::fill_n(entries, count, Entry{rank, static_cast<short>(~rank), -rank});
    MPI_Allreduce(MPI_IN_PLACE, entries, count, MPI_SHORT_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    CHECK(std::all_of(entries, entries + count, [&, last = world_size() - 1](const Entry& entry) {
      return entry.value == last && entry.index == -last && entry.other == ~rank;
    }));
  }
  MPI_Free_mem(entries);
}

TEST_CASE("many short accesses in a row reach a window, shared or not") {
  constexpr int count = 3000;
  for (const bool is_shared : {true, false, world_rank() % 2 == 0}) {
    const Field exposed(count, is_shared);
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(exposed.data(), count * sizeof(double), sizeof(double), MPI_INFO_NULL,
                   MPI_COMM_WORLD, &window);
    const std::vector<double> own = values_of(world_rank(), count);
    for (const int stride : {1, 7, count - 1}) {
      std::fill_n(exposed.data(), count, unset);
      MPI_Win_fence(0, window);
      for (int step = 0; step < count; ++step) {
        const int at = step * stride % count;
        MPI_Put(&own[at], 1, MPI_DOUBLE, next_rank(), at, 1, MPI_DOUBLE, window);
      }
      MPI_Win_fence(0, window);
      CHECK(exposed.holds(values_of(previous_rank(), count)));
      std::vector<double> got(count);
      for (int step = 0; step < count; ++step) {
        const int at = step * stride % count;
        MPI_Get(&got[at], 1, MPI_DOUBLE, next_rank(), at, 1, MPI_DOUBLE, window);
      }
      MPI_Win_fence(0, window);
      CHECK(got == own);
    }
    MPI_Win_free(&window);
  }
}
