/* Each way to send and to receive, round a ring. */
#include "support/check.h"

enum { count = 3, tag = 5, long_count = 100000 };
enum Mode { standard, synchronous, ready, buffered };

static int sent[count + 1], received[count + 1], serial;
static char space[3 * long_count * sizeof(int) / 2];

/* Gives each message its own contents. */
static void prepare(void) {
  serial++;
  for (int i = 0; i <= count; i++) {
    sent[i] = 1000 * serial + 10 * rank + i;
    received[i] = -1;
  }
}

static void check_data(const int* data) {
  for (int i = 0; i < count; i++) {
    CHECK(data[i] == 1000 * serial + 10 * left + i);
  }
}

static void check_envelope(const MPI_Status* status) {
  Count items = 0, elements = 0;
  SIZED(MPI_Get_count)(status, MPI_INT, &items);
  SIZED(MPI_Get_elements)(status, MPI_INT, &elements);
  CHECK(status->MPI_SOURCE == left && status->MPI_TAG == tag);
  CHECK(items == count && elements == count);
}

static void check_received(const MPI_Status* status) {
  check_envelope(status);
  check_data(received);
  CHECK(received[count] == -1);
}

/* The call of that mode, from a family such as MPI_Isend, MPI_Issend, MPI_Irsend, MPI_Ibsend. */
#define SEND(mode, standard_call, synchronous_call, ready_call, buffered_call, ...) \
  (mode == standard      ? SIZED(standard_call)(__VA_ARGS__)                        \
   : mode == synchronous ? SIZED(synchronous_call)(__VA_ARGS__)                     \
   : mode == ready       ? SIZED(ready_call)(__VA_ARGS__)                           \
                         : SIZED(buffered_call)(__VA_ARGS__))

static MPI_Request start_send(enum Mode mode, int is_persistent) {
  MPI_Request request;
  if (is_persistent) {
    SEND(mode, MPI_Send_init, MPI_Ssend_init, MPI_Rsend_init, MPI_Bsend_init, sent, count, MPI_INT,
         right, tag, WORLD, &request);
    MPI_Start(&request);
  } else {
    SEND(mode, MPI_Isend, MPI_Issend, MPI_Irsend, MPI_Ibsend, sent, count, MPI_INT, right, tag,
         WORLD, &request);
  }
  return request;
}

static void finish_send(MPI_Request request, int is_persistent) {
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK((request != MPI_REQUEST_NULL) == is_persistent);
  if (is_persistent) {
    MPI_Request_free(&request);
  }
}

static void test_posted_receives(enum Mode mode) {
  MPI_Request receive;
  MPI_Status status;
  prepare();
  SIZED(MPI_Irecv)(received, count + 1, MPI_INT, left, tag, WORLD, &receive);
  MPI_Barrier(WORLD);
  SEND(mode, MPI_Send, MPI_Ssend, MPI_Rsend, MPI_Bsend, sent, count, MPI_INT, right, tag, WORLD);
  MPI_Wait(&receive, &status);
  check_received(&status);

  SIZED(MPI_Recv_init)(received, count + 1, MPI_INT, left, tag, WORLD, &receive);
  for (int is_persistent = 0; is_persistent < 2; is_persistent++) {
    prepare();
    MPI_Start(&receive);
    MPI_Barrier(WORLD);
    finish_send(start_send(mode, is_persistent), is_persistent);
    MPI_Wait(&receive, &status);
    check_received(&status);
  }
  MPI_Request_free(&receive);
}

/* Before its receive is posted, a synchronous send cannot complete, and a buffered one must. */
static void test_late_receive(enum Mode mode, int is_persistent) {
  MPI_Status status;
  int is_done = 0;
  prepare();
  const MPI_Request request = start_send(mode, is_persistent);
  do {
    MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
  } while (mode == buffered && !is_done);
  CHECK(is_done == (mode == buffered));
  MPI_Barrier(WORLD);
  SIZED(MPI_Recv)(received, count + 1, MPI_INT, left, tag, WORLD, &status);
  check_received(&status);
  finish_send(request, is_persistent);
}

