/* Each way of ending completes the transfers that the program has no request for any more. */
#include "support/check.h"

enum { items = 1 << 20 };

static int data[items];
static const char *way, *sending;
static int is_sender;

static void start_transfer(MPI_Comm comm, int peer) {
  static char buffer[sizeof data + MPI_BSEND_OVERHEAD];
  MPI_Request request = MPI_REQUEST_NULL;
  for (int index = 0; index < items; index++) {
    data[index] = is_sender ? index : -1;
  }
  if (!is_sender) {
    MPI_Irecv(data, items, MPI_INT, peer, 0, comm, &request);
  } else if (strcmp(sending, "buffered") == 0) {
    MPI_Comm_attach_buffer(comm, buffer, sizeof buffer);
    MPI_Bsend(data, items, MPI_INT, peer, 0, comm);
  } else if (strcmp(sending, "persistent") == 0) {
    MPI_Ssend_init(data, items, MPI_INT, peer, 0, comm, &request);
    MPI_Start(&request);
  } else {
    MPI_Isend(data, items, MPI_INT, peer, 0, comm, &request);
  }
  if (request != MPI_REQUEST_NULL) {
    MPI_Request_free(&request);
  }
}

/* The sender spoils its data, which shows at the receiver if any was still to be read. */
static void check_arrival(void) {
  for (int index = items - 1; index >= 0; index--) {
    CHECK(data[index] == index);
    data[index] = -2;
  }
}

static void end_a_session(void) {
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "parting", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&group);
  MPI_Comm_rank(comm, &rank);
  is_sender = rank == 0;
  start_transfer(comm, 1 - rank);
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
  check_arrival();
}

/* With one rank, the peer is a child. */
static void end_in_the_world(char** argv) {
  MPI_Comm comm;
  start_test();
  MPI_Comm_get_parent(&comm);
  is_sender = rank == 0 && comm == MPI_COMM_NULL;
  if (size == 2) {
    MPI_Comm_dup(WORLD, &comm);
  } else if (is_sender) {
    MPI_Comm_spawn(argv[0], argv + 1, 1, MPI_INFO_NULL, 0, WORLD, &comm, MPI_ERRCODES_IGNORE);
  }
  start_transfer(comm, right);
  if (strcmp(way, "disconnect") == 0) {
    MPI_Comm_disconnect(&comm);
    check_arrival();
    MPI_Finalize();
  } else {
    MPI_Finalize();
    check_arrival();
  }
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  way = argv[1];
  sending = argv[2];
  strcmp(way, "session") == 0 ? end_a_session() : end_in_the_world(argv);
  return 0;
}
