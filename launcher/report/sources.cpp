#include "report/sources.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#define MINIMPI_NO_LAYER
#include <minimpi/layer.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>

#include "protocol/own_code.h"

namespace minimpi {
namespace {

/// Also answers for a file that has no debugging information of its own, unless it is the system's:
/// unpacking that of the C library would take longer than all the rest.
int find_debug_file(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base,
                    const char* file, const char* link, GElf_Word checksum, char** found) {
  return file != nullptr && std::string_view(file).starts_with("/usr/lib")
             ? -1
             : dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
}

std::string or_empty(const char* words) {
  return words != nullptr ? words : "";
}

/// As the source spells it. Empty unless the symbol is one of C++, or of a Fortran module.
std::string demangle(const std::string& symbol) {
  constexpr std::string_view module_mark = "_MOD_";
  if (const auto mark = symbol.find(module_mark);
      symbol.starts_with("__") && mark != std::string::npos) {
    return symbol.substr(2, mark - 2) + "::" + symbol.substr(mark + module_mark.size());
  }
  const std::unique_ptr<char, decltype(&std::free)> plain(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  return or_empty(plain.get());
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

std::string words_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return or_empty(dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute)));
}

template <class Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

/// Functions lie in modules, in namespaces and in each other, and libdw's own search misses those.
void list_functions(const Dwarf_Die& scope, std::vector<Dwarf_Die>& functions) {
  for_each_child(scope, [&](Dwarf_Die& child) {
    if (dwarf_tag(&child) == DW_TAG_subprogram &&
        (dwarf_hasattr(&child, DW_AT_low_pc) != 0 || dwarf_hasattr(&child, DW_AT_ranges) != 0)) {
      functions.push_back(child);
    }
    list_functions(child, functions);
  });
}

/// Adds the inlined calls that lead to the address, from the outermost on.
void descend(const Dwarf_Die& scope, Dwarf_Addr address, std::vector<Dwarf_Die>& path) {
  for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag != DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) {
      if (tag == DW_TAG_inlined_subroutine) {
        path.push_back(child);
      }
      descend(child, address, path);
    }
  });
}

class File {
 public:
  explicit File(const std::string& path)
      : module_(dwfl_report_elf(session_.get(), "", path.c_str(), -1, 0, true)) {
    dwfl_report_end(session_.get(), nullptr, nullptr);
    elf_ = dwfl_module_getelf(module_, &bias_);
    is_part_of_mpi_ = find_section(MINIMPI_MARK_SECTION) || is_mpi4py();
    own_code_ = find_section(MINIMPI_OWN_CODE_SECTION).value_or(GElf_Shdr{});
  }

  Located locate(std::uint64_t offset) {
    Located found{.places = {Place{}}, .is_part_of_mpi = is_part_of_mpi_};
    GElf_Phdr part;
    for (int index = 0; gelf_getphdr(elf_, index, &part) != nullptr; ++index) {
      if (part.p_type == PT_LOAD && offset - part.p_offset < part.p_filesz) {
        const GElf_Addr address = offset - part.p_offset + part.p_vaddr;
        found.is_part_of_mpi |= address - own_code_.sh_addr < own_code_.sh_size;
        describe(address + bias_, found);
        break;
      }
    }
    return found;
  }

