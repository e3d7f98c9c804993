// Finds accesses to a window that conflict. Each target has a log, in shared memory, of the
// accesses to it that are not complete; an origin compares a new access with those.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "rma/calls.hpp"
#include "tools/checker/checker.hpp"
#include "tools/checker/finding.hpp"
#include "tools/shared/tool_policy.hpp"

namespace minimpi {
namespace {

enum class EpochSort : std::uint8_t { fence, start, lock };

struct OpenAccess {
  AddressRange range;
  CallMark call;
  /// The handle of the basic type if it is atomic, else 0.
  int atomic_type;
  std::uint32_t fences_before;
  EpochSort epoch;
  bool is_write;

  [[nodiscard]] bool conflicts_with(const OpenAccess& other) const {
    return range.overlaps(other.range) && epoch == other.epoch && (is_write || other.is_write) &&
           (atomic_type == 0 || atomic_type != other.atomic_type);
  }
};

struct AccessLog {
  std::size_t count;
  std::array<OpenAccess, most_runs_compared> entries;

  std::span<OpenAccess> used() { return std::span(entries).first(count); }

  template <class Test>
  void erase_if(Test is_over) {
    count -= std::ranges::remove_if(used(), is_over).size();
  }
};

static_assert(sizeof(AccessLog) <= access_log_bytes);

/// Holds a target's log for as long as it lives.
struct HeldLog {
  HeldLog(const Window& window, int rank)
      : hold(window.control(rank).update_lock, window.comm->group()),
        log(*reinterpret_cast<AccessLog*>(window.notes(rank))) {}

  BriefHold hold;
  AccessLog& log;
};

void check_types(const Buffer& from, const char* from_name, const Buffer& to, const char* to_name) {
  if (const TypeSignature signature = TypeSignature::of(from); !signature.fits(to)) {
    report(FindingKind::type_mismatch, Severity::error,
           sentence("called ", CallMark::current(), " with ", signature, " at the ", from_name,
                    ", but ", TypeSignature::of(to), " at the ", to_name));
  }
}

/// What is wrong with the memory under this rank's part of the window, if anything.
std::optional<Sentence> find_memory_fault(const Window& window) {
  const WindowMember& own = window.members[window.comm->rank()];
  if (window.flavor != MPI_WIN_FLAVOR_CREATE || own.size == 0) {
    return std::nullopt;
  }
  const auto into_page = static_cast<Count>(handle_number(own.base) % sysconf(_SC_PAGESIZE));
  if (is_on_dead_stack(own.base)) {
    return sentence("called ", CallMark::current(),
                    " on a window over a local variable of a function that has returned");
  }
  if (msync(own.base - into_page, own.size + into_page, MS_ASYNC) != 0) {
    return sentence("called ", CallMark::current(), " on a window whose ", own.size,
                    own.size == 1 ? " byte" : " bytes", " are not all allocated memory");
  }
  return std::nullopt;
}

class WindowChecker final : public Observer {
 public:
  void on_window_free(Window& window) override {
    if (const auto fault = find_memory_fault(window)) {
      report(FindingKind::window_memory, Severity::warning, *fault);  // Its last epoch is over.
    }
    states_.erase(&window);
  }

  void on_access(Window& window, const WindowAccess& access) override {
    if (access.taken.type != nullptr) {
      check_types(access.taken, "origin", access.target, "target");
    }
    if (access.returned.type != nullptr) {
      check_types(access.target, "target", access.returned, "origin");
    }
    // An access with a request is complete, at the origin, once the request is.
    const bool has_request = Call::current().traits().until == Until::request_completes;
    if (!has_request) {
      watch(window, access.rank, access.taken);
      latest_fetch_ = {&window, access.rank, access.returned};
    }
    // If it fetches, it is then over at the target too.
    log_access(window, access, !has_request || access.returned.type == nullptr);
  }

  void on_return(const Call& /*call*/, int code) override {
    const auto [window, rank, buffer] = std::exchange(latest_fetch_, {});
    if (window != nullptr && code == MPI_SUCCESS) {
      watch(*window, rank, buffer);
    }
  }

