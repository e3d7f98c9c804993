// The launcher's helper for reports. It is a program of its own, so that mpiexec starts without
// loading libdw. It answers each line on its standard input with one line:
//
//   code OFFSET FILE    the function at that offset of that file, a tab, and SOURCE:LINE
//   mpi 0 FILE          "yes" if that file is the MPI library or a layer; see minimpi/layer.h
//   stack PID           the return addresses on that process's stack, innermost first
//
// Whatever is not known is left empty.
#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>
#define MINIMPI_NO_LAYER
#include <minimpi/layer.h>

#include <boost/algorithm/string/join.hpp>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace minimpi {
namespace {

using Session = std::unique_ptr<Dwfl, decltype(&dwfl_end)>;
template <class Item>
using Allocated = std::unique_ptr<Item, decltype(&std::free)>;

/// Also answers for a file that has no debugging information of its own, unless it is the system's:
/// unpacking that of the C library would take longer than all the rest.
int find_debug_file(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base,
                    const char* file, const char* link, GElf_Word checksum, char** found) {
  return file != nullptr && std::string_view(file).starts_with("/usr/lib")
             ? -1
             : dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
}

Session begin_session() {
  static constexpr Dwfl_Callbacks callbacks{dwfl_linux_proc_find_elf, find_debug_file,
                                            dwfl_offline_section_address, nullptr};
  return {dwfl_begin(&callbacks), dwfl_end};
}

std::string function_at(Dwfl_Module* module, Dwarf_Addr address) {
  const char* symbol = dwfl_module_addrname(module, address);
  if (symbol == nullptr || !std::string_view(symbol).starts_with("_Z")) {
    return symbol != nullptr ? symbol : "";
  }
  const Allocated<char> plain(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : symbol;
}

bool is_library_header(std::string_view source) {
  return source.find("/include/c++/") != std::string_view::npos ||
         source.find("include/minimpi/") != std::string_view::npos ||
         source.starts_with("/usr/include/");
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

/// For code that was inlined from a library's header, the line that called it.
std::string line_in_unit(Dwarf_Die& unit, Dwarf_Addr address) {
  Dwarf_Line* entry = dwarf_getsrc_die(&unit, address);
  const char* source = dwarf_linesrc(entry, nullptr, nullptr);
  int line = 0;
  dwarf_lineno(entry, &line);

  Dwarf_Die* innermost = nullptr;
  Dwarf_Files* sources = nullptr;
  if (source != nullptr && is_library_header(source) &&
      dwarf_getsrcfiles(&unit, &sources, nullptr) == 0 &&
      dwarf_getscopes(&unit, address, &innermost) > 0) {
    const Allocated<Dwarf_Die> innermost_owner(innermost, std::free);
    Dwarf_Die* scopes = nullptr;
    const int depth = std::max(dwarf_getscopes_die(innermost, &scopes), 0);
    const Allocated<Dwarf_Die> scopes_owner(scopes, std::free);
    for (Dwarf_Die& scope : std::span(scopes, depth)) {
      if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine && source != nullptr &&
          is_library_header(source)) {
        source = dwarf_filesrc(sources, number_of(scope, DW_AT_call_file), nullptr, nullptr);
        line = static_cast<int>(number_of(scope, DW_AT_call_line));
      }
    }
  }
  return source != nullptr && line > 0
             ? std::filesystem::path(source).filename().string() + ":" + std::to_string(line)
             : "";
}

/// Asks each unit, as Clang writes no index of addresses.
std::string line_at(Dwfl_Module* module, Dwarf_Addr address) {
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, address - bias) > 0) {
      return line_in_unit(*unit, address - bias);
    }
  }
  return "";
}

Dwfl_Module* module_of(const std::string& file) {
  static std::map<std::string, std::pair<Session, Dwfl_Module*>> opened;
  if (!opened.contains(file)) {
    Session session = begin_session();
    Dwfl_Module* module = dwfl_report_elf(session.get(), "", file.c_str(), -1, 0, true);
    dwfl_report_end(session.get(), nullptr, nullptr);
    opened.try_emplace(file, std::move(session), module);
  }
  return opened.at(file).second;
}

bool is_part_of_mpi(const std::string& file) {
  Dwarf_Addr bias = 0;
  Elf* elf = dwfl_module_getelf(module_of(file), &bias);
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  GElf_Shdr header;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    const char* name = elf_strptr(elf, names, gelf_getshdr(section, &header)->sh_name);
    if (name != nullptr && std::string_view(name) == MINIMPI_MARK_SECTION) {
      return true;
    }
  }
  return false;
}

std::string describe_code(const std::string& file, std::uint64_t offset) {
  Dwfl_Module* module = module_of(file);
  Dwarf_Addr bias = 0;
  Elf* elf = dwfl_module_getelf(module, &bias);
  GElf_Phdr part;
  for (int index = 0; gelf_getphdr(elf, index, &part) != nullptr; ++index) {
    if (part.p_type == PT_LOAD && offset - part.p_offset < part.p_filesz) {
      const Dwarf_Addr address = offset - part.p_offset + part.p_vaddr + bias;
      return function_at(module, address) + "\t" + line_at(module, address);
    }
  }
  return "\t";
}

int add_frame(Dwfl_Frame* frame, void* list) {
  constexpr std::size_t most_frames = 64;
  auto& addresses = *static_cast<std::vector<std::string>*>(list);
  Dwarf_Addr address = 0;
  bool was_interrupted = false;
  if (!dwfl_frame_pc(frame, &address, &was_interrupted) || addresses.size() == most_frames) {
    return DWARF_CB_ABORT;
  }
  addresses.push_back(std::to_string(address + (was_interrupted ? 1 : 0)));
  return DWARF_CB_OK;
}

/// Stops the process for a moment, with ptrace. Unlike a signal, that cuts no sleep short.
std::string stack_of(pid_t process) {
  const Session session = begin_session();
  std::vector<std::string> addresses;
  if (dwfl_linux_proc_report(session.get(), process) == 0 &&
      dwfl_report_end(session.get(), nullptr, nullptr) == 0 &&
      dwfl_linux_proc_attach(session.get(), process, false) == 0) {
    dwfl_getthread_frames(session.get(), process, add_frame, &addresses);
  }
  return boost::join(addresses, " ");
}

}  // namespace
}  // namespace minimpi

int main() {
  std::set_new_handler([] { _exit(1); });  // The report then goes without lines.
  unsetenv("DEBUGINFOD_URLS");             // libdw would ask these servers.
  std::string question;
  std::uint64_t number = 0;
  std::string file;
  while (std::cin >> question >> number && std::getline(std::cin, file)) {
    if (question == "mpi") {
      std::cout << (minimpi::is_part_of_mpi(file.substr(1)) ? "yes\n" : "\n");
    } else if (question == "code") {
      std::cout << minimpi::describe_code(file.substr(1), number) << '\n';
    } else {
      std::cout << minimpi::stack_of(static_cast<pid_t>(number)) << '\n';
    }
  }
}
