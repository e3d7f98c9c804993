#include "run/executable.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstring>
#include <filesystem>

#include "job/plan.hpp"
#include "system/descriptor.hpp"

namespace minimpi {
namespace {

/// Fewer, or none, if the file ends before.
template <class Item>
std::vector<Item> read_items(const Descriptor& file, std::uint64_t offset, std::size_t count) {
  constexpr std::size_t most = 1024;
  std::vector<Item> items(std::min(count, most));
  const ssize_t bytes =
      pread(file.number(), items.data(), items.size() * sizeof(Item), static_cast<off_t>(offset));
  items.resize(std::max<ssize_t>(bytes, 0) / sizeof(Item));
  return items;
}

}  // namespace

/// Read by hand, as loading libelf would slow every start.
std::vector<std::string> needed_libraries(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto header = read_items<Elf64_Ehdr>(file, 0, 1);
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) {
    return {};
  }
  const auto parts = read_items<Elf64_Phdr>(file, header[0].e_phoff, header[0].e_phnum);
  const auto dynamic = std::ranges::find(parts, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (dynamic == parts.end()) {
    return {};
  }
  const auto entries =
      read_items<Elf64_Dyn>(file, dynamic->p_offset, dynamic->p_filesz / sizeof(Elf64_Dyn));
  const auto strings = std::ranges::find(entries, DT_STRTAB, &Elf64_Dyn::d_tag);
  const auto holder = std::ranges::find_if(parts, [&](const Elf64_Phdr& part) {
    return strings != entries.end() && strings->d_un.d_ptr - part.p_vaddr < part.p_filesz;
  });
  std::vector<std::string> names;
  for (const Elf64_Dyn& entry : entries) {
    if (entry.d_tag == DT_NEEDED && holder != parts.end()) {
      const auto start = strings->d_un.d_ptr - holder->p_vaddr + holder->p_offset;
      const auto letters = read_items<char>(file, start + entry.d_un.d_val, NAME_MAX);
      names.emplace_back(letters.begin(), std::ranges::find(letters, '\0'));
    }
  }
  return names;
}

std::string find_executable(const std::string& name, const std::string& directory) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (!directory.empty() && !fs::is_directory(directory, ignored)) {
    throw Refusal(exit_bad_usage, "cannot start in '", directory, "': no such directory");
  }
  const bool is_bare = name.find('/') == std::string::npos;
  const char* search = std::getenv("PATH");
  std::vector<std::string> folders;
  if (is_bare) {
    boost::split(folders, std::string(search != nullptr ? search : "/bin:/usr/bin"),
                 boost::is_any_of(":"));
    std::erase(folders, "");
  }
  folders.insert(folders.end(), {directory, ""});

  const char* obstacle = nullptr;
  for (const std::string& folder : folders) {
    const fs::path path = fs::path(folder) / name;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::is_regular_file(status) && access(path.c_str(), X_OK) == 0) {
      return fs::absolute(path);
    }
    if (fs::exists(status)) {
      obstacle = fs::is_directory(status) ? "it is a directory" : "it is not executable";
    }
  }
  if (obstacle != nullptr) {
    throw Refusal(exit_cannot_run, "cannot run '", name, "': ", obstacle);
  }
  throw Refusal(exit_not_found, "cannot run '", name, "': no such program",
                is_bare ? " in PATH or in this directory" : "");
}

}  // namespace minimpi
