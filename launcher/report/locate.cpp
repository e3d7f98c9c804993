// The launcher's helper for reports. It is a program of its own, so that mpiexec starts without
// loading libdw. It answers each line on its standard input with a string, in the form of
// base/encoding.hpp, that holds one record:
//
//   code OFFSET FILE    a Located, for the instruction at that offset of that file
//   stack PID           the return addresses on that process's stack, innermost first
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "base/encoding.hpp"
#include "report/sources.hpp"

namespace minimpi {
namespace {

using Addresses = std::vector<std::uintptr_t>;

int add_frame(Dwfl_Frame* frame, void* list) {
  constexpr std::size_t most_frames = 64;
  auto& addresses = *static_cast<Addresses*>(list);
  Dwarf_Addr address = 0;
  bool was_interrupted = false;
  if (!dwfl_frame_pc(frame, &address, &was_interrupted) || addresses.size() == most_frames) {
    return DWARF_CB_ABORT;
  }
  addresses.push_back(address + (was_interrupted ? 1 : 0));
  return DWARF_CB_OK;
}

/// Stops the process for a moment, with ptrace. Unlike a signal, that cuts no sleep short.
Addresses stack_of(pid_t process) {
  const Session session = begin_session();
  Addresses addresses;
  if (dwfl_linux_proc_report(session.get(), process) == 0 &&
      dwfl_report_end(session.get(), nullptr, nullptr) == 0 &&
      dwfl_linux_proc_attach(session.get(), process, false) == 0) {
    dwfl_getthread_frames(session.get(), process, add_frame, &addresses);
  }
  return addresses;
}

}  // namespace
}  // namespace minimpi

int main() {
  using namespace minimpi;
  std::set_new_handler([] { _exit(1); });  // The report then goes without lines.
  unsetenv("DEBUGINFOD_URLS");             // libdw would ask these servers.
  std::string question;
  std::uint64_t number = 0;
  std::string file;
  while (std::cin >> question >> number && std::getline(std::cin, file)) {
    std::cout << encode(question == "code" ? encode(locate(file.substr(1), number))
                                           : encode(stack_of(static_cast<pid_t>(number))));
  }
}
