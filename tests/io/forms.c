/* Each call that reads or writes a file, against what the C library finds in it. */
#include <fcntl.h>
#include <unistd.h>

#include "support/check.h"

enum { count = 3 };

static char path[] = "/tmp/minimpi-forms-XXXXXX";
static int descriptor, serial, data[count];
static MPI_File file;
static MPI_Offset offset; /* Of this rank's block, in ints. */
static MPI_Status status;
static MPI_Request request;

static int item(int owner, int i) {
  return 1000 * serial + 10 * owner + i;
}

/* Only a call that uses its own kind of position finds the rank's block. */
enum Position { explicit, individual, shared, ordered };

static void begin(enum Position position, const char* call) {
  context = call;
  serial++;
  request = MPI_REQUEST_NULL;
  memset(&status, 0, sizeof status);
  MPI_File_seek(file, position == individual ? offset : 500, MPI_SEEK_SET);
  MPI_File_seek_shared(file, position >= shared ? 0 : 600, MPI_SEEK_SET);
  MPI_Barrier(WORLD);
  /* Taking turns puts the blocks of the shared pointer in rank order. */
  if (position == shared && rank > 0) {
    MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
  }
}

static void end(enum Position position) {
  int items = 0;
  MPI_Offset own_pointer, shared_pointer;
  if (request != MPI_REQUEST_NULL) {
    MPI_Wait(&request, &status);
  }
  if (position == shared && rank < size - 1) {
    MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, WORLD);
  }
  MPI_Get_count(&status, MPI_INT, &items);
  CHECK(items == count);
  MPI_Barrier(WORLD);
  MPI_File_get_position(file, &own_pointer);
  MPI_File_get_position_shared(file, &shared_pointer);
  CHECK(own_pointer == (position == individual ? offset + count : 500));
  CHECK(shared_pointer == (position >= shared ? size * count : 600));
  MPI_Barrier(WORLD);
}

static void fill(void) {
  for (int i = 0; i < count; i++) {
    data[i] = item(rank, i);
  }
}

static void check_data(void) {
  for (int i = 0; i < count; i++) {
    CHECK(data[i] == item(rank, i));
  }
}

