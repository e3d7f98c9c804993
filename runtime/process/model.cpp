#include "process/model.hpp"

#include <link.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "protocol/cloning.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

/// Another library may have started before us, and have read its rank, opened a file or made a
/// thread.
bool has_only_known_libraries() {
  const auto is_unknown = [](dl_phdr_info* library, std::size_t /*size*/, void* /*unused*/) {
    static constexpr auto known = std::to_array<std::string_view>(
        {"linux-vdso.", "ld-linux", "libc.", "libm.", "libmvec.", "libdl.", "librt.", "libpthread.",
         "libgcc_s.", "libstdc++.", "libgfortran.", "libquadmath.", "libmpi_abi.",
         "libmpifort_abi.", "libminimpi_commons.", "libminimpi_heap."});
    std::string_view name = library->dlpi_name;
    name.remove_prefix(name.rfind('/') + 1);
    return static_cast<int>(!name.empty() && std::ranges::none_of(known, [&](auto start) {
      return name.starts_with(start);
    }));
  };
  struct stat threads{};  // A folder has two links, and one for each folder in it.
  return dl_iterate_phdr(is_unknown, nullptr) == 0 && std::getenv("LD_AUDIT") == nullptr &&
         stat("/proc/self/task", &threads) == 0 && threads.st_nlink == 3;
}

/// As fork(), but the new process is a child of our parent. fork() also tells the C library the new
/// thread's id, and the kernel where its robust mutexes are listed.
pid_t fork_sibling() {
  pid_t* own_id = nullptr;
  void* mutexes = nullptr;
  std::size_t mutexes_size = 0;
  if (prctl(PR_GET_TID_ADDRESS, &own_id) != 0 || own_id == nullptr || *own_id != getpid() ||
      syscall(SYS_get_robust_list, 0, &mutexes, &mutexes_size) != 0) {
    return -1;
  }
  const pid_t parent = getppid();
  // x86-64 and AArch64 take the last two in opposite orders, and ignore the other one.
  const auto sibling = static_cast<pid_t>(
      syscall(SYS_clone, CLONE_PARENT | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | SIGCHLD,
              nullptr, nullptr, own_id, own_id));
  if (sibling == 0) {
    syscall(SYS_set_robust_list, mutexes, mutexes_size);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) {
      _exit(1);
    }
  }
  return sibling;
}

/// Returns only in a clone.
void serve_as_model(int orders, int answers, int segment) {
  for (const int first_runs : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, segment}) {
    close(first_runs);
  }
  static CloneOrder order;  // The environment will point into it.
  while (receive_value(orders, order)) {
    const std::span files(order.files.data(), order.file_count);
    const pid_t clone = take_files(getppid(), files) ? fork_sibling() : -1;
    if (clone == 0) {
      for (auto& variable : order.variables) {
        if (variable[0] != '\0') {
          putenv(variable.data());
        }
      }
      return;
    }
    send_value(answers, clone);
    for (const PassedFile& file : files) {
      close(file.to);
    }
  }
  _exit(0);
}

}  // namespace

void leave_model() {
  const char* const pipes = std::getenv(model_variable);
  const char* const place = std::getenv(job_variable);
  int orders = 0;
  int answers = 0;
  pid_t launcher = 0;
  int segment = 0;
  if (pipes == nullptr || std::sscanf(pipes, "%d %d", &orders, &answers) != 2 || place == nullptr ||
      std::sscanf(place, "%d %d", &launcher, &segment) != 2 || launcher != getppid()) {
    return;
  }
  unsetenv(model_variable);
  sigset_t all{};
  sigset_t earlier{};
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &earlier);  // The terminal's signals are not for the model.
  const pid_t model = has_only_known_libraries() ? fork_sibling() : -1;
  if (model == 0) {
    serve_as_model(orders, answers, segment);
  } else {
    send_value(answers, model);
  }
  close(orders);
  close(answers);
  sigprocmask(SIG_SETMASK, &earlier, nullptr);
}

}  // namespace minimpi
