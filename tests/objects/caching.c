/* The attributes, names, hints and error handlers of each kind of object. */
#include <unistd.h>

#include "support/check.h"

static int first, second, state;
static void* deleted;
static int handled_code;

#define DEFINE_DELETER(Kind, Handle)                                           \
  static int delete_##Kind(Handle object, int key, void* value, void* extra) { \
    CHECK(extra == &state);                                                    \
    deleted = value;                                                           \
    return MPI_SUCCESS;                                                        \
  }
DEFINE_DELETER(Comm, MPI_Comm)
DEFINE_DELETER(Type, MPI_Datatype)
DEFINE_DELETER(Win, MPI_Win)

/* Replacing a value deletes the old one, and so does deleting the attribute. */
#define CHECK_ATTRIBUTES(object, on_copy, on_delete, create_key, set, get, erase, free_key) \
  do {                                                                                      \
    int key, is_set = 1;                                                                    \
    void* value = NULL;                                                                     \
    context = "with " #set;                                                                 \
    create_key(on_copy, on_delete, &key, &state);                                           \
    get(object, key, &value, &is_set);                                                      \
    CHECK(!is_set);                                                                         \
    set(object, key, &first);                                                               \
    set(object, key, &second);                                                              \
    get(object, key, &value, &is_set);                                                      \
    CHECK(is_set&& value == &second && deleted == &first);                                  \
    erase(object, key);                                                                     \
    get(object, key, &value, &is_set);                                                      \
    CHECK(!is_set && deleted == &second);                                                   \
    free_key(&key);                                                                         \
    CHECK(key == MPI_KEYVAL_INVALID);                                                       \
  } while (0)

