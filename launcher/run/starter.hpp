// Makes the process of one rank.
#pragma once

#include <sys/resource.h>

#include <csignal>
#include <string>
#include <vector>

#include "job/plan.hpp"
#include "job/processes.hpp"
#include "run/cloner.hpp"
#include "run/streams.hpp"
#include "system/descriptor.hpp"

namespace minimpi {

class Starter {
 public:
  /// `signal_mask` is the one that the launcher itself was started with. `cloner` may be null.
  Starter(const JobPlan& plan, const Segment& segment, const sigset_t& signal_mask, Cloner* cloner);
  Starter(const Starter&) = delete;
  Starter& operator=(const Starter&) = delete;
  ~Starter();

  /// Forks. If the program at `path` cannot be run, the child says so in an errand.
  [[nodiscard]] pid_t start(const Process& process, const Program& program, const std::string& path,
                            const Streams::Ends& ends) const;

 private:
  [[nodiscard]] Environment own_variables(const Process& process) const;
  [[nodiscard]] CloneOrder order_for(const Process& process, const Streams::Ends& ends) const;
  void set_streams(const Process& process, const Streams::Ends& ends) const;
  void set_signals(const Process& process) const;
  void set_variables(const Process& process, const Program& program) const;
  void become(const Process& process, const Program& program, const std::string& path) const;

  const JobPlan& plan_;
  const Segment& segment_;
  sigset_t signal_mask_;
  Cloner* cloner_;
  rlimit file_limit_{};
  Descriptor no_input_;
  std::vector<int> cores_;
};

}  // namespace minimpi
