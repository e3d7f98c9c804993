/* What the library says of itself, of the machine and of its own state.
 * With an argument, rank 1 aborts with that code. */
#include <pthread.h>
#include <stdint.h>
#include <sys/utsname.h>

#include "support/check.h"

static void check_stage(int has_started, int has_ended) {
  int flags[2];
  MPI_Initialized(&flags[0]);
  MPI_Finalized(&flags[1]);
  CHECK(flags[0] == has_started && flags[1] == has_ended);
}

static void test_versions(void) {
  char words[MPI_MAX_LIBRARY_VERSION_STRING], bytes[8];
  int major, minor, length;
  MPI_Info info;
  MPI_Get_version(&major, &minor);
  CHECK(major == MPI_VERSION && minor == MPI_SUBVERSION);
  MPI_Abi_get_version(&major, &minor);
  CHECK(major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);
  MPI_Get_library_version(words, &length);
  CHECK(length == (int)strlen(words) && strncmp(words, "minimpi ", 8) == 0);
  snprintf(bytes, sizeof bytes, "%zu", sizeof(MPI_Aint));
  MPI_Abi_get_info(&info);
  CHECK(has_hint(info, "mpi_aint_size", bytes));
}

/* The library knows its Fortran compiler, so nobody may describe another. */
static void test_fortran_types(void) {
  int truth = -1, falsehood = -1, is_set = 0, other_truth = -1;
  MPI_Info info;
  MPI_Abi_get_fortran_info(&info);
  CHECK(class_of(MPI_Abi_set_fortran_info(info)) == MPI_ERR_ABI);
  CHECK(has_hint(info, "mpi_integer_size", "4"));
  CHECK(class_of(MPI_Abi_set_fortran_booleans(4, &other_truth, &is_set)) == MPI_ERR_ABI);
  MPI_Abi_get_fortran_booleans(4, &truth, &falsehood, &is_set);
  CHECK(is_set && truth == 1 && falsehood == 0);
}

static void* ask_if_main(void* answer) {
  MPI_Is_thread_main(answer);
  return NULL;
}

static void test_threads(int provided) {
  int level = -1, is_main = 0;
  pthread_t thread;
  MPI_Query_thread(&level);
  CHECK(level == provided && level == MPI_THREAD_SERIALIZED);
  ask_if_main(&is_main);
  CHECK(is_main);
  pthread_create(&thread, NULL, ask_if_main, &is_main);
  pthread_join(thread, NULL);
  CHECK(!is_main);
}

static void test_machine(void) {
  char name[MPI_MAX_PROCESSOR_NAME];
  int length = 0;
  struct utsname system;
  MPI_Info info;
  uname(&system);
  MPI_Get_processor_name(name, &length);
  CHECK(strcmp(name, system.nodename) == 0 && length == (int)strlen(name));
  MPI_Get_hw_resource_info(&info);
  CHECK(has_hint(info, "mpi_shared_memory", "true"));

  const double before = MPI_Wtime();
  double after = before;
  while (after == before) {
    after = MPI_Wtime();
  }
  CHECK(after > before && MPI_Wtick() > 0 && MPI_Wtick() <= 0.01);
  CHECK(MPI_Pcontrol(1) == MPI_SUCCESS);
}

static void test_memory(void) {
  MPI_Info info = info_with("mpi_minimum_memory_alignment", "4096");
  char* memory = NULL;
  CHECK(MPI_Alloc_mem(10000, info, &memory) == MPI_SUCCESS && (uintptr_t)memory % 4096 == 0);
  memset(memory, 1, 10000);
  CHECK(MPI_Free_mem(memory) == MPI_SUCCESS);
  CHECK(MPI_Alloc_mem(-1, MPI_INFO_NULL, &memory) != MPI_SUCCESS);
  MPI_Info_free(&info);
}

static void test_removed_errors(void) {
  char words[MPI_MAX_ERROR_STRING];
  int error_class, code, length;
  MPI_Add_error_class(&error_class);
  MPI_Add_error_code(error_class, &code);
  MPI_Add_error_string(code, "out of cheese");
  CHECK(MPI_Remove_error_class(error_class) != MPI_SUCCESS); /* It still has a code. */
  CHECK(MPI_Remove_error_string(code) == MPI_SUCCESS);
  MPI_Error_string(code, words, &length);
  CHECK(length == 0 && class_of(code) == error_class);
  CHECK(MPI_Remove_error_code(code) == MPI_SUCCESS);
  CHECK(MPI_Remove_error_class(error_class) == MPI_SUCCESS);
  CHECK(MPI_Add_error_code(error_class, &code) != MPI_SUCCESS);
}

static void test_process_sets(void) {
  MPI_Info info = info_with("thread_level", "MPI_THREAD_MULTIPLE");
  MPI_Session session;
  int sets = 0, required_sets = 0;
  MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Info_free(&info);
  MPI_Session_get_info(session, &info);
  CHECK(has_hint(info, "thread_level", "MPI_THREAD_MULTIPLE"));
  MPI_Session_get_num_psets(session, MPI_INFO_NULL, &sets);
  for (int set = 0; set < sets; set++) {
    char name[MPI_MAX_PSET_NAME_LEN], members[16];
    int room = 0;
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, set, &room, name);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, set, &room, name);
    CHECK(room == (int)strlen(name) + 1);
    const int is_world = strcmp(name, "mpi://WORLD") == 0;
    if (is_world || strcmp(name, "mpi://SELF") == 0) {
      required_sets++;
      snprintf(members, sizeof members, "%d", is_world ? size : 1);
      MPI_Session_get_pset_info(session, name, &info);
      CHECK(has_hint(info, "mpi_size", members));
    }
  }
  CHECK(required_sets == 2);
  MPI_Session_finalize(&session);
}

int main(int argc, char** argv) {
  int provided = -1;
  check_stage(0, 0);
  test_versions();
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  if (argc > 1 && rank == 1) {
    MPI_Abort(WORLD, atoi(argv[1]));
  }
  MPI_Barrier(WORLD);
  check_stage(1, 0);
  test_threads(provided);
  test_fortran_types();
  test_machine();
  test_memory();
  test_removed_errors();
  test_process_sets();
  MPI_Finalize();
  check_stage(1, 1);
  return 0;
}
