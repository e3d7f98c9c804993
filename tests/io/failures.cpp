// What goes wrong with files. Our own pwrite and madvise stand in for a troubled disk.
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cerrno>

#include "io/scratch_file.hpp"

namespace {

struct Disk {
  int writes = 0;
  /// It is full after this many.
  int last_write = INT32_MAX;
  bool is_halting = false;
  bool refuses_mappings = false;
};

Disk disk;

int class_of_opening(const std::string& path, int mode) {
  MPI_File file = MPI_FILE_NULL;
  const int code = MPI_File_open(MPI_COMM_WORLD, path.c_str(), mode, MPI_INFO_NULL, &file);
  CHECK(file == MPI_FILE_NULL);
  return class_of(code);
}

void turn_into_quota(MPI_File* /*file*/, int* code, ...) {
  *code = MPI_ERR_QUOTA;
}

int write_megabyte(const ScratchFile& file) {
  const std::string data(1 << 20, 'x');
  return MPI_File_write_at_all(file.handle, 0, data.data(), 1 << 20, MPI_BYTE, MPI_STATUS_IGNORE);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t pwrite(int file, const void* data, size_t length, off_t offset) {
  ++disk.writes;
  if (disk.writes > disk.last_write || (disk.is_halting && disk.writes % 2 == 0)) {
    errno = disk.is_halting ? EINTR : ENOSPC;
    return -1;
  }
  return syscall(SYS_pwrite64, file, data, disk.is_halting ? (length + 1) / 2 : length, offset);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int madvise(void* start, size_t length, int advice) noexcept {
  if (advice == MADV_POPULATE_WRITE && disk.refuses_mappings) {
    errno = EFAULT;
    return -1;
  }
  return int(syscall(SYS_madvise, start, length, advice));
}

TEST_CASE("ranks that write between each other's bytes, each on its own, lose none") {
  constexpr int length = 3000;
  const std::string own(length, char('a' + world_rank()));
  std::string expected;
  for (int index = 0; index < length * world_size(); ++index) {
    expected += char('a' + index % world_size());
  }
  for (const bool refuses_mappings : {false, true}) {
    const ScratchFile file("", MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE);
    file.interleave(1);
    disk = {.refuses_mappings = refuses_mappings};
    for (int part = 0; part < 10; ++part) {
      MPI_File_write(file.handle, own.data(), length / 10, MPI_BYTE, MPI_STATUS_IGNORE);
    }
    disk = {};
    CHECK((file.contents() == expected));
  }
}

TEST_CASE("a disk without room for the gaps gives an error, not a signal") {
  const ScratchFile file;
  MPI_File_set_errhandler(file.handle, MPI_ERRORS_RETURN);
  MPI_Datatype alternate = MPI_DATATYPE_NULL;
  MPI_Type_vector(1 << 20, 1, 2, MPI_BYTE, &alternate);
  file.set_view(0, MPI_BYTE, alternate);
  disk = {.last_write = 1, .refuses_mappings = true};
  CHECK(class_of(write_megabyte(file)) == MPI_ERR_NO_SPACE);
  disk = {};
}

TEST_CASE("interleaved collective writes are merged") {
  const ScratchFile file;
  file.interleave(8);
  disk = {};
  write_megabyte(file);
  MPI_Allreduce(MPI_IN_PLACE, &disk.writes, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(disk.writes >= 1);
  CHECK(disk.writes <= 8 * world_size());
}

TEST_CASE("short and interrupted writes go on") {
  const ScratchFile file;
  file.interleave(64);
  disk = {.is_halting = true};
  write_megabyte(file);
  disk = {};
  CHECK((file.contents() == std::string(world_size() << 20, 'x')));
}

TEST_CASE("a disk that fills up under one rank fails the call on all, and the file goes on") {
  for (const int run : {64, 1 << 16}) {
    const ScratchFile file;
    MPI_File_set_errhandler(file.handle, MPI_ERRORS_RETURN);
    file.interleave(run);
    disk = {.last_write = world_rank() == 0 ? int(world_size() > 1) : INT32_MAX};
    const int code = write_megabyte(file);
    disk = {};
    std::array<char, MPI_MAX_ERROR_STRING> message{};
    int length = 0;
    MPI_Error_string(code, message.data(), &length);
    CHECK(class_of(code) == MPI_ERR_NO_SPACE);
    CHECK(std::string(message.data()).find(file.path) != std::string::npos);

    // Nothing of the failed write may be left to fill the gaps of the next.
    MPI_File_set_size(file.handle, 0);
    MPI_Datatype alternate = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, 2, MPI_BYTE, &alternate);
    file.set_view(0, MPI_BYTE, alternate);
    CHECK(MPI_File_write_all(file.handle, "ab", 2, MPI_BYTE, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    CHECK(file.contents() == std::string{'a', 0, 'b'});
  }
}

TEST_CASE("a nonblocking collective fails on all ranks when it completes") {
  const ScratchFile file;
  MPI_File_set_errhandler(file.handle, MPI_ERRORS_RETURN);
  MPI_Request request = MPI_REQUEST_NULL;
  disk = {.last_write = world_rank() == world_size() - 1 ? 0 : 1};
  CHECK(MPI_File_iwrite_at_all(file.handle, world_rank(), "x", 1, MPI_CHAR, &request) == 0);
  CHECK(class_of(MPI_Wait(&request, MPI_STATUS_IGNORE)) == MPI_ERR_NO_SPACE);
  disk = {};
}

TEST_CASE("opening fails with the class of its cause") {
  const ScratchFile present;
  const std::string missing = ScratchFile::fresh_path();
  const int exclusive = MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL;
  CHECK(class_of_opening(missing, MPI_MODE_RDONLY) == MPI_ERR_NO_SUCH_FILE);
  CHECK(class_of(MPI_File_delete(missing.c_str(), MPI_INFO_NULL)) == MPI_ERR_NO_SUCH_FILE);
  CHECK(class_of_opening(present.path, exclusive) == MPI_ERR_FILE_EXISTS);
  CHECK(class_of_opening(present.path + "/below", exclusive) == MPI_ERR_BAD_FILE);
  CHECK(class_of_opening(".", MPI_MODE_RDONLY) == MPI_ERR_BAD_FILE);
  CHECK(class_of_opening(missing, MPI_MODE_RDONLY | MPI_MODE_CREATE) == MPI_ERR_AMODE);
  CHECK(class_of_opening(missing, MPI_MODE_CREATE) == MPI_ERR_AMODE);
  if (world_size() > 1) {
    const bool is_last = world_rank() == world_size() - 1;
    CHECK(class_of_opening(is_last ? missing : present.path, MPI_MODE_RDONLY) ==
          MPI_ERR_NO_SUCH_FILE);
    CHECK(class_of_opening(present.path, is_last ? MPI_MODE_RDONLY : MPI_MODE_RDWR) ==
          MPI_ERR_NOT_SAME);
  }
}

TEST_CASE("the handler of MPI_FILE_NULL gets the errors of opening, and may change the code") {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_File_create_errhandler(turn_into_quota, &handler);
  MPI_File_set_errhandler(MPI_FILE_NULL, handler);
  CHECK(class_of_opening(ScratchFile::fresh_path(), MPI_MODE_RDONLY) == MPI_ERR_QUOTA);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  MPI_Errhandler_free(&handler);
}

TEST_CASE("a denied permission") {
  constexpr uid_t nobody = 65534;
  const ScratchFile present;
  std::filesystem::permissions(present.path, std::filesystem::perms::owner_read);
  const uid_t user = geteuid();
  REQUIRE(seteuid(user == 0 ? nobody : user) == 0);
  CHECK(class_of_opening(present.path, MPI_MODE_WRONLY) == MPI_ERR_ACCESS);
  REQUIRE(seteuid(user) == 0);
}

TEST_CASE("calls that the file does not allow") {
  const ScratchFile file("abcdefgh", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
  MPI_File handle = file.handle;
  MPI_File_set_errhandler(handle, MPI_ERRORS_RETURN);
  MPI_Status status;
  int data = 0;
  CHECK(class_of(MPI_File_write_all(handle, &data, 1, MPI_INT, &status)) == MPI_ERR_READ_ONLY);
  CHECK(class_of(MPI_File_set_size(handle, 0)) == MPI_ERR_READ_ONLY);
  CHECK(class_of(MPI_File_read_at(handle, -1, &data, 1, MPI_INT, &status)) == MPI_ERR_ARG);
  CHECK(class_of(MPI_File_seek(handle, -9, MPI_SEEK_END)) == MPI_ERR_ARG);
  CHECK(class_of(MPI_File_seek(handle, 0, SEEK_SET)) == MPI_ERR_ARG);
  CHECK(class_of(MPI_File_set_view(handle, 0, MPI_INT, MPI_SHORT, "native", MPI_INFO_NULL)) ==
        MPI_ERR_TYPE);
  CHECK(class_of(MPI_File_set_view(handle, 0, MPI_INT, MPI_INT, "other", MPI_INFO_NULL)) ==
        MPI_ERR_UNSUPPORTED_DATAREP);
  file.set_view(0, MPI_INT, MPI_INT);
  CHECK(class_of(MPI_File_read(handle, &data, 3, MPI_BYTE, &status)) == MPI_ERR_TYPE);
  CHECK(class_of(MPI_File_read_all_end(handle, &data, &status)) == MPI_ERR_IO);
  MPI_File_read_all_begin(handle, &data, 1, MPI_INT);
  CHECK(class_of(MPI_File_read_all_begin(handle, &data, 1, MPI_INT)) == MPI_ERR_IO);
  CHECK(MPI_File_read_all_end(handle, &data, &status) == MPI_SUCCESS);
  CHECK(class_of(MPI_File_sync(MPI_FILE_NULL)) == MPI_ERR_FILE);
}
