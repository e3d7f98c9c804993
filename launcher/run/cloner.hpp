// The supervisor's side of protocol/cloning.hpp. It lasts from run to run.
#pragma once

#include <optional>

#include "protocol/cloning.hpp"
#include "system/descriptor.hpp"

namespace minimpi {

class Cloner {
 public:
  /// For the child that is about to become the first rank of the first run.
  void ask_for_model() const;
  /// For the supervisor, once it has forked that child.
  void note_asked();
  [[nodiscard]] bool has_asked() const { return has_asked_; }

  /// Its id, or 0 while there is none.
  pid_t model();
  /// Nothing if the rank must be started in the usual way.
  std::optional<pid_t> clone(const CloneOrder& order);

 private:
  Pipe orders_;
  Pipe answers_;
  bool has_asked_ = false;
  std::optional<pid_t> model_;
};

}  // namespace minimpi