static void test_send_and_receive(void) {
  MPI_Status status;
  prepare();
  SIZED(MPI_Sendrecv)(sent, count, MPI_INT, right, tag, received, count + 1, MPI_INT, left, tag,
                      WORLD, &status);
  check_received(&status);

  prepare();
  SIZED(MPI_Sendrecv_replace)(sent, count, MPI_INT, right, tag, left, tag, WORLD, &status);
  check_envelope(&status);
  check_data(sent);
#if MPI_VERSION >= 4
  MPI_Request request;
  prepare();
  SIZED(MPI_Isendrecv)(sent, count, MPI_INT, right, tag, received, count + 1, MPI_INT, left, tag,
                       WORLD, &request);
  MPI_Wait(&request, &status);
  check_received(&status);

  prepare();
  SIZED(MPI_Isendrecv_replace)(sent, count, MPI_INT, right, tag, left, tag, WORLD, &request);
  MPI_Wait(&request, &status);
  check_envelope(&status);
  check_data(sent);
#endif
}

static void test_matched_probe(int is_blocking) {
  MPI_Message message;
  MPI_Status status;
  int is_there = 0;
  prepare();
  const MPI_Request send = start_send(standard, 0);
  while (!is_there) {
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &is_there, &message, &status);
  }
  check_envelope(&status);
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &is_there, MPI_STATUS_IGNORE);
  CHECK(!is_there);
  if (is_blocking) {
    SIZED(MPI_Mrecv)(received, count + 1, MPI_INT, &message, &status);
  } else {
    MPI_Request request;
    SIZED(MPI_Imrecv)(received, count + 1, MPI_INT, &message, &request);
    MPI_Wait(&request, &status);
  }
  CHECK(message == MPI_MESSAGE_NULL);
  check_received(&status);
  finish_send(send, 0);
  MPI_Barrier(WORLD);
}

static void test_status_fields(void) {
  MPI_Status status;
  Count items = 0;
  int number = 0;
  memset(&status, 0, sizeof status);
  SIZED(MPI_Status_set_elements)(&status, MPI_INT, 7);
  MPI_Status_set_cancelled(&status, 1);
  SIZED(MPI_Get_count)(&status, MPI_INT, &items);
  MPI_Test_cancelled(&status, &number);
  CHECK(items == 7 && number);
#if MPI_VERSION >= 5
  int fields[3];
  MPI_Status_set_source(&status, 11);
  MPI_Status_set_tag(&status, 12);
  MPI_Status_set_error(&status, MPI_ERR_TAG);
  CHECK(status.MPI_SOURCE == 11 && status.MPI_TAG == 12 && status.MPI_ERROR == MPI_ERR_TAG);
  MPI_Status_get_source(&status, &fields[0]);
  MPI_Status_get_tag(&status, &fields[1]);
  MPI_Status_get_error(&status, &fields[2]);
  CHECK(fields[0] == 11 && fields[1] == 12 && fields[2] == MPI_ERR_TAG);
#endif
}