 private:
  [[nodiscard]] std::optional<GElf_Shdr> find_section(std::string_view name) const {
    std::size_t names = 0;
    elf_getshdrstrndx(elf_, &names);
    GElf_Shdr header;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
      if (or_empty(elf_strptr(elf_, names, gelf_getshdr(section, &header)->sh_name)) == name) {
        return header;
      }
    }
    return std::nullopt;
  }

  /// Python finds a module by this function.
  [[nodiscard]] bool is_mpi4py() const {
    GElf_Sym symbol;
    for (int index = 1; index < dwfl_module_getsymtab(module_); ++index) {
      const char* name = dwfl_module_getsym(module_, index, &symbol, nullptr);
      if (name != nullptr && std::string_view(name) == "PyInit_MPI") {
        return true;
      }
    }
    return false;
  }

  void describe(Dwarf_Addr address, Located& found) {
    // After a dot, compilers add what they did to the function: "solve.constprop.0".
    std::string symbol = or_empty(dwfl_module_addrname(module_, address));
    symbol = symbol.substr(0, symbol.find('.'));
    found.is_main = symbol == "main" || symbol == "MAIN__";
    const std::string demangled = demangle(symbol);
    found.places[0].function = found.is_main ? "main" : demangled.empty() ? symbol : demangled;
    // Asks each unit, as Clang writes no index of addresses.
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr;
         !found.is_part_of_mpi && (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) {
      if (dwarf_haspc(unit, address - bias) > 0) {
        return add_lines(*unit, address - bias, !demangled.empty(), found);
      }
    }
  }

  std::vector<Dwarf_Die> functions_at(Dwarf_Die& unit, Dwarf_Addr address) {
    const auto [entry, is_new] = functions_.try_emplace(dwarf_dieoffset(&unit));
    if (is_new) {
      list_functions(unit, entry->second);
    }
    std::vector<Dwarf_Die> path;
    for (Dwarf_Die& function : entry->second) {
      if (path.empty() && dwarf_haspc(&function, address) > 0) {
        path.push_back(function);
        descend(function, address, path);
      }
    }
    return path;
  }

  void add_lines(Dwarf_Die& unit, Dwarf_Addr address, bool is_named, Located& found) {
    const std::string outermost = found.places[0].function;
    const std::filesystem::path folder = words_of(unit, DW_AT_comp_dir);
    Dwarf_Files* sources = nullptr;
    dwarf_getsrcfiles(&unit, &sources, nullptr);
    Dwarf_Line* entry = dwarf_getsrc_die(&unit, address);
    const char* source = dwarf_linesrc(entry, nullptr, nullptr);
    int line = 0;
    dwarf_lineno(entry, &line);

    const auto add = [&](const std::string& function) {
      const std::string path = source != nullptr ? (folder / source).lexically_normal() : "";
      if (!is_library_header(path)) {
        found.places.push_back({{}, function, path, source != nullptr ? line : 0});
      }
    };
    found.places.clear();
    std::vector<Dwarf_Die> path = functions_at(unit, address);
    if (path.empty()) {
      add(outermost);
    }
    for (; !path.empty(); path.pop_back()) {
      Dwarf_Die& function = path.back();
      const std::string linked = demangle(words_of(function, DW_AT_linkage_name));
      const std::string name = linked.empty() ? words_of(function, DW_AT_name) : linked;
      add(path.size() == 1 && (is_named || name.empty()) ? outermost : name);
      if (dwarf_hasattr_integrate(&function, DW_AT_main_subprogram) != 0) {
        found.is_main = true;  // Fortran's main program, which may be inlined into C's main.
        return;
      }
      source = dwarf_filesrc(sources, number_of(function, DW_AT_call_file), nullptr, nullptr);
      line = static_cast<int>(number_of(function, DW_AT_call_line));
    }
  }

  Session session_ = begin_session();
  Dwfl_Module* module_;
  Elf* elf_ = nullptr;
  Dwarf_Addr bias_ = 0;
  bool is_part_of_mpi_ = false;
  /// What `mpicc --check` has linked in.
  GElf_Shdr own_code_{};
  /// By the offset of their unit.
  std::map<Dwarf_Off, std::vector<Dwarf_Die>> functions_;
};

}  // namespace

Session begin_session() {
  static constexpr Dwfl_Callbacks callbacks{dwfl_linux_proc_find_elf, find_debug_file,
                                            dwfl_offline_section_address, nullptr};
  return {dwfl_begin(&callbacks), dwfl_end};
}

Located locate(const std::string& file, std::uint64_t offset) {
  static std::map<std::string, File> opened;
  return opened.try_emplace(file, file).first->second.locate(offset);
}

}  // namespace minimpi
