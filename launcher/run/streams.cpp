#include "run/streams.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <filesystem>
#include <fstream>
#include <span>

#include "system/descriptor.hpp"

namespace minimpi {
namespace {

using namespace std::chrono_literals;

/// Too short for a person to notice at a prompt.
constexpr auto prompt_delay = 30ms;
/// How long an unfinished line holds up others. At a terminal the user may have ended it, unseen.
constexpr Clock::duration terminal_hold = 1s;
constexpr Clock::duration file_hold = 5s;
/// How long a terminal waits for output that a seeded job keeps back. It may be a prompt.
constexpr Clock::duration seeded_hold = 250ms;
/// Past this a line is passed on in pieces, and a sink's queue makes the ranks wait.
constexpr std::size_t piece_bytes = std::size_t{1} << 16;
/// What one held source may pile up before it is stalled.
constexpr std::size_t most_held_bytes = std::size_t{1} << 24;
/// The most that Linux lets any user ask for, by default.
constexpr int widest_pipe = 1 << 20;

}  // namespace

Streams::Streams(const JobPlan& plan)
    : plan_(plan),
      ready_sources_(checked(epoll_create1(EPOLL_CLOEXEC), "cannot watch pipes")),
      keeps_seeded_order_(plan.orders_output() && plan.ranks() > 1) {
  for (int index = 0; index < 2; ++index) {
    Sink& sink = sinks_[index];
    sink.descriptor = STDOUT_FILENO + index;
    struct stat file{};
    sink.is_file = fstat(sink.descriptor, &file) == 0 && S_ISREG(file.st_mode);
    sink.is_terminal = isatty(sink.descriptor) != 0;
  }
  // One pipe for both keeps a rank's output and errors in order.
  if (is_same_file(STDOUT_FILENO, STDERR_FILENO)) {
    error_sink_ = sinks_.data();
  }
  if (std::error_code error; !plan.output_directory.empty()) {
    std::filesystem::create_directories(plan.output_directory, error);
    if (error) {
      throw Refusal(exit_bad_usage, "cannot make the output directory '", plan.output_directory,
                    "': ", error.message());
    }
  }
}

Streams::Ends Streams::open(const Process& process) {
  Ends ends{open_source(process, sinks_[0]), {}};
  if (error_sink_ != sinks_.data()) {
    ends.error = open_source(process, *error_sink_);
  }
  return ends;
}

Descriptor Streams::open_source(const Process& process, Sink& sink) {
  const std::string label = process.label();
  std::string copy_path;
  if (!plan_.output_directory.empty()) {
    copy_path = text(plan_.output_directory, "/rank-", label, ".log");
    if (!std::ofstream(copy_path)) {
      refuse_with_errno(text("cannot write '", copy_path, "'"));
    }
  }
  Pipe pipe;
  sources_.push_back({&process, std::move(pipe.reader), &sink,
                      plan_.tags_output ? text("[", label, "] ") : "", copy_path});
  // Edge-triggered events come in the order of the writes, which keeps most lines in that order.
  epoll_event event{EPOLLIN | EPOLLET, {.ptr = &sources_.back()}};
  checked(epoll_ctl(ready_sources_.number(), EPOLL_CTL_ADD, sources_.back().pipe.number(), &event),
          "cannot watch a pipe");
  return std::move(pipe.writer);
}

void Streams::carry(const Descriptor& wake, Clock::time_point until) {
  const bool was_full = is_full();
  const auto writable = [](const Sink& sink) {
    return pollfd{sink.queue.empty() ? -1 : sink.descriptor, POLLOUT, 0};
  };
  std::array watched{pollfd{was_full ? -1 : ready_sources_.number(), POLLIN, 0},
                     pollfd{wake.number(), POLLIN, 0}, writable(sinks_[0]), writable(sinks_[1])};
  if (!waiting_.empty()) {
    until = std::min(until, Clock::now() + prompt_delay);
  }
  poll(watched.data(), watched.size(), milliseconds_until(until));

  if (watched[0].revents != 0) {
    std::array<epoll_event, 64> events{};
    const int count = epoll_wait(ready_sources_.number(), events.data(), events.size(), 0);
    for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
      auto& source = *static_cast<Source*>(event.data.ptr);
      const bool has_ended = (event.events & EPOLLHUP) != 0;
      if (has_ended || !source.is_stalled) {
        take(source);
      }
      if (has_ended) {
        // A child that has not reached exec yet shares the pipe, so closing would not be enough.
        epoll_ctl(ready_sources_.number(), EPOLL_CTL_DEL, source.pipe.number(), nullptr);
        source.pipe = {};
      }
    }
  }
  if (!was_full) {
    pass_pending();
  }
  for (Sink& sink : sinks_) {
    if (was_full) {
      sink.held_until = Clock::now() + file_hold;  // The delay was not the owner's fault.
    }
    flush(sink);
  }
}

