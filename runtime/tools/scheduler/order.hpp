// Counts the actions on each window and file, so that a place in their order is a number.
#pragma once

#include "tools/scheduler/choice.hpp"

namespace minimpi {

/// What all processes know of one window or file. Two may share this, which does no harm.
struct ActionLog {
  int count;
  /// The latest action, and the latest of another process than that one's.
  struct Action {
    ProcessIndex process;
    Origin origin;
  };
  std::array<std::optional<Action>, 2> latest;

  static ActionLog& of(const SharedAction& action);

  /// For the current call.
  void add();
  /// Where the current call would come now.
  [[nodiscard]] Telling tell() const;
};

}  // namespace minimpi
