#include "run/worlds.hpp"

#include <unistd.h>

#include "run/executable.hpp"
#include "run/stand_ins.hpp"
#include "segment/presence.hpp"

namespace minimpi {

ProcessIndex Worlds::start(const std::vector<Program>& programs, std::string_view greeting) {
  std::vector<std::string> paths;
  long long size = 0;
  for (const Program& program : programs) {
    paths.push_back(find_executable(program.words[0], program.directory));
    size += program.count;
    refuse_built_in_mpi(program.words[0], paths.back());
  }
  Presence::of_launcher(segment_.descriptor()).take();
  const int world = worlds_;
  const int first = world == 0 ? 0 : admissions_.admit(size, world, !plan_.records_calls());
  ++worlds_;
  int next = first;
  for (std::size_t appnum = 0; appnum < programs.size(); ++appnum) {
    for (int copy = 0; copy < programs[appnum].count; ++copy) {
      const ProcessIndex index = process_at(next++);
      ProcessRecord& record = segment_.record(index);
      record.world_start = first;
      record.world_size = static_cast<int>(size);
      record.appnum = static_cast<int>(appnum);
      record.program_size = programs[appnum].count;
      record.greeting.assign(greeting);
      processes_.add({index, world, number_of(index) - first, &record, &segment_.mailbox(index), 0,
                      world == 0 && plan_.debugged_ranks.contains(index), false,
                      segment_.descriptor()});
    }
  }
  if (world > 0) {
    segment_.header().live_processes += static_cast<int>(size);
  }
  for (int number = first; number < next; ++number) {
    Process& process = processes_[process_at(number)];
    const int appnum = process.record->appnum;
    process.child =
        starter_.start(process, programs[appnum], paths[appnum], streams_.open(process));
  }
  return process_at(first);
}

void Worlds::adopt_parent() {
  constexpr ProcessIndex index = process_at(0);
  ProcessRecord& record = segment_.record(index);
  processes_.add({index, worlds_++, 0, &record, &segment_.mailbox(index), record.pid, false, true});
  Header& header = segment_.header();
  header.settings.launcher = getpid();
  header.settings.cores = usable_cores();
  ++header.launcher_bell;
  futex_wake_all(header.launcher_bell);
}

void Worlds::release_parent() {
  const Process& parent = processes_[process_at(0)];
  if (!parent.is_adopted || !parent.is_live()) {
    return;
  }
  if (Errand& errand = parent.record->errand; errand.posted() == Errand::Kind::fail) {
    errand.answer();
  } else {
    kill(parent.child, SIGTERM);
  }
}

bool Worlds::is_any_child_live() const {
  return std::ranges::any_of(
      processes_, [](const Process& process) { return process.is_live() && !process.is_adopted; });
}

void Worlds::signal_all(int number) const {
  // These two would end a wrapper script, though they are meant for its program.
  const bool reaches_wrappers = number != SIGUSR1 && number != SIGUSR2;
  for (const Process& process : processes_) {
    if (process.is_live() && !process.is_adopted) {
      if (reaches_wrappers && process.program() != process.child) {
        kill(process.child, number);
      }
      process.signal_program(number);
    }
  }
}

void Worlds::ask_to_save() const {
  for (const Process& process : processes_) {
    if (process.is_live() && !process.is_adopted) {
      if (process.program() != process.child) {
        kill(process.child, status_of(process.child).dies_of(SIGTERM) ? SIGSTOP : SIGTERM);
      }
      process.signal_program(SIGTERM);
    }
  }
}

void Worlds::end_wrappers() const {
  for (const Process& process : processes_) {
    if (process.is_live() && !process.is_adopted && process.program() != process.child &&
        status_of(process.child).dies_of(SIGTERM)) {
      kill(process.child, SIGTERM);
      kill(process.child, SIGCONT);
    }
  }
}

}  // namespace minimpi