/// The next event comes only once the pipe has been empty, which a short read proves; see epoll(7).
/// To read just what was counted would miss a write in between, and that writer would wait for
/// ever.
void Streams::take(Source& source) {
  for (int counted = 0; ioctl(source.pipe.number(), FIONREAD, &counted) == 0 && counted > 0;) {
    read_room_.resize(std::max(read_room_.size(), counted + piece_bytes));
    const ssize_t bytes = read(source.pipe.number(), read_room_.data(), read_room_.size());
    if (bytes > 0) {
      add_pending(source, {read_room_.data(), static_cast<std::size_t>(bytes)});
    }
    if (bytes < std::ssize(read_room_) || source.is_stalled) {
      return;
    }
  }
}

void Streams::add_pending(Source& source, std::string_view piece) {
  const std::size_t before = source.pending.size();
  if (before == 0) {
    waiting_.push_back(&source);
  }
  source.pending += piece;
  bytes_taken_ += piece.size();
  source.last_read = Clock::now();
  if (const auto line_end = piece.rfind('\n'); line_end != std::string_view::npos) {
    source.line_bytes = before + line_end + 1;
  }
  if (source.pending.size() >= most_held_bytes && !std::exchange(source.is_stalled, true)) {
    ++source.sink->stalled_sources;
  }
  keep_copy(source, piece);
}

/// Opened for each piece, so that the files take no descriptors.
void Streams::keep_copy(const Source& source, std::string_view bytes) {
  if (!source.copy_path.empty() &&
      !(std::ofstream(source.copy_path, std::ios::app) << bytes << std::flush)) {
    write_error_ = errno;
  }
}

void Streams::pass_pending() {
  const auto now = Clock::now();
  // Owners first, as they may end their lines.
  for (const bool owners_only : {true, false}) {
    for (Source* source : waiting_) {
      if (!source->pending.empty() && (!owners_only || source->sink->owner == source)) {
        pass(*source, now);
      }
    }
  }
  std::vector<Source*> relieved;
  std::ranges::copy_if(waiting_, std::back_inserter(relieved), [](const Source* source) {
    return source->is_stalled && source->pending.size() < most_held_bytes;
  });
  std::erase_if(waiting_, [](const Source* source) { return source->pending.empty(); });
  for (Source* source : relieved) {
    source->is_stalled = false;
    --source->sink->stalled_sources;
    take(*source);  // No new event comes for what is in the pipe already.
  }
}

std::size_t Streams::ready_bytes(const Source& source, Clock::time_point now) const {
  const Sink& sink = *source.sink;
  const std::size_t all = source.pending.size();
  const std::size_t lines = source.line_bytes;
  const Clock::duration quiet = now - source.last_read;
  const bool is_owner = sink.owner == &source;
  const bool is_owned = sink.owner != nullptr && sink.owner->pipe.is_open();
  if (is_owned && !is_owner && now < sink.held_until) {
    return 0;
  }
  if (keeps_seeded_order_ && !source.is_stalled && !(is_owner && !sink.is_terminal) &&
      !(sink.is_terminal && quiet >= seeded_hold)) {
    const bool takes_turns =
        source.has_had_turn && source.process->record->phase != Phase::finalized;
    return takes_turns || source.process->index == catching_up_ ? lines : 0;
  }
  const bool is_piece = lines == 0 && (is_owner || all >= piece_bytes);
  return !source.pipe.is_open() || quiet >= prompt_delay || is_piece ? all : lines;
}

