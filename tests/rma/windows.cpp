// Each flavor of window under each kind of epoch, against plain arrays.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "support/ranks.hpp"

namespace {

/// A window of zeroed ints on every rank.
class TestWindow {
 public:
  TestWindow(int flavor, int length) : flavor_(flavor), starts_(world_size()) {
    const auto bytes = static_cast<MPI_Aint>(length * sizeof(int));
    int* base = nullptr;
    if (flavor == MPI_WIN_FLAVOR_ALLOCATE || flavor == MPI_WIN_FLAVOR_SHARED) {
      (flavor == MPI_WIN_FLAVOR_SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate)(
          bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&base), &handle);
    } else {
      own_.resize(length);
      base = own_.data();
    }
    if (flavor == MPI_WIN_FLAVOR_CREATE) {
      MPI_Win_create(base, bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &handle);
    } else if (flavor == MPI_WIN_FLAVOR_DYNAMIC) {
      MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &handle);
      MPI_Win_attach(handle, base, bytes);
      MPI_Get_address(base, &starts_[world_rank()]);
    }
    values = {base, static_cast<std::size_t>(length)};
    std::ranges::fill(values, 0);
    MPI_Allgather(MPI_IN_PLACE, 1, MPI_AINT, starts_.data(), 1, MPI_AINT, MPI_COMM_WORLD);
  }

  TestWindow(const TestWindow&) = delete;
  TestWindow& operator=(const TestWindow&) = delete;
  ~TestWindow() { MPI_Win_free(&handle); }

  [[nodiscard]] MPI_Aint at(int rank, int index) const {
    return flavor_ == MPI_WIN_FLAVOR_DYNAMIC ? starts_[rank] + index * MPI_Aint{sizeof(int)}
                                             : index;
  }

  MPI_Win handle = MPI_WIN_NULL;
  std::span<int> values;

 private:
  int flavor_;
  std::vector<int> own_;
  std::vector<MPI_Aint> starts_;
};

constexpr std::array flavors{MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_SHARED,
                             MPI_WIN_FLAVOR_DYNAMIC};

/// Runs the accesses in one of four kinds of epoch, and returns when all ranks' are complete.
template <class Accesses>
void in_epoch(int kind, MPI_Win window, int target, Accesses accesses) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (kind == 0) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    accesses();
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  } else if (kind == 1) {
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Win_get_group(window, &all);
    MPI_Win_post(all, 0, window);
    MPI_Win_start(all, 0, window);
    accesses();
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    MPI_Group_free(&all);
  } else {
    kind == 2 ? MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window) : MPI_Win_lock_all(0, window);
    accesses();
    kind == 2 ? MPI_Win_unlock(target, window) : MPI_Win_unlock_all(window);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace

TEST_CASE("puts, gets and accumulates agree with a plain array") {
  constexpr int length = 70000;
  std::mt19937 random(3);
  for (const int flavor : flavors) {
    const TestWindow window(flavor, length);
    std::vector<int> model(length);  // All ranks' windows get the same changes.
    for (int trial = 0; trial < 36; ++trial) {
      const int count = std::array{0, 1, 9, 700, 20000}.at(random() % 5);
      const int stride = 1 + static_cast<int>(random() % 3);
      const int first = static_cast<int>(random() % 1000);
      INFO("flavor ", flavor, ", trial ", trial, ": ", count, " at a stride of ", stride);
      MPI_Datatype spaced = MPI_DATATYPE_NULL;
      MPI_Type_vector(count, 1, stride, MPI_INT, &spaced);
      MPI_Type_commit(&spaced);
      std::vector<int> out(count);
      std::iota(out.begin(), out.end(), trial);
      std::vector<int> in(count);
      const int to = next_rank();
      const MPI_Aint at = window.at(to, first);
      const int action = static_cast<int>(random() % 4);
      in_epoch(trial % 4, window.handle, to, [&] {
        if (action == 0) {
          MPI_Put(out.data(), count, MPI_INT, to, at, 1, spaced, window.handle);
        } else if (action == 1) {
          MPI_Accumulate(out.data(), count, MPI_INT, to, at, 1, spaced, MPI_SUM, window.handle);
        } else if (action == 2) {
          MPI_Get_accumulate(out.data(), count, MPI_INT, in.data(), count, MPI_INT, to, at, 1,
                             spaced, MPI_SUM, window.handle);
        } else {
          MPI_Get(in.data(), count, MPI_INT, to, at, 1, spaced, window.handle);
        }
      });
      std::vector<int> before(count);
      for (int index = 0; index < count; ++index) {
        int& value = model[first + index * stride];
        before[index] = value;
        value = action == 0 ? out[index] : action == 3 ? value : value + out[index];
      }
      CHECK((action < 2 || in == before));
      CHECK(std::ranges::equal(window.values, model));
      MPI_Type_free(&spaced);
    }
  }
}

