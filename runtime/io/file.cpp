#include "io/file.hpp"

#include <fcntl.h>

#include <bit>
#include <charconv>

#include "collective/sharing.hpp"
#include "construct/calls.hpp"
#include "io/agreement.hpp"
#include "message/arbiter.hpp"

namespace minimpi {
namespace {

constexpr int access_modes = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR;
constexpr int file_modes = access_modes | MPI_MODE_APPEND | MPI_MODE_CREATE | MPI_MODE_EXCL |
                           MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_SEQUENTIAL | MPI_MODE_UNIQUE_OPEN;

/// Programs written for clusters name the file system first.
std::string path_in(const std::string& name) {
  for (const std::string_view prefix : {"ufs:", "nfs:", "lustre:", "gpfs:"}) {
    if (name.starts_with(prefix)) {
      return name.substr(prefix.size());
    }
  }
  return name;
}

void check_file_mode(int mode) {
  const auto refuse_if = [&](bool is_wrong, const char* rule) {
    if (is_wrong) {
      fail(MPI_ERR_AMODE, "amode is ", mode, "; ", rule);
    }
  };
  refuse_if((mode & ~file_modes) != 0, "it has bits that are no MPI_MODE_ of a file");
  refuse_if(!std::has_single_bit<unsigned>(mode & access_modes),
            "it must have exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR");
  refuse_if((mode & MPI_MODE_RDONLY) != 0 && (mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)) != 0,
            "MPI_MODE_RDONLY does not go with MPI_MODE_CREATE or MPI_MODE_EXCL");
  refuse_if((mode & MPI_MODE_RDWR) != 0 && (mode & MPI_MODE_SEQUENTIAL) != 0,
            "MPI_MODE_RDWR does not go with MPI_MODE_SEQUENTIAL");
}

int access_flags(int mode) {
  if ((mode & MPI_MODE_RDWR) != 0) {
    return O_RDWR;
  }
  return (mode & MPI_MODE_WRONLY) != 0 ? O_WRONLY : O_RDONLY;
}

int creation_flags(int mode) {
  if ((mode & MPI_MODE_CREATE) == 0) {
    return 0;
  }
  return (mode & MPI_MODE_EXCL) != 0 ? O_CREAT | O_EXCL : O_CREAT;
}

mode_t permissions_in(const Hints& hints) {
  mode_t permissions = 0666;
  if (const std::string* given = hints.find("file_perm")) {
    const char* end = given->data() + given->size();
    const auto [stop, error] = std::from_chars(given->data(), end, permissions, 8);
    if (error != std::errc() || stop != end || permissions > 07777) {
      fail(MPI_ERR_INFO_VALUE, "file_perm is '", *given, "'; it must be octal, such as 0644");
    }
  }
  return permissions;
}

/// Collective: rank 0 changes the file or its state, while no rank is in another call on it.
void change_once(File& file, Count value, const char* name, const std::function<void()>& change) {
  check_same(*file.comm, value, name);
  by_first_rank(*file.comm, [&] {
    change();
    return 0;
  });
}

Count sought(const File& file, Count current, Count offset, int whence) {
  file.check_seekable();
  if (whence == MPI_SEEK_CUR) {
    offset = checked_sum(offset, current);
  } else if (whence == MPI_SEEK_END) {
    offset = checked_sum(offset, file.view.end_offset(file.system_file.size()));
  } else if (whence != MPI_SEEK_SET) {
    fail(MPI_ERR_ARG, "whence is ", whence,
         "; it must be MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END");
  }
  return not_negative(offset, "the new position", MPI_ERR_ARG);
}

Scope& file_or_default(MPI_File handle) {
  File* file = lookup_or_null<File>(handle);
  return file != nullptr ? *file : default_file_scope();
}

}  // namespace

File::File(Ref<Comm> private_comm, std::string its_path, int its_mode)
    : Scope(kind),
      comm(std::move(private_comm)),
      path(std::move(its_path)),
      mode(its_mode),
      hints{{"collective_buffering", "true"}},
      block_(share_block(*comm, sizeof(SharedFileState))) {
  name = text("'", path, "'");
  comm->name = name;
  errhandler = default_file_scope().errhandler;
}

void File::check_writable() const {
  if ((mode & MPI_MODE_RDONLY) != 0) {
    fail(MPI_ERR_READ_ONLY, name, " was opened with MPI_MODE_RDONLY");
  }
}

void File::check_readable() const {
  if ((mode & MPI_MODE_WRONLY) != 0) {
    fail(MPI_ERR_ACCESS, name, " was opened with MPI_MODE_WRONLY");
  }
}

void File::check_seekable() const {
  if ((mode & MPI_MODE_SEQUENTIAL) != 0) {
    fail(MPI_ERR_UNSUPPORTED_OPERATION, name,
         " was opened with MPI_MODE_SEQUENTIAL, so use the _shared and _ordered calls");
  }
}

void File::check_no_split() const {
  if (split) {
    fail(MPI_ERR_IO, function_name(split->origin.function), " on this file has not ended");
  }
}