void Streams::pass(Source& source, Clock::time_point now) {
  Sink& sink = *source.sink;
  const bool is_owner = sink.owner == &source;
  const std::size_t length = ready_bytes(source, now);
  if (length == 0) {
    return;
  }

  // Only output that is meant for reading may gain a line end.
  if (sink.is_mid_line && !is_owner && (sink.is_terminal || !source.tag.empty())) {
    sink.queue += '\n';
    sink.is_mid_line = false;
  }
  for (auto rest = std::string_view(source.pending).substr(0, length); !rest.empty();) {
    const std::size_t line = std::min(rest.find('\n'), rest.size() - 1) + 1;
    sink.queue += sink.is_mid_line ? std::string_view() : source.tag;
    sink.queue += rest.substr(0, line);
    sink.is_mid_line = rest[line - 1] != '\n';
    rest.remove_prefix(line);
  }
  source.pending.erase(0, length);
  source.line_bytes = 0;
  sink.owner = sink.is_mid_line ? &source : nullptr;
  // The owner may be waiting for a stalled rank, so then its time is not extended.
  if (!is_owner || (!sink.is_terminal && sink.stalled_sources == 0)) {
    sink.held_until = now + (sink.is_terminal ? terminal_hold : file_hold);
  }
}

/// The descriptor is shared with other programs, so it cannot be made nonblocking. But a pipe that
/// polls as writable takes PIPE_BUF bytes at once.
void Streams::flush(Sink& sink) {
  auto rest = std::string_view(sink.queue).substr(sink.written);
  pollfd writable{sink.descriptor, POLLOUT, 0};
  while (!rest.empty() && !sink.is_broken && (sink.is_file || poll(&writable, 1, 0) > 0)) {
    std::string_view piece = sink.is_file ? rest : rest.substr(0, PIPE_BUF);
    if (const auto line_end = piece.rfind('\n'); line_end != std::string_view::npos) {
      piece = piece.substr(0, line_end + 1);
    }
    const ssize_t written = write(sink.descriptor, piece.data(), piece.size());
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (errno != EAGAIN && errno != EINTR) {
      sink.is_broken = true;
      write_error_ = errno;
    }
  }
  sink.written = sink.queue.size() - (sink.is_broken ? 0 : rest.size());
  // Moving the rest of a long queue after each write would take quadratic time.
  if (sink.written >= sink.queue.size() / 2) {
    sink.queue.erase(0, std::exchange(sink.written, 0));
  }
}

void Streams::catch_up(ProcessIndex process) {
  for (Source& source : sources_) {
    if (source.process->index == process) {
      take(source);
      source.has_had_turn = true;
    }
  }
  catching_up_ = process;
  pass_pending();
  catching_up_.reset();
  flush(sinks_[0]);
}

void Streams::close_all() {
  for (Source& source : sources_) {
    take(source);
    source.pipe = {};
  }
  if (std::exchange(keeps_seeded_order_, false)) {
    std::ranges::stable_sort(waiting_, {}, [](Source* source) { return source->process->index; });
  }
  pass_pending();
}

void Streams::report(const std::string& lines) {
  if (plan_.test_reports) {
    dprintf(*plan_.test_reports, "%s", lines.c_str());
    return;
  }
  Sink& sink = *error_sink_;
  sink.queue += std::exchange(sink.is_mid_line, false) ? "\n" + lines : lines;
  sink.owner = nullptr;
}

void Streams::widen_sinks() {
  for (const Sink& sink : sinks_) {
    if (!sink.queue.empty() && fcntl(sink.descriptor, F_GETPIPE_SZ) < widest_pipe) {
      fcntl(sink.descriptor, F_SETPIPE_SZ, widest_pipe);
    }
  }
}

bool Streams::is_flushed() const {
  return sinks_[0].queue.empty() && sinks_[1].queue.empty();
}

bool Streams::is_full() const {
  return std::max(sinks_[0].queue.size(), sinks_[1].queue.size()) > piece_bytes;
}

}  // namespace minimpi
