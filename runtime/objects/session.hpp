// Sessions, and the process sets that they offer. Their start and end are in bindings/lifetime.
#pragma once

#include <string>

#include "objects/errhandler.hpp"
#include "objects/group.hpp"
#include "objects/info.hpp"

namespace minimpi {

class Session : public Scope {
 public:
  static constexpr Kind kind = Kind::session;

  explicit Session(Hints in_use) : Scope(kind), hints(std::move(in_use)) {}

  Hints hints;
};

Ref<Info> session_get_info(const Session& session);
int session_get_num_psets(const Session& session, const Info* info);
void session_get_nth_pset(const Session& session, const Info* info, int n, int& room, char* name);
Ref<Info> session_get_pset_info(Session& session, const std::string& name);
Ref<Group> group_from_session_pset(Session& session, const std::string& name);

}  // namespace minimpi
