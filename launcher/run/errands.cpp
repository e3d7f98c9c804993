#include "run/errands.hpp"

#include <csignal>

#include "base/encoding.hpp"
#include "report/prose.hpp"

namespace minimpi {
namespace {

template <class Record>
Record read_record(const Errand& errand) {
  auto record = decode<Record>(errand.words.view());
  if (!record) {
    throw Refusal(exit_failed,
                  "the job's shared memory was overwritten; look for a stray write in the program");
  }
  return std::move(*record);
}

std::vector<std::size_t> hashes_of(const Callers& callers) {
  std::vector<std::size_t> hashes;
  for (const Place& place : callers) {
    hashes.push_back(std::hash<std::string>{}(place.has_line()
                                                  ? text(place.source, ":", place.line)
                                                  : text(place.code.file, "+", place.code.offset)));
  }
  return hashes;
}

}  // namespace

void Errands::serve_all() {
  // By number, as a spawn adds processes.
  for (int number = 0; number < processes_.count(); ++number) {
    serve(processes_[process_at(number)]);
  }
}

void Errands::serve(Process& process) {
  Errand& errand = process.record->errand;
  switch (errand.posted()) {
    case Errand::Kind::none:
    case Errand::Kind::await_debugger:  // The Debugger answers that one.
      return;
    case Errand::Kind::fail:
      if (!verdict_.must_end()) {
        verdict_.fail({errand.number, take_finding(process)});
      }
      return;
    case Errand::Kind::finding:
      streams_.catch_up(process.index);
      if (verdict_.add(take_finding(process))) {
        debugger_.stop_at({process.index});
      }
      break;
    case Errand::Kind::buffering_helped:
      streams_.catch_up(process.index);
      stalls_.on_buffering_helped(errand.number);
      if (verdict_.must_end()) {
        return;
      }
      break;
    case Errand::Kind::crash:
      endings_.on_crash(process, errand.number, places_.stack_from(process, errand.words.view()));
      if (debugger_.is_running() && process.is_under_gdb && errand.number != 0) {
        streams_.catch_up(process.index);
        verdict_.foresee(endings_.describe_crash(process));
        debugger_.stop_at({process.index});
      }
      break;
    case Errand::Kind::tell:
      listen(process);
      break;
    case Errand::Kind::spawn:
      spawn(errand);
      break;
    case Errand::Kind::leave:
      errand.answer();
      return endings_.on_end(process, 0);
    case Errand::Kind::settle:
      streams_.catch_up(process.index);
      break;
    case Errand::Kind::describe_site:
      errand.words.assign(
          describe_briefly(places_.callers_of({process.index, read_record<Site>(errand)})));
      break;
    case Errand::Kind::hash_callers:
      errand.words.assign(encode(hashes_of(places_.callers_of(read_record<ProcessSite>(errand)))));
      break;
    case Errand::Kind::note_code:
      places_.note_files({process.index, read_record<Site>(errand)});
      break;
  }
  errand.answer();
}

Finding Errands::take_finding(const Process& process) {
  auto finding = read_record<Finding>(process.record->errand);
  finding.summary = sentence(process.mention(), " ", finding.summary);
  places_.complete(finding);
  return finding;
}

void Errands::listen(const Process& process) {
  auto words = read_record<Finding>(process.record->errand);
  places_.complete(words);
  const ShownCall& call = words.calls.at(0);
  const Callers callers = essential(words.places.at(call.where));
  told_.push_back({process.record->errand.number, process.name(), describe(call.in_words(), words),
                   describe_briefly(callers, std::max<std::size_t>(2, depth_past_wrapper(callers))),
                   describe(words.summary, words), describe(words.hints.at(0), words)});
}

void Errands::spawn(Errand& errand) {
  const auto order = read_record<SpawnOrder>(errand);
  const int before = worlds_.count();
  try {
    errand.number = number_of(worlds_.start(order.programs, order.greeting));
  } catch (const Refusal& refusal) {
    errand.number = -1;
    errand.words.assign(refusal.what());
    if (worlds_.count() > before) {  // Half a world is running.
      verdict_.fail({refusal.exit_code(), Finding{.kind = FindingKind::cannot_start,
                                                  .summary = sentence(refusal.what())}});
    }
  }
}

}  // namespace minimpi
