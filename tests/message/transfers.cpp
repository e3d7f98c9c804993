// Data arrives whole, in every mode, and at lengths on both sides of each change of protocol.
#include <array>
#include <numeric>
#include <vector>

#include "support/ranks.hpp"

namespace {

using Bytes = std::vector<unsigned char>;

constexpr std::array lengths{0,    1,     3,     7,     16,    17,    32,    33,     2048,
                             2049, 16384, 16385, 40000, 65536, 65537, 99999, 1000003};

Bytes pattern_from(int rank, int length) {
  Bytes bytes(length);
  for (int index = 0; index < length; ++index) {
    bytes[index] = static_cast<unsigned char>(index % 251 + rank + length);
  }
  return bytes;
}

int count_in(const MPI_Status& status, MPI_Datatype type) {
  int count = -1;
  MPI_Get_count(&status, type, &count);
  return count;
}

bool was_cancelled(MPI_Request& request) {
  MPI_Status status;
  int flag = 0;
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &flag);
  return flag != 0;
}

}  // namespace

TEST_CASE("each mode delivers each length, whichever side starts first") {
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  for (const auto start_send : {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend}) {
    for (const bool is_receive_first : {true, start_send == MPI_Irsend}) {
      for (const int length : lengths) {
        CAPTURE(length);
        const Bytes out = pattern_from(world_rank(), length);
        Bytes in(length + 1, 0xee);
        std::array<MPI_Request, 2> requests{};
        std::array<MPI_Status, 2> statuses{};
        for (const bool is_receive : {is_receive_first, !is_receive_first}) {
          if (is_receive) {
            MPI_Irecv(in.data(), length + 1, MPI_BYTE, previous_rank(), MPI_ANY_TAG, MPI_COMM_WORLD,
                      requests.data());
          } else {
            start_send(out.data(), length, MPI_BYTE, next_rank(), 5, MPI_COMM_WORLD, &requests[1]);
          }
          MPI_Barrier(MPI_COMM_WORLD);
        }
        MPI_Waitall(2, requests.data(), statuses.data());
        CHECK(count_in(statuses[0], MPI_BYTE) == length);
        CHECK(statuses[0].MPI_TAG == 5);
        CHECK(in.back() == 0xee);
        in.pop_back();
        CHECK(in == pattern_from(previous_rank(), length));
      }
    }
  }
  void* detached = nullptr;
  int size = -1;
  MPI_Buffer_detach(static_cast<void*>(&detached), &size);
  CHECK(detached == MPI_BUFFER_AUTOMATIC);
}

