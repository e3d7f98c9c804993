// The wait and test families, and the requests that are not plain transfers.
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "support/ranks.hpp"

namespace {

void send_to_self(int tag, int count = 1) {
  const std::array<int, 2> values{tag, tag};
  MPI_Send(values.data(), count, MPI_INT, 0, tag, MPI_COMM_SELF);
}

/// Receives from this rank itself, one for each tag.
struct SelfReceives {
  SelfReceives() {
    for (int tag = 0; tag < 3; ++tag) {
      MPI_Irecv(&values.at(tag), 1, MPI_INT, 0, tag, MPI_COMM_SELF, &requests.at(tag));
    }
  }

  std::array<int, 3> values{};
  std::array<MPI_Request, 3> requests{};
  std::array<MPI_Status, 3> statuses{};
};

}  // namespace

TEST_CASE("the wait and test families say which requests are complete") {
  SelfReceives self;
  int flag = 1;
  int index = 0;
  int count = -1;
  std::array<int, 3> indices{};
  MPI_Testany(3, self.requests.data(), &index, &flag, MPI_STATUS_IGNORE);
  CHECK((flag == 0 && index == MPI_UNDEFINED));

  send_to_self(1);
  MPI_Testall(3, self.requests.data(), &flag, MPI_STATUSES_IGNORE);
  CHECK((flag == 0 && self.requests[1] != MPI_REQUEST_NULL));
  do {
    MPI_Request_get_status_any(3, self.requests.data(), &index, &flag, MPI_STATUS_IGNORE);
  } while (flag == 0);
  CHECK((index == 1 && self.requests[1] != MPI_REQUEST_NULL));
  MPI_Waitany(3, self.requests.data(), &index, self.statuses.data());
  CHECK((index == 1 && self.statuses[0].MPI_TAG == 1 && self.requests[1] == MPI_REQUEST_NULL));

  send_to_self(2);
  MPI_Waitsome(3, self.requests.data(), &count, indices.data(), self.statuses.data());
  CHECK((count == 1 && indices[0] == 2 && self.statuses[0].MPI_TAG == 2));

  send_to_self(0);
  MPI_Waitall(3, self.requests.data(), self.statuses.data());
  CHECK((self.statuses[0].MPI_TAG == 0 && self.statuses[1].MPI_TAG == MPI_ANY_TAG));
  CHECK(self.values == std::array{0, 1, 2});

  MPI_Testsome(3, self.requests.data(), &count, indices.data(), MPI_STATUSES_IGNORE);
  CHECK(count == MPI_UNDEFINED);
  MPI_Testany(3, self.requests.data(), &index, &flag, MPI_STATUS_IGNORE);
  CHECK((flag == 1 && index == MPI_UNDEFINED));
}