#if MPI_VERSION >= 4
static void test_partitions(void) {
  MPI_Request requests[2];
  int order[] = {2, 0};
  prepare();
  MPI_Psend_init(sent, count, 1, MPI_INT, right, tag, WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Precv_init(received, count, 1, MPI_INT, left, tag, WORLD, MPI_INFO_NULL, &requests[1]);
  MPI_Startall(2, requests);
  MPI_Pready_list(2, order, requests[0]);
  MPI_Pready(1, requests[0]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  check_data(received);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}
#endif

#if MPI_VERSION >= 5
/* Asking for the status leaves the requests as they are. */
static void test_status_of_several(void) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  int values[2], done[2], done_count = 0, are_done = 0;
  for (int i = 0; i < 2; i++) {
    MPI_Irecv(&values[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
  }
  MPI_Send(&rank, 1, MPI_INT, 0, 1, MPI_COMM_SELF);
  while (done_count == 0) {
    MPI_Request_get_status_some(2, requests, &done_count, done, statuses);
  }
  CHECK(done_count == 1 && done[0] == 1 && statuses[0].MPI_TAG == 1);
  MPI_Request_get_status_all(2, requests, &are_done, statuses);
  CHECK(!are_done);
  MPI_Send(&size, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
  while (!are_done) {
    MPI_Request_get_status_all(2, requests, &are_done, statuses);
  }
  CHECK(statuses[0].MPI_TAG == 0 && statuses[1].MPI_TAG == 1);
  CHECK(requests[0] != MPI_REQUEST_NULL && requests[1] != MPI_REQUEST_NULL);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  CHECK(values[0] == size && values[1] == rank);
}

/* The attached buffer has room for one long message, so the second needs the flush. */
#define CHECK_FLUSH(comm, ...)                                                  \
  do {                                                                          \
    static int data[long_count], copies[2][long_count];                         \
    MPI_Request receives[2], flush = MPI_REQUEST_NULL;                          \
    for (int i = 0; i < 2; i++) {                                               \
      data[long_count - 1] = 2 * rank + i + 1;                                  \
      MPI_Bsend(data, long_count, MPI_INT, right, tag, comm);                   \
      MPI_Irecv(copies[i], long_count, MPI_INT, left, tag, comm, &receives[i]); \
      __VA_ARGS__;                                                              \
      MPI_Wait(&flush, MPI_STATUS_IGNORE);                                      \
    }                                                                           \
    MPI_Waitall(2, receives, MPI_STATUSES_IGNORE);                              \
    CHECK(copies[0][long_count - 1] == 2 * left + 1);                           \
    CHECK(copies[1][long_count - 1] == 2 * left + 2);                           \
  } while (0)

static void test_buffers_of_objects(void) {
  void* address = NULL;
  Count bytes = 0;
  SIZED(MPI_Comm_attach_buffer)(WORLD, space, sizeof space);
  CHECK_FLUSH(WORLD, MPI_Comm_flush_buffer(WORLD));
  CHECK_FLUSH(WORLD, MPI_Comm_iflush_buffer(WORLD, &flush));
  SIZED(MPI_Comm_detach_buffer)(WORLD, &address, &bytes);
  CHECK(address == space && bytes == sizeof space);

  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "forms", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  SIZED(MPI_Session_attach_buffer)(session, space + 8, sizeof space - 8);
  CHECK_FLUSH(comm, MPI_Session_flush_buffer(session));
  CHECK_FLUSH(comm, MPI_Session_iflush_buffer(session, &flush));
  SIZED(MPI_Session_detach_buffer)(session, &address, &bytes);
  CHECK(address == space + 8 && bytes == sizeof space - 8);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
}
#endif

int main(void) {
  void* address = NULL;
  Count bytes = 0;
  start_test();
  SIZED(MPI_Buffer_attach)(space, sizeof space);
  for (enum Mode mode = standard; mode <= buffered; mode++) {
    test_posted_receives(mode);
  }
  for (int is_persistent = 0; is_persistent < 2; is_persistent++) {
    test_late_receive(synchronous, is_persistent);
    test_late_receive(buffered, is_persistent);
  }
#if MPI_VERSION >= 5
  CHECK_FLUSH(WORLD, MPI_Buffer_flush());
  CHECK_FLUSH(WORLD, MPI_Buffer_iflush(&flush));
#endif
  SIZED(MPI_Buffer_detach)(&address, &bytes);
  CHECK(address == space && bytes == sizeof space);

  test_send_and_receive();
  test_matched_probe(0);
  test_matched_probe(1);
  test_status_fields();
#if MPI_VERSION >= 4
  test_partitions();
#endif
#if MPI_VERSION >= 5
  test_status_of_several();
  test_buffers_of_objects();
#endif
  return MPI_Finalize();
}
