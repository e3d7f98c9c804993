// Several threads of each rank call MPI at once.
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "support/asleep.h"
#include "support/ranks.hpp"

namespace {

constexpr int thread_count = 4;

/// Returns the sum of what the threads return.
template <class Work>
long on_threads(Work work) {
  std::atomic<long> total = 0;
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] { total += work(thread); });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  return total;
}

}  // namespace

TEST_CASE("threads exchange messages on their own tags") {
  CHECK(0 == on_threads([](int tag) {
          int wrong = 0;
          for (int round = 0; round < 200; ++round) {
            const int count = round % 50 == 0 ? 30000 : 1 + round;
            const std::vector<int> out(count, round + tag);
            std::vector<int> in(count);
            MPI_Sendrecv(out.data(), count, MPI_INT, next_rank(), tag, in.data(), count, MPI_INT,
                         previous_rank(), tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            wrong += static_cast<int>(in != out);
          }
          return wrong;
        }));
}

TEST_CASE("threads that compete with matched probes get each message once") {
  constexpr int each = 300;
  const long total = on_threads([](int thread) {
    long sum = 0;
    for (int value = thread * each; value < (thread + 1) * each; ++value) {
      MPI_Send(&value, 1, MPI_INT, next_rank(), 9, MPI_COMM_WORLD);
      MPI_Message message = MPI_MESSAGE_NULL;
      MPI_Mprobe(MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
      int received = 0;
      MPI_Mrecv(&received, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
      sum += received;
    }
    return sum;
  });
  CHECK(total == thread_count * each * (thread_count * each - 1) / 2);
}

TEST_CASE("threads make communicators and reduce on them") {
  std::vector<MPI_Comm> parents(thread_count);
  for (MPI_Comm& parent : parents) {
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
  }
  CHECK(0 == on_threads([&](int thread) {
          int wrong = 0;
          for (int round = 0; round < 5; ++round) {
            MPI_Comm comm = MPI_COMM_NULL;
            MPI_Comm_split(parents[thread], 0, -world_rank(), &comm);
            for (int call = 0; call < 20; ++call) {
              int sum = thread + call;
              MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
              wrong += static_cast<int>(sum != (thread + call) * world_size());
            }
            MPI_Comm_free(&comm);
          }
          MPI_Comm_free(&parents[thread]);
          return wrong;
        }));
}

TEST_CASE("a thread that sleeps in a receive is woken by another thread's send") {
  std::promise<ThreadState> receiver;
  std::future<ThreadState> before_receive = receiver.get_future();
  CHECK(7 == on_threads([&](int thread) {
          int value = thread == 1 ? 7 : 0;
          if (thread == 0) {
            receiver.set_value(own_thread_state());
            MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
          } else if (thread == 1) {
            wait_until_asleep(before_receive.get(), 2);
            MPI_Ssend(&value, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
          }
          return thread == 0 ? value : 0;
        }));
}

TEST_CASE("a wait for a request that another thread frees is an error") {
  const ErrorsReturn errors_return;
  int value = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&value, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  std::promise<ThreadState> waiter;
  std::thread other([copy = request, before = waiter.get_future()]() mutable {
    wait_until_asleep(before.get(), 2);
    MPI_Request_free(&copy);
    MPI_Ssend(&thread_count, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
  });
  waiter.set_value(own_thread_state());
  CHECK(class_of(MPI_Waitall(1, &request, MPI_STATUSES_IGNORE)) == MPI_ERR_REQUEST);
  other.join();
  CHECK(value == thread_count);
}
