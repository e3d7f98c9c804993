#include "report/places.hpp"

#include <poll.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <set>
#include <sstream>

#include "system/descriptor.hpp"
#include "system/proc.hpp"
#include "system/refusal.hpp"

namespace minimpi {
namespace {

/// A report without lines is better than none.
constexpr int locator_patience_ms = 10'000;

bool is_system_library(const std::string& file) {
  static constexpr std::array<std::string_view, 11> starts{
      "libc.so",     "libc-",   "libm.so", "libpthread", "libstdc++", "libgcc_s",
      "libgfortran", "libasan", "libtsan", "libgomp",    "ld-"};
  const std::string name = std::filesystem::path(file).filename();
  return name.empty() ||
         std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

}  // namespace

const Place& Places::place_of(ProcessSite where) {
  const bool is_known = number_of(where.process) < processes_.count();
  return place_of(
      is_known ? code_before(processes_[where.process], static_cast<std::uintptr_t>(where.site))
               : Code{});
}

void Places::complete(Finding& finding) {
  std::set<ProcessIndex> listed(finding.ranks.begin(), finding.ranks.end());
  const auto add_rank = [&](ProcessIndex process) {
    if (listed.insert(process).second) {
      finding.ranks.push_back(process);
    }
  };
  const auto add_places = [&](const Sentence& words) {
    for (const Sentence::Part& part : words.parts) {
      if (part.type == Sentence::Part::Type::rank) {
        add_rank(part.where.process);
      } else if (part.has_place()) {
        finding.places.try_emplace(part.where, place_of(part.where));
      }
    }
  };
  add_places(finding.summary);
  for (const ShownCall& call : finding.calls) {
    add_rank(call.where.process);
    finding.places.try_emplace(call.where, place_of(call.where));
  }
  std::ranges::for_each(finding.causes, add_places);
  std::ranges::for_each(finding.hints, add_places);
}

Stack Places::stack_from(const Process& process, std::string_view addresses) {
  Stack stack;
  std::istringstream numbers{std::string(addresses)};
  for (std::uintptr_t address = 0; numbers >> address;) {
    stack.push_back(code_before(process, address));
  }
  return stack;
}

Stack Places::stack_now(const Process& process) {
  return stack_from(process, ask(text("stack ", process.program())));
}

UserStack Places::follow(const Stack& stack) {
  UserStack user;
  for (const Code& code : stack) {
    if (is_system_library(code.file)) {
      continue;
    }
    const Place& place = place_of(code);
    if (ask("mpi 0 " + code.file) != "yes") {
      user.places.push_back(place);
    } else if (const auto name = place.function.find("MPI_"); name <= 1 && user.places.empty()) {
      user.mpi_call = place.function.substr(name);
    }
    if (place.function == "main" || place.function == "MAIN__") {
      break;
    }
  }
  return user;
}

Code Places::code_before(const Process& process, std::uintptr_t return_address) {
  const std::uintptr_t address = return_address - 1;
  const auto holds = [&](const Mapping& code) {
    return code.start <= address && address < code.end;
  };
  std::vector<Mapping>& mappings = mappings_[{process.world, process.rank}];
  // A script's later program may have other code at the same address.
  if (process.is_live() &&
      (process.record->programs > 1 || std::ranges::none_of(mappings, holds))) {
    mappings = file_mappings_of(process.program());
  }
  const auto found = std::ranges::find_if(mappings, holds);
  return found != mappings.end() ? Code{found->file, address - found->start + found->offset}
                                 : Code{};
}

const Place& Places::place_of(const Code& code) {
  const auto [entry, is_new] = known_.try_emplace(code, Place{code, "", ""});
  if (is_new && !code.file.empty()) {
    const std::string answer = ask(text("code ", code.offset, " ", code.file));
    const auto tab = answer.find('\t');
    entry->second = {code, answer.substr(0, tab), answer.substr(tab + 1)};
  }
  return entry->second;
}

void Places::start_locator() {
  Pipe questions;
  Pipe answers;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, questions.reader.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, answers.writer.number(), STDOUT_FILENO);
  const std::array<char*, 2> words{locator_.data(), nullptr};
  if (posix_spawn(nullptr, words[0], &actions, nullptr, words.data(), environ) == 0) {
    questions_ = std::move(questions.writer);
    answers_ = std::move(answers.reader);
  }
  posix_spawn_file_actions_destroy(&actions);
}

/// Empty if the helper cannot answer.
std::string Places::ask(const std::string& question) {
  try {
    if (!questions_.is_open()) {
      start_locator();
    }
  } catch (const Refusal&) {
    return "";
  }
  const std::string line = question + "\n";
  bool is_well = write(questions_.number(), line.data(), line.size()) == std::ssize(line);
  std::string answer;
  while (is_well && !answer.ends_with('\n')) {
    std::array<char, 1024> piece{};
    pollfd readable{answers_.number(), POLLIN, 0};
    const ssize_t bytes = poll(&readable, 1, locator_patience_ms) > 0
                              ? read(answers_.number(), piece.data(), piece.size())
                              : 0;
    is_well = bytes > 0;
    answer.append(piece.data(), is_well ? bytes : 0);
  }
  if (!is_well) {
    rest();
    return "";
  }
  answer.pop_back();
  return answer;
}

}  // namespace minimpi
