// An open file, and the calls that do not move data.
#pragma once

#include <atomic>
#include <optional>
#include <tuple>

#include "io/system_file.hpp"
#include "io/view.hpp"
#include "message/request.hpp"
#include "objects/comm.hpp"
#include "segment/shared_block.hpp"

namespace minimpi {

/// A stretch of the file, put together from the pieces of all ranks.
struct Stage {
  /// With its marks, this fits the second-level cache.
  static constexpr Count capacity = 256 << 10;

  std::array<std::byte, capacity> data;
  /// Not zero for each byte that a rank has filled.
  std::array<std::byte, capacity> marks;
};

/// What the ranks of a file share. Only the pages that are used take memory.
struct SharedFileState {
  std::array<Stage, 2> stages;
  std::atomic<Count> pointer;
};

class File : public Scope {
 public:
  static constexpr Kind kind = Kind::file;

  File(Ref<Comm> private_comm, std::string its_path, int its_mode);

  [[nodiscard]] SharedFileState& shared() const {
    return *reinterpret_cast<SharedFileState*>(block_->data());
  }

  void check_writable() const;
  void check_readable() const;
  /// Fails for a file with MPI_MODE_SEQUENTIAL, which has only the shared pointer.
  void check_seekable() const;
  void check_no_split() const;

  Ref<Comm> comm;
  std::string path;
  int mode;
  Hints hints;
  SystemFile system_file;
  View view;
  /// The individual pointer. Both pointers count etypes.
  Count pointer = 0;
  bool is_atomic = false;
  /// Whether a collective write of this rank may be using the stages.
  bool are_stages_taken = false;
  /// A split collective that has begun.
  Ref<Request> split;

 private:
  std::unique_ptr<SharedBlock> block_;
};

Ref<File> file_open(Comm& comm, const std::string& name, int mode, const Info* info);
void file_close(MPI_File& handle);
void file_delete(const std::string& name, const Info* info);

void file_set_size(File& file, Count size);
void file_preallocate(File& file, Count size);
Count file_get_size(const File& file);
Ref<Group> file_get_group(const File& file);
int file_get_amode(const File& file);
void file_set_info(File& file, const Info* info);
Ref<Info> file_get_info(const File& file);
void file_set_atomicity(File& file, bool is_atomic);
bool file_get_atomicity(const File& file);
void file_sync(File& file);

void file_set_view(File& file, Count displacement, Datatype& etype, Datatype& filetype,
                   const std::string& representation, const Info* info);
std::tuple<Count, Ref<Datatype>, Ref<Datatype>, std::string> file_get_view(const File& file);
Count file_get_type_extent(const File& file, Datatype& type);

void file_seek(File& file, Count offset, int whence);
void file_seek_shared(File& file, Count offset, int whence);
Count file_get_position(const File& file);
Count file_get_position_shared(const File& file);
Count file_get_byte_offset(const File& file, Count offset);

// These also take MPI_FILE_NULL.
void file_set_errhandler(MPI_File file, Errhandler& errhandler);
Ref<Errhandler> file_get_errhandler(MPI_File file);
void file_call_errhandler(MPI_File file, int code);

}  // namespace minimpi
