// A file for one test case, which the ranks also read and fill without MPI.
#pragma once

#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "support/ranks.hpp"

/// All its calls are collective.
class ScratchFile {
 public:
  explicit ScratchFile(const std::string& contents = "",
                       int mode = MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE)
      : path(fresh_path()) {
    if (world_rank() == 0) {
      std::ofstream(path, std::ios::binary) << contents;
    }
    REQUIRE(MPI_File_open(MPI_COMM_WORLD, path.c_str(), mode, MPI_INFO_NULL, &handle) == 0);
    MPI_File_set_errhandler(handle, MPI_ERRORS_ARE_FATAL);
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { MPI_File_close(&handle); }

  static std::string fresh_path() {
    int owner = getpid();
    MPI_Bcast(&owner, 1, MPI_INT, 0, MPI_COMM_WORLD);
    static int made = 0;
    return std::filesystem::temp_directory_path() /
           ("minimpi-test-" + std::to_string(owner) + "-" + std::to_string(made++));
  }

  [[nodiscard]] std::string contents() const {
    MPI_Barrier(MPI_COMM_WORLD);
    std::ostringstream all;
    all << std::ifstream(path, std::ios::binary).rdbuf();
    MPI_Barrier(MPI_COMM_WORLD);
    return all.str();
  }

  /// Takes over the filetype.
  void set_view(MPI_Offset start, MPI_Datatype etype, MPI_Datatype filetype,
                const char* representation = "native") const {
    MPI_Type_commit(&filetype);
    MPI_File_set_view(handle, start, etype, filetype, representation, MPI_INFO_NULL);
    if (filetype != etype) {
      MPI_Type_free(&filetype);
    }
  }

  /// The ranks take turns, with `run` bytes each.
  void interleave(int run) const {
    MPI_Datatype piece = MPI_DATATYPE_NULL;
    MPI_Datatype tile = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(run, MPI_BYTE, &piece);
    MPI_Type_create_resized(piece, 0, run * world_size(), &tile);
    MPI_Type_free(&piece);
    set_view(run * world_rank(), MPI_BYTE, tile);
  }

  std::string path;
  MPI_File handle = MPI_FILE_NULL;
};

inline int count_in(const MPI_Status& status, MPI_Datatype type) {
  int count = 0;
  MPI_Get_count(&status, type, &count);
  return count;
}