TEST_CASE("one failed request among several is marked in its status") {
  const ErrorsReturn errors_return;
  SelfReceives self;
  send_to_self(0);
  send_to_self(1, 2);
  send_to_self(2);
  CHECK(class_of(MPI_Waitall(3, self.requests.data(), self.statuses.data())) == MPI_ERR_IN_STATUS);
  CHECK(self.statuses[0].MPI_ERROR == MPI_SUCCESS);
  CHECK(class_of(self.statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
  CHECK(self.statuses[2].MPI_ERROR == MPI_SUCCESS);
}

TEST_CASE("a test that meets a failed request still says that it is complete") {
  const ErrorsReturn errors_return;
  SelfReceives self;
  for (const int tag : {0, 1, 2}) {
    send_to_self(tag, 2);
  }
  send_to_self(3);  // Once this has arrived, so have those before it.
  int last = 0;
  MPI_Recv(&last, 1, MPI_INT, 0, 3, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  int flag = 0;
  CHECK(class_of(MPI_Test(self.requests.data(), &flag, MPI_STATUS_IGNORE)) == MPI_ERR_TRUNCATE);
  CHECK(std::exchange(flag, 0) == 1);
  CHECK(class_of(MPI_Testall(3, self.requests.data(), &flag, self.statuses.data())) ==
        MPI_ERR_IN_STATUS);
  CHECK(flag == 1);
}

TEST_CASE("persistent requests run again and again") {
  for (const int count : {1, 30000}) {
    std::vector<int> out(count);
    std::vector<int> in(count);
    std::array<MPI_Request, 2> requests{};
    MPI_Send_init(out.data(), count, MPI_INT, next_rank(), 0, MPI_COMM_WORLD, requests.data());
    MPI_Recv_init(in.data(), count, MPI_INT, previous_rank(), 0, MPI_COMM_WORLD, &requests[1]);
    for (int round = 0; round < 3; ++round) {
      std::iota(out.begin(), out.end(), round);
      MPI_Startall(2, requests.data());
      MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
      CHECK(in == out);
    }
    for (MPI_Request& request : requests) {
      MPI_Request_free(&request);
    }
  }
}

TEST_CASE("partitions are sent in any order, and received in other sizes") {
  for (const MPI_Count unit : {1, 9000}) {
    std::vector<int> out(12 * unit);
    std::vector<int> in(12 * unit);
    std::array<MPI_Request, 2> requests{};
    MPI_Psend_init(out.data(), 4, 3 * unit, MPI_INT, next_rank(), 0, MPI_COMM_WORLD, MPI_INFO_NULL,
                   requests.data());
    MPI_Precv_init(in.data(), 6, 2 * unit, MPI_INT, previous_rank(), 0, MPI_COMM_WORLD,
                   MPI_INFO_NULL, &requests[1]);
    for (int round = 1; round <= 2; ++round) {
      std::iota(out.begin(), out.end(), round);
      MPI_Startall(2, requests.data());
      MPI_Pready(3, requests[0]);
      MPI_Pready_range(0, 1, requests[0]);
      int has_arrived = 1;
      MPI_Parrived(requests[1], 3, &has_arrived);
      CHECK(has_arrived == 0);
      MPI_Barrier(MPI_COMM_WORLD);
      MPI_Pready(2, requests[0]);
      while (has_arrived == 0) {
        MPI_Parrived(requests[1], 3, &has_arrived);
      }
      CHECK(in[7 * unit] == out[7 * unit]);
      MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
      CHECK(in == out);
    }
    for (MPI_Request& request : requests) {
      MPI_Request_free(&request);
    }
  }
}

TEST_CASE("a generalized request calls back to fill its status and to be freed") {
  int frees = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Grequest_start(
      [](void* /*state*/, MPI_Status* status) {
        MPI_Status_set_tag(status, 42);
        return MPI_Status_set_elements(status, MPI_INT, 3);
      },
      [](void* state) { return ++*static_cast<int*>(state) - 1; },
      [](void* /*state*/, int /*is_complete*/) { return 0; }, &frees, &request);
  int flag = 1;
  MPI_Status status;
  MPI_Test(&request, &flag, &status);
  CHECK(flag == 0);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  int count = 0;
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK((status.MPI_TAG == 42 && count == 3 && frees == 1));
}

TEST_CASE("a probe lets the program hear of a barrier's end before a later message") {
  const auto is_there = [] {
    int flag = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    return flag != 0;
  };
  // Rank 0 ends the barrier, so that its later messages come after that.
  const auto pass_barrier = [](MPI_Request& barrier) {
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    if (world_rank() != 0) {
      MPI_Recv(nullptr, 0, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      return;
    }
    MPI_Wait(&barrier, MPI_STATUS_IGNORE);
    for (int rank = 1; rank < world_size(); ++rank) {
      MPI_Send(nullptr, 0, MPI_INT, rank, 1, MPI_COMM_WORLD);
      MPI_Send(nullptr, 0, MPI_INT, rank, 2, MPI_COMM_WORLD);
    }
  };
  for (const bool waits_first : {false, true}) {
    MPI_Request barrier = MPI_REQUEST_NULL;
    pass_barrier(barrier);
    if (world_rank() == 0) {
      continue;
    }
    if (waits_first) {
      MPI_Wait(&barrier, MPI_STATUS_IGNORE);
    }
    CHECK(is_there() == waits_first);
    CHECK(is_there());
    MPI_Wait(&barrier, MPI_STATUS_IGNORE);
    MPI_Recv(nullptr, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}
