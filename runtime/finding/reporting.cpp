#include "finding/reporting.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/encoding.hpp"
#include "finding/callers.hpp"
#include "finding/python.hpp"
#include "protocol/errand.hpp"
#include "segment/job.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

/// A program's own error text can be of any length, and an errand has only so much room.
constexpr std::size_t longest_part = 16000;

void add_named_calls(Finding& finding) {
  for (const Sentence::Part& part : finding.summary.parts) {
    if (part.type != Sentence::Part::Type::call) {
      continue;
    }
    const bool is_current =
        Call::is_active() && part.where == ProcessSite{job.process, Call::current().site()} &&
        function_number(part.function) == function_number(Call::current().function());
    finding.calls.push_back(is_current ? show_call(Call::current())
                                       : ShownCall{part.function, part.where});
  }
}

void send(Errand::Kind errand, int exit_code, Finding finding) {
  add_named_calls(finding);
  for (Sentence::Part& part : finding.summary.parts) {
    part.words.resize(std::min(part.words.size(), longest_part));
  }
  run_errand(errand, exit_code, encode(finding));
}

void print_alone(const Finding& finding) {
  // A process that could not join its job has a launcher, but no way to ask it for lines.
  const bool may_advise = std::getenv(job_variable) == nullptr;
  std::string lines;
  for (const Sentence::Part& part : finding.summary.parts) {
    const bool is_missed = part.has_place() && part.type != Sentence::Part::Type::object;
    lines +=
        text(part.words, is_missed && may_advise ? " (run under mpiexec to see the line)" : "");
  }
  for (const Sentence& hint : finding.hints) {
    lines += "\nhint: " + hint.plain();
  }
  std::fprintf(stderr, "minimpi: %s %s\n", job.is_joined() ? "rank 0" : "the program",
               lines.c_str());
}

}  // namespace

Sentence::Part named_rank(ProcessIndex process) {
  return {Sentence::Part::Type::rank, process_name(process), {process}};
}

ShownCall show_call(const Call& call) {
  return {call.function(), {job.process, call.site()}, call.shown_arguments()};
}

ShownCall show_current_call() {
  note_callers(Call::current());
  return show_call(Call::current());
}

void report(FindingKind kind, Severity severity, const Sentence& summary, const char* hint) {
  Finding finding{kind, severity, summary};
  if (hint != nullptr) {
    finding.hints.push_back(sentence(hint));
  }
  send(Errand::Kind::finding, 0, std::move(finding));
}

void end_job(int exit_code, Finding finding) {
  std::fflush(nullptr);
  // Only the low byte reaches the shell, and a failure must not look like success there.
  constexpr int low_byte = 0xff;
  exit_code = exit_code != 0 && (exit_code & low_byte) == 0 ? 1 : exit_code & low_byte;
  if (try_to_join_job() && job.has_launcher()) {
    send(Errand::Kind::fail, exit_code, std::move(finding));
  } else {
    print_alone(finding);
  }
  _exit(exit_code);
}

void leave_note(Waiting waiting, int blocked_threads, std::uint32_t bell) {
  WaitNote& note = job.record->waiting;
  if (const auto exception = uncaught_exception()) {
    waiting.causes.push_back(
        sentence(named_rank(job.process), " ", *exception, ", and the others wait for it"));
  }
  std::string encoded = encode(waiting);
  while (encoded.size() > note.encoded.letters.size()) {
    // With many threads or requests, each list keeps its first part.
    const auto shorten = [](auto& list) { list.resize(list.size() * 3 / 4); };
    std::apply([&](auto&... lists) { (shorten(lists), ...); }, Waiting::fields(waiting));
    encoded = encode(waiting);
  }
  note.bell = 0;
  note.blocked_threads = blocked_threads;
  note.encoded.assign(encoded);
  note.bell = bell;
}

}  // namespace minimpi
