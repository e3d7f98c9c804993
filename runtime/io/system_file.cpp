#include "io/system_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/interprocess/file_mapping.hpp>
#include <cerrno>
#include <utility>

namespace minimpi {
namespace {

int class_of_errno() {
  switch (errno) {
    case ENOENT:
      return MPI_ERR_NO_SUCH_FILE;
    case EEXIST:
      return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM:
      return MPI_ERR_ACCESS;
    case EROFS:
      return MPI_ERR_READ_ONLY;
    case ENOSPC:
      return MPI_ERR_NO_SPACE;
    case EDQUOT:
      return MPI_ERR_QUOTA;
    case EBUSY:
    case ETXTBSY:
      return MPI_ERR_FILE_IN_USE;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
      return MPI_ERR_BAD_FILE;
    default:
      return MPI_ERR_IO;
  }
}

[[noreturn]] void fail_to(const char* action, const std::string& path) {
  fail_with_errno(class_of_errno(), text("cannot ", action, " '", path, "'"));
}

/// Makes a system call again for as long as a signal interrupts it.
auto checked_call(const char* action, const std::string& path, auto system_call) {
  const auto result = TEMP_FAILURE_RETRY(system_call());
  if (result < 0) {
    fail_to(action, path);
  }
  return result;
}

struct stat facts_of(int number, const std::string& path) {
  struct stat facts{};
  checked_call("examine", path, [&] { return fstat(number, &facts); });
  return facts;
}

}  // namespace

SystemFile::~SystemFile() {
  if (number_ >= 0) {
    ::close(number_);
  }
}

void SystemFile::open(const std::string& path, int flags, mode_t permissions) {
  path_ = path;
  number_ = checked_call("open", path,
                         [&] { return ::open(path.c_str(), flags | O_CLOEXEC, permissions); });
  if (S_ISDIR(facts_of(number_, path).st_mode)) {
    errno = EISDIR;
    fail_to("open", path);
  }
}

void SystemFile::close() {
  if (::close(std::exchange(number_, -1)) != 0 && errno != EINTR) {
    fail_to("close", path_);
  }
}

Count SystemFile::read(Count offset, Count length, std::byte* out) const {
  Count done = 0;
  for (Count last = 1; done < length && last > 0; done += last) {
    last = checked_call("read", path_,
                        [&] { return pread(number_, out + done, length - done, offset + done); });
  }
  return done;
}

void SystemFile::write(Count offset, Count length, const std::byte* in) const {
  for (Count done = 0; done < length;) {
    done += checked_call("write to", path_,
                         [&] { return pwrite(number_, in + done, length - done, offset + done); });
  }
}

std::optional<MappedBytes> SystemFile::map(Count offset, Count length) const {
  namespace ipc = boost::interprocess;
  try {
    // Opened anew, as a mapping needs the right to read, which this descriptor may lack.
    const ipc::file_mapping file(text("/proc/self/fd/", number_).c_str(), ipc::read_write);
    MappedBytes mapping(file, ipc::read_write, offset, length);
    // This fails where a store would raise SIGBUS.
    const Count into_page = offset % Count(MappedBytes::get_page_size());
    std::byte* first_page = displaced(mapping.get_address(), -into_page);
    if (madvise(first_page, into_page + length, MADV_POPULATE_WRITE) != 0) {
      return std::nullopt;
    }
    return mapping;
  } catch (const ipc::interprocess_exception&) {
    return std::nullopt;
  }
}

Count SystemFile::size() const {
  return facts_of(number_, path_).st_size;
}

void SystemFile::resize(Count size) const {
  checked_call("resize", path_, [&] { return ftruncate(number_, size); });
}

void SystemFile::preallocate(Count size) const {
  if (size > 0) {
    checked_call("reserve space for", path_, [&] {
      errno = posix_fallocate(number_, 0, size);
      return -errno;
    });
  }
}

void SystemFile::sync() const {
  // A device such as /dev/null has nothing to store.
  checked_call("sync", path_, [&] { return fsync(number_) == 0 || errno == EINVAL ? 0 : -1; });
}

SystemFile::Lock::Lock(const SystemFile& file, bool is_exclusive) : number_(file.number_) {
  checked_call("lock", file.path_,
               [&] { return flock(number_, is_exclusive ? LOCK_EX : LOCK_SH); });
}

SystemFile::Lock::~Lock() {
  flock(number_, LOCK_UN);
}

void remove_file(const std::string& path) {
  checked_call("delete", path, [&] { return unlink(path.c_str()); });
}

}  // namespace minimpi