Ref<File> file_open(Comm& comm, const std::string& name, int mode, const Info* info) {
  Ref<File> file = make<File>(private_copy(comm.intra()), path_in(name), mode);
  file->hints.update(hints_of(info));
  change_once(*file, mode, "amode", [&] {
    check_file_mode(mode);
    file->system_file.open(file->path, access_flags(mode) | creation_flags(mode),
                           permissions_in(hints_of(info)));
    file->shared().pointer = (mode & MPI_MODE_APPEND) != 0 ? file->system_file.size() : 0;
  });
  together(*file->comm, [&] {
    file->pointer = file->shared().pointer;
    if (comm.rank() != 0) {
      file->system_file.open(file->path, access_flags(mode), 0);
    }
  });
  return file;
}

void file_close(MPI_File& handle) {
  const Ref<File> file = &lookup<File>(handle);
  file->check_no_split();
  // Whatever goes wrong now, the file is closed.
  free_handle<File>(handle);
  try {
    together(*file->comm, [&] { file->system_file.close(); });
    if ((file->mode & MPI_MODE_DELETE_ON_CLOSE) != 0) {
      change_once(*file, file->mode, "amode", [&] { remove_file(file->path); });
    }
  } catch (const Error& error) {
    throw ScopedError(error.code(), error.detail(), file);
  }
}

void file_delete(const std::string& name, const Info* /*info*/) {
  remove_file(path_in(name));
}

void file_set_size(File& file, Count size) {
  change_once(file, size, "the size", [&] {
    file.check_seekable();
    file.check_writable();
    file.system_file.resize(not_negative(size, "the size", MPI_ERR_ARG));
  });
}

void file_preallocate(File& file, Count size) {
  change_once(file, size, "the size", [&] {
    file.check_seekable();
    file.check_writable();
    file.system_file.preallocate(not_negative(size, "the size", MPI_ERR_ARG));
  });
}

Count file_get_size(const File& file) {
  return file.system_file.size();
}

Ref<Group> file_get_group(const File& file) {
  return comm_group(*file.comm);
}

int file_get_amode(const File& file) {
  return file.mode;
}

void file_set_info(File& file, const Info* info) {
  file.hints.update(hints_of(info));
}

Ref<Info> file_get_info(const File& file) {
  Ref<Info> info = make<Info>(file.hints);
  if (file.path.size() < MPI_MAX_INFO_VAL) {
    info->hints.set("filename", file.path);
  }
  info->hints.set("mpi_memory_alloc_kinds", memory_kinds);
  return info;
}

void file_set_atomicity(File& file, bool is_atomic) {
  check_same(*file.comm, is_atomic ? 1 : 0, "the flag");
  file.is_atomic = is_atomic;
}

bool file_get_atomicity(const File& file) {
  return file.is_atomic;
}

void file_sync(File& file) {
  file.check_no_split();
  together(*file.comm, [&] { file.system_file.sync(); });
}

void file_set_view(File& file, Count displacement, Datatype& etype, Datatype& filetype,
                   const std::string& representation, const Info* info) {
  const bool is_current =
      displacement == MPI_DISPLACEMENT_CURRENT && (file.mode & MPI_MODE_SEQUENTIAL) != 0;
  View view;
  together(*file.comm, [&] {
    file.check_no_split();
    view = View(is_current ? 0 : displacement, etype, filetype, representation,
                (file.mode & MPI_MODE_RDONLY) == 0);
  });
  const Count position =
      by_first_rank(*file.comm, [&] { return file.shared().pointer.exchange(0); });
  if (is_current) {
    view.displacement = file.view.byte_offset(position);
  }
  file.view = std::move(view);
  file.pointer = 0;
  file_set_info(file, info);
}

std::tuple<Count, Ref<Datatype>, Ref<Datatype>, std::string> file_get_view(const File& file) {
  const View& view = file.view;
  return {view.displacement, view.etype, view.filetype, view.representation_name};
}

Count file_get_type_extent(const File& file, Datatype& type) {
  return file.view.in_file(type)->extent();
}

void file_seek(File& file, Count offset, int whence) {
  file.pointer = sought(file, file.pointer, offset, whence);
}

void file_seek_shared(File& file, Count offset, int whence) {
  check_same(*file.comm, whence, "whence");
  std::atomic<Count>& pointer = file.shared().pointer;
  change_once(file, offset, "the offset", [&] { pointer = sought(file, pointer, offset, whence); });
}

Count file_get_position(const File& file) {
  file.check_seekable();
  return file.pointer;
}

Count file_get_position_shared(const File& file) {
  await_order({file.comm->context(), SharedAction::Sort::read});
  return file.shared().pointer;
}

Count file_get_byte_offset(const File& file, Count offset) {
  return file.view.byte_offset(offset);
}

void file_set_errhandler(MPI_File file, Errhandler& errhandler) {
  set_errhandler(file_or_default(file), errhandler);
}

Ref<Errhandler> file_get_errhandler(MPI_File file) {
  return get_errhandler(file_or_default(file));
}

void file_call_errhandler(MPI_File file, int code) {
  call_errhandler(file_or_default(file), code);
}

}  // namespace minimpi
