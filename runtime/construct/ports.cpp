// Ports and published names. A caller leaves an entry in the registry, and whoever accepts on the
// port replaces it with an answer; the two then swap invitations.
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "construct/calls.hpp"
#include "construct/meeting.hpp"
#include "construct/processes.hpp"
#include "construct/registry.hpp"
#include "message/progress.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

constexpr const char* one_launcher_only = "only processes of one mpiexec can reach each other";

/// No two jobs that run at one time have the same.
std::uint64_t job_identity() {
  struct stat segment{};
  fstat(job.segment->descriptor(), &segment);
  return segment.st_ino;
}

/// Unique in the job, and starts with the process.
std::string new_ticket() {
  static std::uint64_t tickets = 0;
  return text(number_of(job.process), ":", tickets++);
}

void check_open(const Registry& registry, const std::string& port) {
  if (!registry.find("port " + port)) {
    fail(MPI_ERR_PORT, "the port \"", port, "\" is not open in this job; ", one_launcher_only);
  }
}

void check_name_length(const std::string& name, const char* parameter) {
  if (name.size() >= MPI_MAX_PORT_NAME) {
    fail(MPI_ERR_ARG, parameter, " has ", name.size(), " characters; the limit is ",
         MPI_MAX_PORT_NAME - 1);
  }
}

/// Tries `attempt(registry)` after each change, until it gives a value.
template <class Attempt>
std::string wait_for_entry(Attempt attempt) {
  while (true) {
    const std::uint64_t version = Registry::version();
    if (Registry registry; const std::optional<std::string> value = attempt(registry)) {
      return *value;
    }
    wait_until([&] { return Registry::version() != version; }, [](WaitReport& /*report*/) {});
  }
}

Invitation answer_call(const std::string& port, const Group& local) {
  const std::string ticket = wait_for_entry([&](Registry& registry) {
    check_open(registry, port);
    std::optional<std::string> caller = registry.find("call " + port);
    if (caller) {
      registry.erase("call " + port, *caller);
      registry.add("answer " + *caller, text(number_of(job.process)));
    }
    return caller;
  });
  return swap_invitations(local, process_peer(process_at(std::stoi(ticket)), "call " + ticket));
}

Invitation make_call(const std::string& port, const Group& local) {
  const std::string ticket = new_ticket();
  Registry().add("call " + port, ticket);
  const std::string answer = wait_for_entry([&](Registry& registry) {
    std::optional<std::string> acceptor = registry.find("answer " + ticket);
    if (acceptor) {
      registry.erase("answer " + ticket, *acceptor);
    } else if (!registry.find("port " + port)) {
      registry.erase("call " + port, ticket);
      check_open(registry, port);
    }
    return acceptor;
  });
  return swap_invitations(local, process_peer(process_at(std::stoi(answer)), "call " + ticket));
}

template <class Meet>
Ref<Comm> meet_at_port(const char* port, MPI_Info info, int root, Comm& comm, Meet meet) {
  return accept_from_leader(comm, root, [&] {
    lookup_or_null<Info>(info);
    const std::string name = not_null(port, "port_name");
    check_name_length(name, "port_name");
    return meet(name, comm.group());
  });
}

/// A signal may interrupt the wait, before or after the first bytes.
bool receive_whole(int socket, std::span<std::byte> room) {
  while (!room.empty()) {
    const ssize_t received = TEMP_FAILURE_RETRY(recv(socket, room.data(), room.size(), 0));
    if (received <= 0) {
      errno = received == 0 ? ECONNRESET : errno;
      return false;
    }
    room = room.subspan(received);
  }
  return true;
}

}  // namespace

std::string open_port(const Info* /*info*/) {
  std::string port = text("minimpi:", job_identity(), ":", new_ticket());
  Registry().add("port " + port, "");
  return port;
}

void close_port(const std::string& port) {
  Registry registry;
  check_open(registry, port);
  registry.erase("port " + port, "");
}

Ref<Comm> comm_accept(const char* port, MPI_Info info, int root, Comm& comm) {
  return meet_at_port(port, info, root, comm, answer_call);
}

Ref<Comm> comm_connect(const char* port, MPI_Info info, int root, Comm& comm) {
  return meet_at_port(port, info, root, comm, make_call);
}

Ref<Comm> comm_join(int socket) {
  const std::array<std::uint64_t, 2> ours{job_identity(), std::uint64_t(job.process)};
  std::array<std::uint64_t, 2> theirs{};
  if (const LibraryLock::Pause pause;
      TEMP_FAILURE_RETRY(send(socket, ours.data(), sizeof ours, MSG_NOSIGNAL)) != sizeof ours ||
      !receive_whole(socket, std::as_writable_bytes(std::span(theirs)))) {
    fail_with_errno(MPI_ERR_OTHER, text("cannot greet the other end of socket ", socket));
  }
  if (theirs[0] != ours[0] || theirs[1] >= process_indices) {
    fail(MPI_ERR_UNSUPPORTED_OPERATION, "the other end of the socket is not in this job; ",
         one_launcher_only);
  }
  Comm& self = lookup<Comm>(MPI_COMM_SELF);
  return accept_together(
      self, 0,
      swap_invitations(self.group(),
                       process_peer(process_at(static_cast<int>(theirs[1])), "join")));
}

void publish_name(const std::string& service, const Info* /*info*/, const std::string& port) {
  check_name_length(service, "service_name");
  check_name_length(port, "port_name");
  Registry registry;
  if (registry.find("name " + service)) {
    fail(MPI_ERR_SERVICE, "the name \"", service, "\" is published already");
  }
  registry.add("name " + service, port);
}

void unpublish_name(const std::string& service, const Info* /*info*/, const std::string& port) {
  if (!Registry().erase("name " + service, port)) {
    fail(MPI_ERR_SERVICE, "the name \"", service, "\" is not published for that port");
  }
}

std::string lookup_name(const std::string& service, const Info* /*info*/) {
  const std::optional<std::string> port = Registry().find("name " + service);
  if (!port) {
    fail(MPI_ERR_NAME, "the name \"", service, "\" is not published in this job; ",
         one_launcher_only);
  }
  return *port;
}

}  // namespace minimpi