#define WRITES(position, ...)                                                       \
  begin(position, #__VA_ARGS__);                                                    \
  fill();                                                                           \
  __VA_ARGS__;                                                                      \
  end(position);                                                                    \
  CHECK(pread(descriptor, data, sizeof data, offset * sizeof(int)) == sizeof data); \
  check_data()

#define READS(position, ...)                                                         \
  begin(position, #__VA_ARGS__);                                                     \
  fill();                                                                            \
  CHECK(pwrite(descriptor, data, sizeof data, offset * sizeof(int)) == sizeof data); \
  memset(data, 0, sizeof data);                                                      \
  if (position != shared) {                                                          \
    MPI_Barrier(WORLD);                                                              \
  }                                                                                  \
  __VA_ARGS__;                                                                       \
  end(position);                                                                     \
  check_data()

#define DATA data, count, MPI_INT

/* All calls of one direction: `way` is read or write. */
#define TEST_CALLS(TEST, way)                                                    \
  TEST(explicit, SIZED(MPI_File_##way##_at)(file, offset, DATA, &status));       \
  TEST(explicit, SIZED(MPI_File_##way##_at_all)(file, offset, DATA, &status));   \
  TEST(explicit, SIZED(MPI_File_i##way##_at)(file, offset, DATA, &request));     \
  TEST(explicit, SIZED(MPI_File_i##way##_at_all)(file, offset, DATA, &request)); \
  TEST(explicit, SIZED(MPI_File_##way##_at_all_begin)(file, offset, DATA),       \
       MPI_File_##way##_at_all_end(file, data, &status));                        \
  TEST(individual, SIZED(MPI_File_##way)(file, DATA, &status));                  \
  TEST(individual, SIZED(MPI_File_##way##_all)(file, DATA, &status));            \
  TEST(individual, SIZED(MPI_File_i##way)(file, DATA, &request));                \
  TEST(individual, SIZED(MPI_File_i##way##_all)(file, DATA, &request));          \
  TEST(individual, SIZED(MPI_File_##way##_all_begin)(file, DATA),                \
       MPI_File_##way##_all_end(file, data, &status));                           \
  TEST(shared, SIZED(MPI_File_##way##_shared)(file, DATA, &status));             \
  TEST(shared, SIZED(MPI_File_i##way##_shared)(file, DATA, &request));           \
  TEST(ordered, SIZED(MPI_File_##way##_ordered)(file, DATA, &status));           \
  TEST(ordered, SIZED(MPI_File_##way##_ordered_begin)(file, DATA),               \
       MPI_File_##way##_ordered_end(file, data, &status))

static void test_properties(void) {
  int number = 0;
  MPI_Group group;
  MPI_File_get_amode(file, &number);
  CHECK(number == (MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE));
  MPI_File_get_group(file, &group);
  CHECK(is_group_of(group, WORLD));
  for (int is_atomic = 1; is_atomic >= 0; is_atomic--) {
    MPI_File_set_atomicity(file, is_atomic);
    MPI_File_get_atomicity(file, &number);
    CHECK(number == is_atomic);
  }
  MPI_Info info;
  for (int is_on = 0; is_on < 2; is_on++) {
    const char* value = is_on ? "true" : "false";
    info = info_with("collective_buffering", value);
    MPI_File_set_info(file, info);
    MPI_Info_free(&info);
    MPI_File_get_info(file, &info);
    CHECK(has_hint(info, "collective_buffering", value));
  }
  MPI_File_get_info(file, &info);
  CHECK(has_hint(info, "filename", path));
}

/* A representation in which an int is a long long. */
static int widen(void* memory, MPI_Datatype type, Count items, void* stored, MPI_Offset position,
                 void* state) {
  for (Count i = 0; i < items; i++) {
    ((long long*)stored)[i] = ((int*)memory)[position + i];
  }
  return MPI_SUCCESS;
}

static int narrow(void* memory, MPI_Datatype type, Count items, void* stored, MPI_Offset position,
                  void* state) {
  for (Count i = 0; i < items; i++) {
    ((int*)memory)[position + i] = (int)((long long*)stored)[i];
  }
  return MPI_SUCCESS;
}

static int wide_extent(MPI_Datatype type, MPI_Aint* extent, void* state) {
  *extent = sizeof(long long);
  return MPI_SUCCESS;
}

static void test_representation(void) {
  Bytes extent = 0;
  long long stored[count];
  context = "in a representation of the program's";
  SIZED(MPI_Register_datarep)("wide", narrow, widen, wide_extent, NULL);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "wide", MPI_INFO_NULL);
  SIZED(MPI_File_get_type_extent)(file, MPI_INT, &extent);
  CHECK(extent == sizeof(long long));
  fill();
  MPI_File_write_at(file, offset, DATA, MPI_STATUS_IGNORE);
  CHECK(pread(descriptor, stored, sizeof stored, offset * extent) == sizeof stored);
  CHECK(stored[0] == item(rank, 0) && stored[count - 1] == item(rank, count - 1));
  memset(data, 0, sizeof data);
  MPI_File_read_at(file, offset, DATA, MPI_STATUS_IGNORE);
  check_data();
}

int main(void) {
  start_test();
  if (rank == 0) {
    close(mkstemp(path));
  }
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, WORLD);
  descriptor = open(path, O_RDWR);
  offset = rank * count;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(WORLD, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  test_properties();
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  TEST_CALLS(WRITES, write);
  TEST_CALLS(READS, read);
  test_representation();
  MPI_File_close(&file);
  close(descriptor);
  return MPI_Finalize();
}
