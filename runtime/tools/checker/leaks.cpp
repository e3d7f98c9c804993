// Finds what the program still holds when MPI ends: requests never completed, objects never freed.
#include <algorithm>
#include <unordered_map>

#include "message/receive.hpp"
#include "tools/checker/checker.hpp"
#include "tools/checker/finding.hpp"

namespace minimpi {
namespace {

/// Requests keep their origin themselves.
bool is_made_handle(const Parameter& parameter) {
  return parameter.sort == Parameter::Sort::handle && parameter.kind != Kind::request &&
         parameter.direction == Parameter::Direction::result && !parameter.is_array;
}

bool hears_from_others(const Traits& traits) {
  return traits.receives || traits.is_collective;
}

class LeakChecker final : public Observer {
 public:
  void on_return(const Call& call, int code) override {
    if (hears_from_others(call.traits())) {
      report_freed_receives(Severity::warning);
    }
    if (code != MPI_SUCCESS || call.traits().lends) {
      return;
    }
    for (const Argument& argument : call.arguments()) {
      if (is_made_handle(*argument.parameter) && argument.value != 0) {
        const std::uintptr_t handle = *as_handle<const std::uintptr_t*>(argument.value);
        made_[handle % HandleTable::capacity] = {handle, call.origin()};
      }
    }
  }

  void on_abandon(Request& request) override {
    if (dynamic_cast<Receive*>(&request) != nullptr && !request.status.is_cancelled) {
      freed_receives_.emplace_back(CallMark::of(request.origin), CallMark::current());
    }
  }

  void on_conclude(Request& request) override {
    if (hears_from_others(traits_of(request.origin.function))) {
      report_freed_receives(Severity::warning);
    }
  }

  void on_exposure_end(Window& /*window*/) override { report_freed_receives(Severity::warning); }

  void on_stop() override {
    report_freed_receives(Severity::error);
    handles.for_each([&](const Object& object, Kind kind) {
      const auto found = made_.find(object.handle() % HandleTable::capacity);
      if (kind == Kind::request) {
        report_request(static_cast<const Request&>(object));
      } else if (found != made_.end() && std::cmp_equal(found->second.handle, object.handle())) {
        const CallMark maker = CallMark::of(found->second.origin);
        kind == Kind::message
            ? report(FindingKind::unreceived, Severity::error,
                     sentence("never received the message of ", maker))
            : report(FindingKind::leak, Severity::warning,
                     sentence("never freed the ", noun_of(kind), " from ", maker));
      }
    });
  }

 private:
  struct Made {
    std::uintptr_t handle;
    Origin origin;
  };

  /// A later message may tell the program that such a receive is over. Without one, nothing does.
  void report_freed_receives(Severity severity) {
    for (const auto& [receive, free] : std::exchange(freed_receives_, {})) {
      report(FindingKind::request_freed, severity,
             sentence("freed the request of ", receive, " in ", free,
                      ", and so cannot know when the data is there"));
    }
  }

  static void report_request(const Request& request) {
    if (request.is_inactive()) {
      report(FindingKind::leak, Severity::warning,
             sentence("never freed the request from ", CallMark::of(request.origin)));
    } else {
      report(FindingKind::request_pending, Severity::error,
             sentence("never completed the request of ", CallMark::of(request.origin)),
             "each request needs an MPI_Wait, or an MPI_Test that succeeds");
    }
  }

  /// By index in the handle table, so that it grows no larger than that.
  std::unordered_map<std::uintptr_t, Made> made_;
  std::vector<std::pair<CallMark, CallMark>> freed_receives_;
};

}  // namespace

Observer& make_leak_checker() {
  return *new LeakChecker;
}

}  // namespace minimpi