TEST_CASE("three kinds of counter lose no step") {
  constexpr int steps = 60;
  for (const int flavor : flavors) {
    CAPTURE(flavor);
    const TestWindow window(flavor, 3);
    const int one = 1;
    long tickets = 0;
    for (int step = 0; step < steps; ++step) {
      int seen = 0;
      MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.handle);
      MPI_Fetch_and_op(&one, &seen, MPI_INT, 0, window.at(0, 0), MPI_SUM, window.handle);
      MPI_Win_flush(0, window.handle);
      tickets += seen;
      for (int guess = -1; guess != seen;) {
        guess = seen;
        const int raised = guess + 1;
        MPI_Compare_and_swap(&raised, &guess, &seen, MPI_INT, 0, window.at(0, 1), window.handle);
        MPI_Win_flush(0, window.handle);
      }
      MPI_Win_unlock(0, window.handle);

      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.handle);
      MPI_Rget(&seen, 1, MPI_INT, 0, window.at(0, 2), 1, MPI_INT, window.handle, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      MPI_Win_flush(0, window.handle);
      ++seen;
      MPI_Put(&seen, 1, MPI_INT, 0, window.at(0, 2), 1, MPI_INT, window.handle);
      MPI_Win_unlock(0, window.handle);
    }
    MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    const int total = steps * world_size();
    CHECK(tickets == total * (total - 1L) / 2);
    CHECK(std::ranges::count(window.values, world_rank() == 0 ? total : 0) == 3);
  }
}

TEST_CASE("an access outside an epoch or the window is an error") {
  for (const int flavor : flavors) {
    const TestWindow window(flavor, 4);
    MPI_Win_set_errhandler(window.handle, MPI_ERRORS_RETURN);
    int value = 0;
    const auto get = [&](int index) {
      return class_of(
          MPI_Get(&value, 1, MPI_INT, 0, window.at(0, index), 1, MPI_INT, window.handle));
    };
    CHECK(get(0) == MPI_ERR_RMA_SYNC);
    CHECK(class_of(MPI_Win_unlock(0, window.handle)) == MPI_ERR_RMA_SYNC);
    MPI_Win_fence(0, window.handle);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.handle);
    CHECK(get(4) == MPI_ERR_RMA_RANGE);
    CHECK(get(3) == MPI_SUCCESS);
    MPI_Win_unlock(0, window.handle);
    CHECK(get(0) == MPI_ERR_RMA_SYNC);  // The lock showed that the fence opened no epoch.
  }
}

TEST_CASE("shared windows lie end to end") {
  const TestWindow window(MPI_WIN_FLAVOR_SHARED, 5);
  MPI_Aint bytes = 0;
  int unit = 0;
  int* first = nullptr;
  MPI_Win_shared_query(window.handle, MPI_PROC_NULL, &bytes, &unit, static_cast<void*>(&first));
  CHECK((bytes == 20 && unit == 4 && first + 5L * world_rank() == window.values.data()));
}
