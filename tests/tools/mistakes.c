/* One mistake for each finding of the checker, on two ranks. Most pass in a plain run. */
#include "launcher/modes.h"

static int numbers[8];
static MPI_Request requests[2];

static void receive_ints(int count) {
  MPI_Recv(numbers, count, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE); /* int receive */
}

static void send_ints(int count) {
  MPI_Send(numbers + 4, count, MPI_INT, 1 - rank, 0, WORLD); /* int send */
}

static void start_from_local(void) {
  int local[4096] = {0};
  MPI_Isend(local, 1, MPI_INT, 1, 0, WORLD, requests); /* local send */
}

static void send_wrongly(void) {
  const float real = 1;
  if (is_mode("types") || is_mode("repeated")) {
    for (int turn = 0; turn < (is_mode("types") ? 1 : 50); ++turn) {
      MPI_Send(&real, 1, MPI_FLOAT, 1, 0, WORLD); /* float send */
    }
  } else if (is_mode("dead-stack")) {
    start_from_local();
  } else {
    MPI_Isend(numbers, 1, MPI_INT, 1, 0, WORLD, requests); /* started send */
    numbers[0] += is_mode("changed");
  }
  if (!is_mode("uncompleted")) {
    MPI_Wait(requests, MPI_STATUS_IGNORE); /* send wait */
  }
}

static void misuse_messages(void) {
  static char room[1000];
  if (is_mode("buffered")) {
    send_ints(1);
    receive_ints(1);
  } else if (is_mode("overlap") || is_mode("overwritten") || is_mode("same-data")) {
    int* second = numbers + is_mode("overlap");
    MPI_Irecv(numbers, 2, MPI_INT, 1 - rank, 0, WORLD, &requests[0]); /* first receive */
    MPI_Irecv(second, 2, MPI_INT, 1 - rank, 0, WORLD, &requests[1]);  /* second receive */
    send_ints(2);
    numbers[4] += is_mode("overwritten");
    send_ints(2);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  } else if (is_mode("own-buffer")) {
    MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend_init(numbers, 1, MPI_INT, 1 - rank, 0, WORLD, requests);
    MPI_Start(requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Request_free(requests);
    MPI_Buffer_flush();
    receive_ints(1);
  } else if (is_mode("ready") && rank == 0) {
    MPI_Rsend(numbers, 1, MPI_INT, 1, 0, WORLD); /* ready send */
  } else if (is_mode("ready")) {
    MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
    receive_ints(1);
  } else if (is_mode("freed-cancelled")) {
    MPI_Irecv(numbers, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, requests);
    MPI_Cancel(requests);
    MPI_Request_free(requests);
  } else if (strstr(mode, "freed") != NULL) {
    MPI_Irecv(numbers, 1, MPI_INT, 1 - rank, 0, WORLD, requests); /* freed receive */
    MPI_Request_free(requests);
    send_ints(1);
    if (is_mode("freed-confirmed")) {
      MPI_Barrier(WORLD);
    }
  } else if (is_mode("unreceived")) {
    MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend(numbers, 1, MPI_INT, rank == 1 ? 0 : MPI_PROC_NULL, 0, WORLD); /* lost send */
  } else if (rank == 0) {
    send_wrongly();
  } else {
    for (int turn = 0; turn < (is_mode("repeated") ? 50 : 1); ++turn) {
      receive_ints(1);
    }
  }
}

static void misuse_collectives(void) {
  int* result = numbers + (is_mode("collective-alias") ? 0 : 4);
  const int count = is_mode("collective-count") ? 1 + rank : 1;
  const int root = is_mode("collective-root") ? rank : 0;
  MPI_Datatype type = is_mode("collective-types") && rank == 1 ? MPI_FLOAT : MPI_INT;
  MPI_Op op = is_mode("collective-op") && rank == 1 ? MPI_MAX : MPI_SUM;
  if (is_mode("collective-order") && rank == 1) {
    MPI_Allreduce(numbers, result, 1, MPI_INT, op, WORLD); /* early sum */
  }
  MPI_Bcast(numbers, count, type, root, WORLD);          /* broadcast */
  MPI_Allreduce(numbers, result, 1, MPI_INT, op, WORLD); /* usual sum */
}

static void misuse_window(void) {
  static int exposed[2];
  MPI_Win window;
  MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Put(numbers, 1, MPI_INT, 0, is_mode("window-conflict") ? 0 : rank, 1, /* the put */
          is_mode("window-types") ? MPI_FLOAT : MPI_INT, window);
  numbers[0] += is_mode("window-changed");
  MPI_Win_fence(0, window); /* closing fence */
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  MPI_Comm copy;
  mode = argv[argc - 1];
  requests[0] = MPI_REQUEST_NULL;
  start(MPI_THREAD_SINGLE);
  if (is_mode("leak")) {
    MPI_Comm_dup(WORLD, &copy); /* leaked copy */
  } else if (strstr(mode, "collective") != NULL) {
    misuse_collectives();
  } else if (strstr(mode, "window") != NULL) {
    misuse_window();
  } else {
    misuse_messages();
  }
  MPI_Finalize();
  return 0;
}
