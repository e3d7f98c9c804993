/* What a stand-in must convert, beyond plain arguments. For 2 ranks, and another MPI's mpi.h. */
#include "../support/check.h"

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
#include <mpi-ext.h>
#endif

static int calls;

static void add(void* in, void* in_out, int* count, MPI_Datatype* type) {
  CHECK(*type == MPI_INT && *count == 1);
  *(int*)in_out += *(int*)in;
}

static void test_operations(void) {
  MPI_Op op;
  int sum = 21;
  MPI_Op_create(add, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, WORLD);
  MPI_Op_free(&op);
  CHECK(sum == 42 && op == MPI_OP_NULL);
}

static void on_error(MPI_Comm* comm, int* code, ...) {
  CHECK(*comm == WORLD && class_of(*code) == MPI_ERR_RANK);
  calls++;
}

static void test_errors(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(on_error, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  MPI_Errhandler_free(&handler);
  calls = 0;
  CHECK(class_of(MPI_Send(NULL, 0, MPI_INT, size, 0, WORLD)) == MPI_ERR_RANK && calls == 1);

  int two[2] = {0}, one;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Isend(two, 2, MPI_INT, right, 0, WORLD, &requests[0]);
  MPI_Irecv(&one, 1, MPI_INT, left, 0, WORLD, &requests[1]);
  CHECK(class_of(MPI_Waitall(2, requests, statuses)) == MPI_ERR_IN_STATUS);
  CHECK(class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);

#if defined(MPI_ERR_REVOKED)
  CHECK(class_of(MPI_ERR_REVOKED) == MPI_ERR_REVOKED);
#endif

  int own_class, code, *last, is_set;
  MPI_Add_error_class(&own_class);
  MPI_Add_error_code(own_class, &code);
  MPI_Comm_get_attr(WORLD, MPI_LASTUSEDCODE, &last, &is_set);
  CHECK(own_class > MPI_ERR_LASTCODE && class_of(code) == own_class && *last >= own_class);
}

static int on_delete(MPI_Comm comm, int keyval, void* value, void* own_keyval) {
  CHECK(keyval == *(int*)own_keyval && value == &calls && comm != MPI_COMM_NULL);
  calls++;
  return MPI_SUCCESS;
}

static void test_attributes(void) {
  int keyval, *value, is_set;
  MPI_Comm copy;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, on_delete, &keyval, &keyval);
  MPI_Comm_set_attr(WORLD, keyval, &calls);
  MPI_Comm_dup(WORLD, &copy);
  CHECK(MPI_Comm_f2c(MPI_Comm_c2f(copy)) == copy);
  calls = 0;
  MPI_Comm_free(&copy);
  MPI_Comm_delete_attr(WORLD, keyval);
  MPI_Comm_free_keyval(&keyval);
  CHECK(calls == 2 && keyval == MPI_KEYVAL_INVALID);
  MPI_Comm_get_attr(WORLD, MPI_IO, &value, &is_set);
  CHECK(is_set && *value == MPI_ANY_SOURCE);
}

static int query(void* state, MPI_Status* status) {
  status->MPI_SOURCE = MPI_PROC_NULL;
  status->MPI_TAG = 5;
  MPI_Status_set_cancelled(status, 0);
  return MPI_Status_set_elements(status, MPI_INT, 3);
}

static int release(void* state) {
  ++*(int*)state;
  return MPI_SUCCESS;
}

static int cancel(void* state, int is_complete) {
  return MPI_SUCCESS;
}

static void test_generalized_requests(void) {
  MPI_Request request;
  MPI_Status status;
  int count, releases = 0;
  MPI_Grequest_start(query, release, cancel, &releases, &request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == 5 && count == 3 && releases == 1);
}

/* The buffer has only their overhead for each message, which is less than ours. */
static void test_buffered_sends(void) {
  enum { messages = 8, bytes = 100000 };
  static char buffer[messages * (bytes + MPI_BSEND_OVERHEAD)], data[bytes];
  void* address;
  int length;
  MPI_Buffer_attach(buffer, sizeof buffer);
  for (int i = 0; i < messages; i++) {
    MPI_Bsend(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_SELF);
  }
  for (int i = 0; i < messages; i++) {
    MPI_Recv(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  }
  MPI_Buffer_detach(&address, &length);
  CHECK(address == buffer && length == sizeof buffer);
}

static void test_long_strings(void) {
  char name[1000] = {0}, got[MPI_MAX_OBJECT_NAME + 1];
  int length;
  memset(name, 'n', sizeof name - 1);
  got[MPI_MAX_OBJECT_NAME] = '!';
  MPI_Comm_set_name(MPI_COMM_SELF, name);
  MPI_Comm_get_name(MPI_COMM_SELF, got, &length);
  CHECK(length == MPI_MAX_OBJECT_NAME - 1 && got[length] == 0 && got[MPI_MAX_OBJECT_NAME] == '!');
}

static void test_bound_markers(void) {
#if defined(MPICH)
  MPI_Datatype type;
  MPI_Aint lb, extent;
  MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-4, 0, 20},
                  (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &type);
  MPI_Type_get_extent(type, &lb, &extent);
  MPI_Type_free(&type);
  CHECK(lb == -4 && extent == 24);
#endif
}

static void test_half_precision(void) {
#if defined(MPIX_C_FLOAT16)
  _Float16 sum = 1.5;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPIX_C_FLOAT16, MPI_SUM, WORLD);
  CHECK(sum == 3);
#endif
}

/* A profiling tool, which sees the program's own call and none of the stand-in's. */
static int size_calls;

int MPI_Comm_size(MPI_Comm comm, int* result) {
  size_calls++;
  return PMPI_Comm_size(comm, result);
}

static void test_profiling(void) {
  int data[2] = {rank, rank}, counts[2] = {1, 1}, offsets[2] = {0, sizeof(int)};
  MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, data, counts, offsets,
                (MPI_Datatype[]){MPI_INT, MPI_INT}, WORLD);
  CHECK(data[0] == 0 && data[1] == 1 && size_calls == 1);
}

int main(void) {
  start_test();
  CHECK(size == 2);
  test_operations();
  test_errors();
  test_attributes();
  test_generalized_requests();
  test_buffered_sends();
  test_long_strings();
  test_bound_markers();
  test_half_precision();
  test_profiling();
  return MPI_Finalize();
}
