#include "run/stand_ins.hpp"

#include <algorithm>
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <cstdlib>
#include <cstring>

#include "run/executable.hpp"
#include "system/refusal.hpp"

namespace minimpi {
namespace {

/// Valgrind's view of a program changes with LD_AUDIT, so one that needs no stand-in is spared it.
bool is_valgrind_on_ours(const std::vector<std::string>& words) {
  const auto program = std::find_if(words.begin() + 1, words.end(),
                                    [](const std::string& word) { return !word.starts_with('-'); });
  return words[0].ends_with("valgrind") && program != words.end() && is_built_for_us(*program);
}

/// A launcher that a rank starts finds the item there already.
void put_first(const char* variable, const std::string& item, char separator) {
  const char* list = std::getenv(variable);
  if (list == nullptr || std::strstr(list, item.c_str()) == nullptr) {
    setenv(variable, (list != nullptr ? item + separator + list : item).c_str(), 1);
  }
}

}  // namespace

bool is_built_for_us(const std::string& path) {
  return std::ranges::any_of(needed_libraries(path), [](const std::string& name) {
    return name.starts_with("libmpi_abi.so") || name.starts_with("libmpifort_abi.so");
  });
}

void offer_stand_ins(const std::string& folder, const std::string& path,
                     const std::vector<std::string>& words) {
  // An MPICH that we did not replace, such as a static one behind a script, tries to reach its own
  // launcher through this descriptor. As none is that high, it fails, and is no world of one.
  setenv("PMI_FD", "2000000000", 1);
  // Likewise, an Open MPI fails to find this component, and prints its name.
  setenv("OMPI_MCA_pml", "minimpi_cannot_replace_this_Open_MPI", 1);
  if (is_built_for_us(path) || is_valgrind_on_ours(words)) {
    return;
  }
  // Scripts and packages that were written for those MPIs read these. Debian's h5py is serial
  // without them.
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID"}) {
    setenv(name, std::getenv("PMI_RANK"), 1);
  }
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}) {
    setenv(name, std::getenv("PMI_SIZE"), 1);
  }
  // Any other program may load an MPI later, or start one that does.
  setenv("MINIMPI_STAND_INS", folder.c_str(), 1);
  put_first("LD_AUDIT", folder + "/libminimpi_redirect.so", ':');
  // With any LD_AUDIT, the clean-up that Valgrind asks of glibc frees memory that is not malloc's.
  put_first("VALGRIND_OPTS", "--run-libc-freeres=no", ' ');
}

void preload_before_allocator(const std::string& folder, const char* library,
                              const std::string& path) {
  // A sanitizer must come first, and knows the heap itself. One behind a script is told to bear it.
  if (std::ranges::any_of(needed_libraries(path), [](const std::string& name) {
        return name.starts_with("libasan") || name.starts_with("libtsan");
      })) {
    return;
  }
  put_first("ASAN_OPTIONS", "verify_asan_link_order=0", ':');
  // The loader would split a path at a space.
  const bool has_space = folder.find(' ') != std::string::npos;
  if (has_space) {
    put_first("LD_LIBRARY_PATH", folder, ':');
  }
  put_first("LD_PRELOAD", (has_space ? "" : folder + "/") + library, ':');
}

void refuse_built_in_mpi(const std::string& name, const std::string& path) {
  namespace ipc = boost::interprocess;
  if (std::ranges::any_of(needed_libraries(path), [](const std::string& library) {
        return library.starts_with("libmpi");
      })) {
    return;
  }
  ipc::mapped_region file;
  try {
    file = ipc::mapped_region(ipc::file_mapping(path.c_str(), ipc::read_only), ipc::read_only);
  } catch (const ipc::interprocess_exception&) {
    return;  // A file that we may run need not be one that we may read.
  }
  // Each MPI names its start-up function in its error messages, so a stripped file has that too.
  // The names are in two parts here, or mpiexec would find them in itself.
  const std::pair<const char*, std::string> marks[] = {{"MPICH", text("MPII_", "Init_thread")},
                                                       {"Open MPI", text("ompi_", "mpi_init:")}};
  const bool is_binary = file.get_size() > 0 && *static_cast<char*>(file.get_address()) == '\x7f';
  for (const auto& [mpi, mark] : marks) {
    if (is_binary &&
        memmem(file.get_address(), file.get_size(), mark.c_str(), mark.size()) != nullptr) {
      throw Refusal(exit_cannot_run, "cannot run '", name, "': ", mpi,
                    " is linked into it statically; link it to a shared MPI library");
    }
  }
}

}  // namespace minimpi