  void on_accesses_complete(Window& window, int rank) override {
    WindowState& state = states_[&window];
    const auto is_meant = [&](int target) { return rank == Window::all_ranks || target == rank; };
    std::erase_if(state.buffers, [&](const OriginBuffer& watched) {
      if (is_meant(watched.rank) && checksum_of(watched.buffer) != watched.checksum) {
        report(FindingKind::buffer_changed, Severity::error,
               sentence("changed the buffer of ", watched.call, " before ", CallMark::current(),
                        " completed the access"));
      }
      return is_meant(watched.rank);
    });
    for (const int target : std::set(state.locked_targets)) {
      if (is_meant(target)) {
        state.locked_targets.erase(target);
        HeldLog(window, target).log.erase_if([](const OpenAccess& open) {
          return open.epoch == EpochSort::lock && open.call.process == job.process;
        });
      }
    }
  }

  void on_exposure_end(Window& window) override {
    if (const auto fault = find_memory_fault(window)) {
      report(FindingKind::window_memory, Severity::error, *fault);
    }
    if (window.posted) {
      HeldLog(window, window.comm->rank()).log.erase_if([](const OpenAccess& open) {
        return open.epoch == EpochSort::start;
      });
    } else {
      ++states_[&window].fences;
    }
  }

 private:
  struct OriginBuffer {
    int rank;
    Buffer buffer;
    Ref<Datatype> type;
    std::uint64_t checksum;
    CallMark call;
  };

  struct WindowState {
    std::uint32_t fences = 0;
    std::vector<OriginBuffer> buffers;
    std::set<int> locked_targets;
  };

  void watch(const Window& window, int rank, const Buffer& buffer) {
    std::vector<OriginBuffer>& buffers = states_[&window].buffers;
    if (buffer.type != nullptr && buffers.size() < most_runs_compared) {
      buffers.push_back({rank, buffer, buffer.type, checksum_of(buffer), CallMark::current()});
    }
  }

  void log_access(const Window& window, const WindowAccess& access, bool stays_open) {
    WindowState& state = states_[&window];
    const WindowMember& member = window.members[access.rank];
    OpenAccess ours{{},
                    CallMark::current(),
                    access.op != nullptr ? access.target.type->sole_predefined()->handle() : 0,
                    state.fences,
                    member.is_started ? EpochSort::start : EpochSort::fence,
                    access.taken.type != nullptr};
    if (member.hold != SharedLock::Hold::none) {
      ours.epoch = EpochSort::lock;
      state.locked_targets.insert(access.rank);
    }
    const HeldLog held(window, access.rank);
    AccessLog& log = held.log;
    log.erase_if([&](const OpenAccess& open) {
      return open.epoch == EpochSort::fence && open.fences_before != state.fences;
    });
    const std::span earlier = log.used();
    for (const AddressRange& range : ranges_of(access.target)) {
      ours.range = range;
      const auto other = std::ranges::find_if(
          earlier, [&](const OpenAccess& open) { return ours.conflicts_with(open); });
      if (other != earlier.end()) {
        // Whether two origins' locks overlap is a matter of timing, and may be meant not to matter.
        const bool is_by_chance =
            ours.epoch == EpochSort::lock && other->call.process != job.process;
        report(
            FindingKind::window_conflict, is_by_chance ? Severity::warning : Severity::error,
            sentence("called ", ours.call, " on byte ", std::max(range.start, other->range.start),
                     " of ", named_rank(window.comm->process_of(access.rank)), ", which the ",
                     other->call, " of ", named_rank(other->call.process),
                     other->is_write ? " writes" : " reads", " in the same epoch"),
            "put a fence, flush or unlock between the two, or use accumulates");
        return;
      }
      if (stays_open && log.count < log.entries.size()) {
        log.entries[log.count++] = ours;
      }
    }
  }

  std::unordered_map<const Window*, WindowState> states_;
  /// Its buffer is filled only when the call returns.
  static inline thread_local std::tuple<const Window*, int, Buffer> latest_fetch_;
};

}  // namespace

Observer& make_window_checker() {
  return *new WindowChecker;
}

}  // namespace minimpi