TEST_CASE("a blocking send delivers each length") {
  for (const int length : lengths) {
    CAPTURE(length);
    const Bytes out = pattern_from(world_rank(), length);
    Bytes in(length);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(in.data(), length, MPI_BYTE, previous_rank(), 0, MPI_COMM_WORLD, &request);
    MPI_Send(out.data(), length, MPI_BYTE, next_rank(), 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(in == pattern_from(previous_rank(), length));
    MPI_Sendrecv_replace(in.data(), length, MPI_BYTE, previous_rank(), 1, next_rank(), 1,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(in == out);
  }
}

TEST_CASE("long messages arrive whole while their route changes") {
  for (int length = 150000; length < 150030; ++length) {
    Bytes data = pattern_from(world_rank(), length);
    MPI_Bcast(data.data(), length, MPI_BYTE, 0, MPI_COMM_WORLD);
    Bytes in(length);
    MPI_Sendrecv(data.data(), length, MPI_BYTE, next_rank(), 0, in.data(), length, MPI_BYTE,
                 previous_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(in == pattern_from(0, length));
  }
}

TEST_CASE("streams that run one way arrive whole, from several senders at once") {
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_BYTE, 0, 2, &spaced);
  MPI_Type_commit(&spaced);
  for (int serial = 0; serial < 72; ++serial) {
    const int length = std::array{70, 1999, 20000, 65600, 100001, 170000}.at(serial / 12) + serial;
    if (world_rank() != 0) {
      MPI_Send(pattern_from(world_rank(), length).data(), length, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
      continue;
    }
    // Spaced data cannot be attached, and the other starts at every alignment.
    const int step = 1 + serial % 2;
    std::vector<Bytes> in(world_size(), Bytes(serial + step * length));
    std::vector<MPI_Request> requests(world_size(), MPI_REQUEST_NULL);
    for (int rank = 1; rank < world_size(); ++rank) {
      MPI_Irecv(&in[rank][serial], length, step == 1 ? MPI_BYTE : spaced, rank, 0, MPI_COMM_WORLD,
                &requests[rank]);
    }
    MPI_Waitall(world_size(), requests.data(), MPI_STATUSES_IGNORE);
    for (int rank = 1; rank < world_size(); ++rank) {
      const Bytes sent = pattern_from(rank, length);
      Bytes expected(in[rank].size());
      for (int index = 0; index < length; ++index) {
        expected[serial + step * index] = sent[index];
      }
      CAPTURE(length);
      CHECK(in[rank] == expected);
    }
  }
  MPI_Type_free(&spaced);
}

TEST_CASE("strided data arrives at another stride, and the gaps stay") {
  for (const int count : {1, 9, 5000, 70000}) {
    std::array<MPI_Datatype, 2> types{};
    for (const int stride : {2, 3}) {
      MPI_Type_vector(count, 1, stride, MPI_INT, &types.at(stride - 2));
      MPI_Type_commit(&types.at(stride - 2));
    }
    std::vector<int> out(2L * count);
    std::iota(out.begin(), out.end(), 0);
    std::vector<int> in(3L * count, -1);
    std::vector<int> expected = in;
    for (int index = 0; index < count; ++index) {
      expected[3L * index] = 2 * index;
    }
    MPI_Sendrecv(out.data(), 1, types[0], next_rank(), 0, in.data(), 1, types[1], previous_rank(),
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(in == expected);
    for (MPI_Datatype& type : types) {
      MPI_Type_free(&type);
    }
  }
}

TEST_CASE("a truncated message is an error, and writes nothing past the buffer") {
  const ErrorsReturn errors_return;
  for (const int length : {2, 32, 3000, 50000, 300000}) {
    CAPTURE(length);
    const Bytes out = pattern_from(0, length);
    Bytes in(length, 0xee);
    const int code =
        MPI_Sendrecv(out.data(), length, MPI_BYTE, next_rank(), 0, in.data(), length / 2, MPI_BYTE,
                     previous_rank(), 0, MPI_COMM_WORLD, nullptr);
    CHECK(class_of(code) == MPI_ERR_TRUNCATE);
    CHECK(Bytes(in.begin() + length / 2, in.end()) == Bytes(length / 2, 0xee));
  }
}

TEST_CASE("sends beyond what the inbox holds keep their order") {
  constexpr int count = 20000;
  std::vector<int> numbers(count + 20000);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto length_of = [](int index) { return index % 997 == 0 ? 20000 : 1 + index % 20; };
  std::vector<MPI_Request> requests(count);
  for (int index = 0; index < count; ++index) {
    MPI_Isend(&numbers[index], length_of(index), MPI_INT, next_rank(), 0, MPI_COMM_WORLD,
              &requests[index]);
  }
  std::vector<int> in(20000);
  int wrong = 0;
  for (int index = 0; index < count; ++index) {
    MPI_Recv(in.data(), length_of(index), MPI_INT, previous_rank(), 0, MPI_COMM_WORLD, nullptr);
    wrong += static_cast<int>(in[length_of(index) - 1] != index + length_of(index) - 1);
  }
  MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
  CHECK(wrong == 0);
}

TEST_CASE("a synchronous send waits for its receive, and until then can be cancelled") {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Issend(nullptr, 0, MPI_INT, next_rank(), 3, MPI_COMM_WORLD, &request);
  MPI_Barrier(MPI_COMM_WORLD);
  int flag = 1;
  MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  CHECK(flag == 0);
  CHECK(was_cancelled(request));
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Iprobe(MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
  CHECK(flag == 0);
}

TEST_CASE("a buffered send needs room, and returns it") {
  const ErrorsReturn errors_return;
  constexpr int length = 100000;
  Bytes room(length + MPI_BSEND_OVERHEAD);
  Bytes data(length + MPI_BSEND_OVERHEAD + 1, 7);
  const auto send = [&](int bytes) {
    return class_of(MPI_Bsend(data.data(), bytes, MPI_BYTE, 0, 0, MPI_COMM_SELF));
  };
  CHECK(send(1) == MPI_ERR_BUFFER);
  MPI_Comm_attach_buffer(MPI_COMM_SELF, room.data(), static_cast<int>(room.size()));
  CHECK(send(static_cast<int>(data.size())) == MPI_ERR_BUFFER);
  for (int round = 0; round < 3; ++round) {
    data[0] = 7;
    CHECK(send(length) == MPI_SUCCESS);
    data[0] = 0;
    MPI_Recv(data.data(), length, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK(data[0] == 7);
    MPI_Comm_flush_buffer(MPI_COMM_SELF);
  }
  void* detached = nullptr;
  int size = 0;
  MPI_Comm_detach_buffer(MPI_COMM_SELF, static_cast<void*>(&detached), &size);
  CHECK(detached == room.data());
}

TEST_CASE("a matched probe takes its message out of the queue") {
  const std::array<int, 2> out{10, 20};
  std::array<MPI_Request, 2> requests{};
  for (const int index : {0, 1}) {
    MPI_Isend(&out.at(index), 1, MPI_INT, next_rank(), 0, MPI_COMM_WORLD, &requests.at(index));
  }
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  MPI_Mprobe(previous_rank(), 0, MPI_COMM_WORLD, &message, &status);
  CHECK(count_in(status, MPI_INT) == 1);
  CHECK(count_in(status, MPI_DOUBLE) == MPI_UNDEFINED);
  int in = 0;
  MPI_Recv(&in, 1, MPI_INT, previous_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK(in == 20);
  MPI_Mrecv(&in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  CHECK(in == 10);
  CHECK(message == MPI_MESSAGE_NULL);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}
