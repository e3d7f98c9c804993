// Spawning. The launcher starts the processes; the parents' root then leaves an invitation in each
// one's inbox, so nobody waits for the children to reach MPI_Init.
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <filesystem>

#include "collective/calls.hpp"
#include "construct/calls.hpp"
#include "construct/meeting.hpp"
#include "construct/parting.hpp"
#include "construct/processes.hpp"
#include "message/buffered.hpp"
#include "protocol/spawn.hpp"

namespace minimpi {
namespace {

void check_local_host(const std::string& host) {
  std::array<char, HOST_NAME_MAX + 1> ours{};
  gethostname(ours.data(), HOST_NAME_MAX);
  if (host != ours.data() && host != "localhost" && host != "127.0.0.1") {
    fail(MPI_ERR_SPAWN, "host is \"", host,
         "\", which would need a second launcher; minimpi runs on this machine only");
  }
}

std::vector<std::string> split_at(char separator, const std::string& list) {
  std::vector<std::string> parts;
  boost::split(parts, list, [&](char sign) { return sign == separator; });
  return parts;
}

/// `directories` is a list with colons between.
std::string find_in_path(const std::string& directories, const std::string& command) {
  for (const auto& directory : split_at(':', directories)) {
    const std::filesystem::path path = std::filesystem::path(directory) / command;
    if (access(path.c_str(), X_OK) == 0) {
      return std::filesystem::absolute(path);
    }
  }
  return command;
}

/// The most processes up to `most` that the key "soft" allows. It lists a, a:b or a:b:step.
int soft_count(const std::string& soft, int most) {
  Count best = 0;
  for (const std::string& range : split_at(',', soft)) {
    std::vector<Count> numbers;
    for (std::string word : split_at(':', range)) {
      boost::trim(word);
      int number = 0;
      const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
      if (error != std::errc{} || *end != '\0' || numbers.size() == 3 ||
          (numbers.size() == 2 && number == 0)) {
        fail(MPI_ERR_INFO_VALUE, "soft is \"", soft, "\"; it must be a list such as 1,4:16:2");
      }
      numbers.push_back(number);
    }
    const Count first = numbers[0];
    const Count last = numbers.size() > 1 ? numbers[1] : first;
    const Count step = numbers.size() > 2 ? numbers[2] : 1;
    const auto [low, high] = step > 0 ? std::pair(first, last) : std::pair(last, first);
    for (Count count = std::min<Count>({high, most, max_processes}); count >= low && count > best;
         --count) {
      best = (count - first) % step == 0 ? count : best;
    }
  }
  if (best == 0) {
    fail(MPI_ERR_SPAWN, "soft is \"", soft, "\", which allows no number from 1 to ", most);
  }
  return static_cast<int>(best);
}

std::string errhandler_in(const Hints& hints) {
  const std::string* given = hints.find("mpi_initial_errhandler");
  std::string name(given != nullptr ? boost::to_lower_copy(*given) : errhandler_names[0]);
  if (std::ranges::count(errhandler_names, name) == 0) {
    fail(MPI_ERR_INFO_VALUE, "mpi_initial_errhandler is \"", name,
         "\"; it must be mpi_errors_are_fatal, mpi_errors_abort or mpi_errors_return");
  }
  return name;
}

Program describe_program(const char* command, char** arguments, int count, MPI_Info info) {
  if (count < 1) {
    fail(MPI_ERR_ARG, "maxprocs is ", count, "; it must be 1 or more");
  }
  Program program{count, {not_null(command, "command")}};
  for (; arguments != nullptr && *arguments != nullptr; ++arguments) {
    program.words.emplace_back(*arguments);
  }
  const Hints& hints = hints_of(lookup_or_null<Info>(info));
  if (const std::string* host = hints.find("host")) {
    check_local_host(*host);
  }
  if (const std::string* path = hints.find("path")) {
    program.words[0] = find_in_path(*path, program.words[0]);
  }
  if (const std::string* directory = hints.find("wdir")) {
    program.directory = *directory;
  }
  if (const std::string* soft = hints.find("soft")) {
    program.count = soft_count(*soft, count);
  }
  program.environment.emplace_back(errhandler_variable, errhandler_in(hints));
  return program;
}

/// It names the child, as an invitation that one never read may reach the next in its home.
std::string parents_topic(ProcessIndex child) {
  return text("parents of ", number_of(child));
}

Invitation start_children(std::vector<Program> programs, int total, const Group& parents) {
  const Context context = take_contexts();
  const int first = spawn_world({std::move(programs), text(number_of(job.process))});
  Invitation children{context, processes_from(process_at(first), total)};
  for (const ProcessIndex child : children.processes) {
    Invitation{children.context, parents.processes()}.send(
        process_peer(child, parents_topic(child)));
  }
  return children;
}

}  // namespace

Ref<Comm> comm_spawn(const char* command, char** arguments, int count, MPI_Info info, int root,
                     Comm& comm, int* codes) {
  // NOLINTNEXTLINE(*-const-cast): the standard leaves const off the list, which is only read
  return comm_spawn_multiple(1, const_cast<char**>(&command), &arguments, &count, &info, root, comm,
                             codes);
}

Ref<Comm> comm_spawn_multiple(int programs, char** commands, char*** arguments, const int* counts,
                              const MPI_Info* infos, int root, Comm& comm, int* codes) {
  int total = 0;
  // The stretches of the codes whose processes the key "soft" leaves out: start, then length.
  std::vector<std::array<int, 2>> left_out;
  const auto set_codes = [&](int code) {
    total = broadcast_value(total, root, comm);
    left_out = broadcast_items(std::move(left_out), root, comm);
    if (codes != MPI_ERRCODES_IGNORE) {
      std::fill_n(codes, total, code);
      for (const auto& [start, length] : left_out) {
        std::fill_n(codes + start, length, MPI_ERR_SPAWN);
      }
    }
  };
  comm.intra().checked_peer(root, "root", MPI_ERR_ROOT);
  try {
    Ref<Comm> children = accept_from_leader(comm, root, [&] {
      if (programs < 1) {
        fail(MPI_ERR_ARG, "count is ", programs, "; it must be 1 or more");
      }
      for (const int count : array_of(counts, programs, "array_of_maxprocs")) {
        total += std::clamp(count, 0, INT_MAX - total);
      }
      std::vector<Program> described;
      described.reserve(programs);
      Count asked = 0;
      Count granted = 0;
      for (int index = 0; index < programs; ++index) {
        described.push_back(describe_program(not_null(commands, "array_of_commands")[index],
                                             arguments != nullptr ? arguments[index] : nullptr,
                                             counts[index],
                                             not_null(infos, "array_of_info")[index]));
        const int fewer = counts[index] - described.back().count;
        asked += counts[index];
        granted += described.back().count;
        if (fewer > 0 && asked <= total) {
          left_out.push_back({static_cast<int>(asked) - fewer, fewer});
        }
      }
      return start_children(std::move(described),
                            static_cast<int>(std::min<Count>(granted, max_processes)),
                            comm.group());
    });
    set_codes(MPI_SUCCESS);
    return children;
  } catch (const Error&) {
    set_codes(MPI_ERR_SPAWN);
    throw;
  }
}

MPI_Comm comm_get_parent() {
  // Once the program has freed it, the handle is no longer valid.
  static std::optional<MPI_Comm> handle;
  const std::string greeting(job.record->greeting.view());
  if (!handle && !greeting.empty()) {
    Invitation parents = Invitation::receive(
        process_peer(process_at(std::stoi(greeting)), parents_topic(job.process)));
    const Ref<Comm> parent = make<Comm>(make<Group>(world_processes()), parents.context,
                                        make<Group>(std::move(parents.processes)));
    parent->name = "MPI_COMM_PARENT";
    parent->errhandler = &lookup<Errhandler>(initial_errhandler());
    handle = publish<MPI_Comm>(parent.get());
  }
  return handle && find<Comm>(*handle) != nullptr ? *handle : MPI_COMM_NULL;
}

void comm_disconnect(MPI_Comm& handle) {
  Comm& comm = lookup<Comm>(handle);
  if (!comm.is_predefined()) {
    flush_buffer(comm);
    part(comm.whole(), [&](const Comm& other) { return &other == &comm; });
    let_messages_leave();
  }
  comm_free(handle);
}

}  // namespace minimpi
