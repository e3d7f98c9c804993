// What a program attaches to objects: attributes, names, hints and error handlers.
#include <array>
#include <string>
#include <vector>

#include "support/ranks.hpp"

namespace {

int* attribute_of(MPI_Comm comm, int key) {
  int* value = nullptr;
  int is_set = 0;
  MPI_Comm_get_attr(comm, key, static_cast<void*>(&value), &is_set);
  return is_set != 0 ? value : nullptr;
}

template <class Handle>
std::string name_of(int (*get_name)(Handle, char*, int*), Handle handle) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = -1;
  get_name(handle, name.data(), &length);
  return {name.data(), static_cast<std::size_t>(length)};
}

std::vector<int> noted_errors;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void note_error(MPI_Comm* /*comm*/, int* code, ...) {
  noted_errors.push_back(class_of(*code));
}

}  // namespace

TEST_CASE("attributes are copied and deleted through their callbacks") {
  std::array<int, 3> values{10, 11, 12};
  std::vector<int> deleted;
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(
      [](MPI_Comm, int, void*, void* old_value, void* new_value, int* is_copied) {
        *static_cast<int**>(new_value) = static_cast<int*>(old_value) + 1;
        *is_copied = 1;
        return 0;
      },
      [](MPI_Comm, int, void* value, void* state) {
        static_cast<std::vector<int>*>(state)->push_back(*static_cast<int*>(value));
        return 0;
      },
      &key, &deleted);
  MPI_Comm first = MPI_COMM_NULL;
  MPI_Comm second = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &first);
  CHECK(attribute_of(first, key) == nullptr);
  MPI_Comm_set_attr(first, key, &values[2]);
  MPI_Comm_set_attr(first, key, values.data());
  MPI_Comm_dup(first, &second);
  CHECK(attribute_of(second, key) == &values[1]);
  MPI_Comm_free_keyval(&key);
  MPI_Comm_free(&second);
  MPI_Comm_free(&first);
  CHECK(deleted == std::vector{12, 11, 10});
}

TEST_CASE("the universe has room for a spawned process") {
  CHECK(*attribute_of(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE) > world_size());
  CHECK(*attribute_of(MPI_COMM_WORLD, MPI_TAG_UB) >= 32767);
}

TEST_CASE("null handles have names too") {
  CHECK(name_of(MPI_Comm_get_name, MPI_COMM_WORLD) == "MPI_COMM_WORLD");
  CHECK(name_of(MPI_Comm_get_name, MPI_COMM_NULL) == "MPI_COMM_NULL");
  CHECK(name_of(MPI_Type_get_name, MPI_DATATYPE_NULL) == "MPI_DATATYPE_NULL");
  CHECK(name_of(MPI_Win_get_name, MPI_WIN_NULL) == "MPI_WIN_NULL");
}

TEST_CASE("an info keeps its keys in order, and says how much room a value needs") {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info copy = MPI_INFO_NULL;
  MPI_Info_create(&info);
  for (const char* key : {"zebra", "gone", "ant", "zebra"}) {
    MPI_Info_set(info, key, "stripes");
  }
  MPI_Info_delete(info, "gone");
  MPI_Info_dup(info, &copy);
  MPI_Info_free(&info);
  std::array<char, MPI_MAX_INFO_KEY + 1> letters{};
  int number = 0;
  MPI_Info_get_nkeys(copy, &number);
  MPI_Info_get_nthkey(copy, 1, letters.data());
  CHECK((number == 2 && std::string(letters.data()) == "ant"));
  int room = 4;
  MPI_Info_get_string(copy, "zebra", &room, letters.data(), &number);
  CHECK((room == 8 && std::string(letters.data()) == "str"));
  MPI_Info_free(&copy);
}

TEST_CASE("the environment's info gives the size of the job") {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create_env(0, nullptr, &info);
  std::array<char, 16> letters{};
  int room = letters.size();
  int is_set = 0;
  MPI_Info_get_string(info, "maxprocs", &room, letters.data(), &is_set);
  CHECK(letters.data() == std::to_string(world_size()));
  MPI_Info_free(&info);
}

TEST_CASE("a program's own handler is inherited, and sees the program's own codes") {
  int error_class = 0;
  int code = 0;
  MPI_Add_error_class(&error_class);
  MPI_Add_error_code(error_class, &code);
  MPI_Add_error_string(code, "out of tea");
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm parent = MPI_COMM_NULL;
  MPI_Comm child = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_SELF, &parent);
  MPI_Comm_set_errhandler(parent, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_dup(parent, &child);
  MPI_Comm_free(&parent);
  MPI_Comm_call_errhandler(child, code);
  MPI_Send(nullptr, 0, MPI_INT, 1, 0, child);
  CHECK(noted_errors == std::vector<int>{error_class, MPI_ERR_RANK});
  std::array<char, MPI_MAX_ERROR_STRING> words{};
  int length = 0;
  MPI_Error_string(code, words.data(), &length);
  CHECK(std::string(words.data(), length) == "out of tea");
  MPI_Comm_free(&child);
}