#define CHECK_CACHING(Kind, object, on_copy)                                                 \
  do {                                                                                       \
    char name[MPI_MAX_OBJECT_NAME];                                                          \
    int length = 0;                                                                          \
    CHECK_ATTRIBUTES(object, on_copy, delete_##Kind, MPI_##Kind##_create_keyval,             \
                     MPI_##Kind##_set_attr, MPI_##Kind##_get_attr, MPI_##Kind##_delete_attr, \
                     MPI_##Kind##_free_keyval);                                              \
    MPI_##Kind##_set_name(object, "its name");                                               \
    MPI_##Kind##_get_name(object, name, &length);                                            \
    CHECK(length == 8 && strcmp(name, "its name") == 0);                                     \
  } while (0)

#define DEFINE_HANDLER_TEST(Kind)                                              \
  static MPI_##Kind handled_##Kind;                                            \
  static void handle_##Kind(MPI_##Kind* object, int* code, ...) {              \
    handled_##Kind = *object;                                                  \
    handled_code = *code;                                                      \
  }                                                                            \
  static void test_##Kind##_handler(MPI_##Kind object) {                       \
    MPI_Errhandler made, found;                                                \
    context = "with the handler of an MPI_" #Kind;                             \
    handled_code = MPI_SUCCESS;                                                \
    MPI_##Kind##_create_errhandler(handle_##Kind, &made);                      \
    MPI_##Kind##_set_errhandler(object, made);                                 \
    MPI_##Kind##_get_errhandler(object, &found);                               \
    CHECK(found == made);                                                      \
    MPI_Errhandler_free(&made);                                                \
    MPI_Errhandler_free(&found);                                               \
    CHECK(MPI_##Kind##_call_errhandler(object, MPI_ERR_OTHER) == MPI_SUCCESS); \
    CHECK(handled_##Kind == object && handled_code == MPI_ERR_OTHER);          \
  }
DEFINE_HANDLER_TEST(Comm)
DEFINE_HANDLER_TEST(Win)
DEFINE_HANDLER_TEST(File)
DEFINE_HANDLER_TEST(Session)

/* The integer stands for the same object, and for no other. */
#define CHECK_INTEGER(Kind, object, null)                            \
  CHECK(MPI_##Kind##_fromint(MPI_##Kind##_toint(object)) == object); \
  CHECK(MPI_##Kind##_fromint(MPI_##Kind##_toint(null)) == null);     \
  CHECK(MPI_##Kind##_toint(object) != MPI_##Kind##_toint(null))

static void test_communicator(void) {
  MPI_Comm comm;
  MPI_Group group;
  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm_group(comm, &group);
  CHECK_CACHING(Comm, comm, MPI_COMM_NULL_COPY_FN);
  CHECK_ATTRIBUTES(comm, MPI_NULL_COPY_FN, delete_Comm, MPI_Keyval_create, MPI_Attr_put,
                   MPI_Attr_get, MPI_Attr_delete, MPI_Keyval_free);
  test_Comm_handler(comm);
  CHECK_INTEGER(Comm, comm, MPI_COMM_NULL);
  CHECK_INTEGER(Group, group, MPI_GROUP_NULL);
  MPI_Group_free(&group);
  MPI_Comm_free(&comm);
}

static void test_datatype(void) {
  MPI_Datatype type, copy;
  int key, is_set = 0;
  void* value = NULL;
  MPI_Type_contiguous(2, MPI_INT, &type);
  CHECK_CACHING(Type, type, MPI_TYPE_NULL_COPY_FN);
  CHECK_INTEGER(Type, type, MPI_DATATYPE_NULL);
  MPI_Type_create_keyval(MPI_TYPE_DUP_FN, delete_Type, &key, &state);
  MPI_Type_set_attr(type, key, &first);
  MPI_Type_dup(type, &copy);
  MPI_Type_get_attr(copy, key, &value, &is_set);
  MPI_Type_free(&copy);
  CHECK(is_set && value == &first && deleted == &first);
  MPI_Type_free(&type);
  MPI_Type_free_keyval(&key);
}

static void test_window(void) {
  MPI_Win window;
  MPI_Info info = info_with("accumulate_ordering", "none"), used;
  MPI_Win_create(&first, sizeof first, 1, MPI_INFO_NULL, WORLD, &window);
  CHECK_CACHING(Win, window, MPI_WIN_NULL_COPY_FN);
  test_Win_handler(window);
  CHECK_INTEGER(Win, window, MPI_WIN_NULL);
  MPI_Win_get_info(window, &used);
  CHECK(has_hint(used, "accumulate_ordering", "rar,raw,war,waw"));
  MPI_Win_set_info(window, info);
  MPI_Win_get_info(window, &used);
  CHECK(has_hint(used, "accumulate_ordering", "none"));
  MPI_Info_free(&info);
  MPI_Win_free(&window);
}

static void test_file(void) {
  char path[] = "/tmp/minimpi-caching-XXXXXX";
  MPI_File file;
  close(mkstemp(path));
  CHECK(MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                      &file) == MPI_SUCCESS);
  test_File_handler(file);
  CHECK_INTEGER(File, file, MPI_FILE_NULL);
  MPI_File_close(&file);
}

static void test_session(void) {
  MPI_Session session;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  test_Session_handler(session);
  CHECK_INTEGER(Session, session, MPI_SESSION_NULL);
  MPI_Session_finalize(&session);
}

static void test_other_handles(void) {
  MPI_Info info = info_with("key", "value");
  MPI_Request request;
  MPI_Message message;
  int length = 0, is_set = 0;
  context = "";
  MPI_Info_get_valuelen(info, "key", &length, &is_set);
  CHECK(is_set && length == 5);
  MPI_Info_get_valuelen(info, "other", &length, &is_set);
  CHECK(!is_set);
  MPI_Issend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  MPI_Mprobe(0, 0, MPI_COMM_SELF, &message, MPI_STATUS_IGNORE);
  CHECK_INTEGER(Info, info, MPI_INFO_NULL);
  CHECK_INTEGER(Request, request, MPI_REQUEST_NULL);
  CHECK_INTEGER(Message, message, MPI_MESSAGE_NULL);
  CHECK_INTEGER(Op, MPI_SUM, MPI_OP_NULL);
  CHECK_INTEGER(Errhandler, MPI_ERRORS_RETURN, MPI_ERRHANDLER_NULL);
  MPI_Mrecv(NULL, 0, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Info_free(&info);
}

int main(void) {
  start_test();
  test_communicator();
  test_datatype();
  test_window();
  test_file();
  test_session();
  test_other_handles();
  return MPI_Finalize();
}
