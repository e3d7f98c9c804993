// The shared pointer, the modes of opening, sizes and atomic mode.
#include <algorithm>

#include "io/scratch_file.hpp"

namespace {

std::string record_of(int rank) {
  return std::string(rank + 1, char('A' + rank));  // NOLINT(*-braced-init-list): not two letters
}

std::string all_records() {
  std::string all;
  for (int rank = 0; rank < world_size(); ++rank) {
    all += record_of(rank);
  }
  return all;
}

MPI_Offset shared_position(const ScratchFile& file) {
  MPI_Offset position = -1;
  MPI_File_get_position_shared(file.handle, &position);
  return position;
}

}  // namespace

TEST_CASE("the ordered calls go in rank order") {
  const ScratchFile file;
  const std::string own = record_of(world_rank());
  const int length = int(own.size());
  MPI_File_write_ordered(file.handle, own.data(), length, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_write_ordered_begin(file.handle, own.data(), length, MPI_CHAR);
  MPI_File_write_ordered_end(file.handle, own.data(), MPI_STATUS_IGNORE);
  CHECK(file.contents() == all_records() + all_records());

  MPI_File_seek_shared(file.handle, -std::ssize(all_records()), MPI_SEEK_END);
  CHECK(shared_position(file) == all_records().size());
  std::string found(length, ' ');
  MPI_Status status;
  MPI_File_read_ordered(file.handle, found.data(), length, MPI_CHAR, &status);
  CHECK(found == own);
  MPI_File_read_ordered(file.handle, found.data(), length, MPI_CHAR, &status);
  CHECK(count_in(status, MPI_CHAR) == 0);
}

TEST_CASE("the shared pointer gives every write a place of its own") {
  constexpr int writes = 200;
  const ScratchFile file;
  const std::string own = record_of(world_rank());
  for (int index = 0; index < writes; ++index) {
    MPI_File_write_shared(file.handle, own.data(), int(own.size()), MPI_CHAR, MPI_STATUS_IGNORE);
  }
  const std::string contents = file.contents();
  CHECK(contents.size() == writes * all_records().size());
  CHECK(std::ranges::count(contents, own[0]) == writes * own.size());
  CHECK(shared_position(file) == contents.size());
}

TEST_CASE("appending starts both pointers at the end") {
  const ScratchFile file("12345", MPI_MODE_WRONLY | MPI_MODE_APPEND | MPI_MODE_DELETE_ON_CLOSE);
  MPI_Offset position = 0;
  MPI_File_get_position(file.handle, &position);
  CHECK(position == 5);
  CHECK(shared_position(file) == 5);
}

TEST_CASE("a sequential file takes a new view at the shared pointer") {
  const ScratchFile file("", MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL | MPI_MODE_DELETE_ON_CLOSE);
  MPI_File_write_ordered(file.handle, "abc", 3, MPI_CHAR, MPI_STATUS_IGNORE);
  file.set_view(MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT);
  MPI_Offset start = 0;
  MPI_Datatype etype = MPI_DATATYPE_NULL;
  MPI_Datatype filetype = MPI_DATATYPE_NULL;
  std::array<char, MPI_MAX_DATAREP_STRING> name{};
  MPI_File_get_view(file.handle, &start, &etype, &filetype, name.data());
  CHECK(start == 3 * world_size());
  CHECK(etype == MPI_INT);
  CHECK(std::string(name.data()) == "native");
  CHECK(shared_position(file) == 0);
}

TEST_CASE("resizing cuts or extends, and preallocating only extends") {
  const ScratchFile file("abcdef");
  MPI_File_set_size(file.handle, 3);
  MPI_File_preallocate(file.handle, 2);
  CHECK(file.contents() == "abc");
  MPI_File_preallocate(file.handle, 5);
  MPI_File_sync(file.handle);
  CHECK(file.contents() == std::string("abc\0\0", 5));
}

TEST_CASE("a file is made with the permissions of its hint, and deleted on closing") {
  const std::string path = ScratchFile::fresh_path();
  MPI_Info info = MPI_INFO_NULL;
  MPI_File file = MPI_FILE_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "file_perm", "0600");
  const int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE;
  REQUIRE(MPI_File_open(MPI_COMM_WORLD, ("ufs:" + path).c_str(), mode, info, &file) == 0);
  MPI_Info_free(&info);
  CHECK(std::filesystem::status(path).permissions() == std::filesystem::perms{0600});
  MPI_File_close(&file);
  CHECK(file == MPI_FILE_NULL);
  CHECK(!std::filesystem::exists(path));
}

TEST_CASE("in atomic mode a read never sees parts of two writes") {
  constexpr int runs = 300;
  const ScratchFile file(std::string(2 * runs, '.'));
  MPI_Datatype alternate = MPI_DATATYPE_NULL;
  MPI_Type_vector(runs, 1, 2, MPI_CHAR, &alternate);
  file.set_view(0, MPI_CHAR, alternate);
  MPI_File_set_atomicity(file.handle, 1);
  for (int round = 0; round < 20; ++round) {
    std::string data(runs, char('A' + world_rank()));
    MPI_File_write_at(file.handle, 0, data.data(), runs, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_read_at(file.handle, 0, data.data(), runs, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(std::ranges::count(data, data[0]) == runs);
  }
}
