#include "objects/session.hpp"

#include <strings.h>

#include <array>

#include "segment/job.hpp"

namespace minimpi {
namespace {

constexpr const char* world_set = "mpi://WORLD";
constexpr const char* self_set = "mpi://SELF";
constexpr std::array process_sets{world_set, self_set};

}  // namespace

Ref<Info> session_get_info(const Session& session) {
  return make<Info>(session.hints);
}

int session_get_num_psets(const Session& /*session*/, const Info* /*info*/) {
  return process_sets.size();
}

void session_get_nth_pset(const Session& /*session*/, const Info* /*info*/, int n, int& room,
                          char* name) {
  if (n < 0 || n >= std::ssize(process_sets)) {
    fail(MPI_ERR_ARG, "n is ", n, ", but there are ", process_sets.size(), " process sets");
  }
  copy_out(process_sets[n], name, room);
}

Ref<Info> session_get_pset_info(Session& session, const std::string& name) {
  return make<Info>(Hints{{"mpi_size", text(group_from_session_pset(session, name)->size())}});
}

Ref<Group> group_from_session_pset(Session& session, const std::string& name) {
  if (strcasecmp(name.c_str(), world_set) == 0) {
    return make<Group>(world_processes(), &session);
  }
  if (strcasecmp(name.c_str(), self_set) == 0) {
    return make<Group>(std::vector{job.process}, &session);
  }
  fail(MPI_ERR_ARG, "there is no process set \"", name, "\", only ", world_set, " and ", self_set);
}

}  // namespace minimpi
