// The system's side of a file. Every failure becomes the error class that the standard has for it.
#pragma once

#include <sys/types.h>

#include <boost/interprocess/mapped_region.hpp>
#include <optional>
#include <string>

#include "base/counts.hpp"

namespace minimpi {

using MappedBytes = boost::interprocess::mapped_region;

class SystemFile {
 public:
  SystemFile() = default;
  SystemFile(const SystemFile&) = delete;
  SystemFile& operator=(const SystemFile&) = delete;
  ~SystemFile();

  void open(const std::string& path, int flags, mode_t permissions);
  void close();

  /// Returns how many bytes there were: fewer only at the end of the file.
  Count read(Count offset, Count length, std::byte* out) const;
  void write(Count offset, Count length, const std::byte* in) const;

  /// Those bytes of the file as memory, with room on the disk for all of them. Empty if the system
  /// cannot do that: for a device, a file that may not be read, or a full disk.
  [[nodiscard]] std::optional<MappedBytes> map(Count offset, Count length) const;

  [[nodiscard]] Count size() const;
  void resize(Count size) const;
  void preallocate(Count size) const;
  void sync() const;

  /// Locks the whole file against the other processes. The kernel frees it if its holder dies.
  class Lock {
   public:
    Lock(const SystemFile& file, bool is_exclusive);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    int number_;
  };

 private:
  std::string path_;
  int number_ = -1;
};

void remove_file(const std::string& path);

}  // namespace minimpi
