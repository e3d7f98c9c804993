#include "report/places.hpp"

#include <poll.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <iterator>
#include <set>
#include <sstream>

#include "base/encoding.hpp"
#include "finding/chain.hpp"
#include "system/descriptor.hpp"
#include "system/proc.hpp"
#include "system/refusal.hpp"

namespace minimpi {
namespace {

/// A report without lines is better than none.
constexpr int locator_patience_ms = 10'000;

bool is_system_library(const std::string& file) {
  static constexpr auto starts = std::to_array<std::string_view>(
      {"libc.so", "libc-", "libm.so", "libpthread", "libstdc++", "libgcc_s", "libgfortran",
       "libasan", "libtsan", "libgomp", "ld-", "libffi", "_ctypes"});
  const std::string name = std::filesystem::path(file).filename();
  return name.empty() ||
         std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

}  // namespace

Callers Places::callers_of(ProcessSite where) {
  if (number_of(where.process) >= processes_.count()) {
    return {Place{}};
  }
  const Chain chain = read_chain(segment_, where.site);
  const Stack stack = stack_of(processes_[where.process], chain.return_addresses);
  Callers callers = follow(stack).places;
  for (const auto& [function, source, line] : chain.script) {
    callers.push_back({{}, function, source, line});
  }
  if (callers.empty()) {
    const bool is_scripts = !stack.empty() && processes_[where.process].record->runs_script;
    callers.push_back({stack.empty() ? Code{} : stack[0],
                       is_scripts ? "Python; --check gives the line" : "", ""});
  }
  return callers;
}

void Places::note_files(ProcessSite where) {
  stack_of(processes_[where.process], read_chain(segment_, where.site).return_addresses);
}

void Places::complete(Finding& finding) {
  std::set<ProcessIndex> listed(finding.ranks.begin(), finding.ranks.end());
  const auto add_rank = [&](ProcessIndex process) {
    if (listed.insert(process).second) {
      finding.ranks.push_back(process);
    }
  };
  const auto add_place = [&](ProcessSite where) {
    if (!finding.places.contains(where)) {
      finding.places[where] = callers_of(where);
    }
  };
  const auto add_places = [&](const Sentence& words) {
    for (const Sentence::Part& part : words.parts) {
      if (part.type == Sentence::Part::Type::rank) {
        add_rank(part.where.process);
      } else if (part.has_place()) {
        add_place(part.where);
      }
    }
  };
  add_places(finding.summary);
  for (const ShownCall& call : finding.calls) {
    add_rank(call.where.process);
    add_place(call.where);
    add_places(call.in_words());
  }
  for (const ShownCall& call : finding.unbuffered) {
    add_place(call.where);
  }
  std::ranges::for_each(finding.causes, add_places);
  std::ranges::for_each(finding.hints, add_places);
}

Stack Places::stack_from(const Process& process, std::string_view addresses) {
  std::istringstream numbers{std::string(addresses)};
  return stack_of(process, {std::istream_iterator<std::uintptr_t>(numbers), {}});
}

Stack Places::stack_now(const Process& process) {
  const auto addresses =
      decode<std::vector<std::uintptr_t>>(ask(text("stack ", process.program())));
  return addresses ? stack_of(process, *addresses) : Stack{};
}

bool Places::is_programs(const Code& code) {
  return !is_system_library(code.file) && !locate(code).is_part_of_mpi &&
         !locate(code).places.empty();
}

UserStack Places::follow(const Stack& stack) {
  UserStack user;
  for (const Code& code : stack) {
    // The C library is called from _start, even in a program that has no symbols to say so.
    if (is_system_library(code.file) ||
        (&code == &stack.back() && !user.places.empty() && is_system_library((&code)[-1].file))) {
      continue;
    }
    const Located& located = locate(code);
    if (!located.is_part_of_mpi) {
      std::ranges::copy(located.places, std::back_inserter(user.places));
    } else if (const auto name = located.places[0].function.find("MPI_");
               name <= 1 && user.places.empty()) {
      user.mpi_call = located.places[0].function.substr(name);
    }
    if (located.is_main) {
      break;
    }
  }
  return user;
}

Stack Places::stack_of(const Process& process,
                       const std::vector<std::uintptr_t>& return_addresses) {
  std::vector<Mapping>& mappings = mappings_[{process.world, process.rank}];
  const auto holder_of = [&](std::uintptr_t address) {
    return std::ranges::find_if(
        mappings, [&](const Mapping& code) { return code.start < address && address <= code.end; });
  };
  const auto is_unknown = [&](std::uintptr_t address) {
    return holder_of(address) == mappings.end();
  };
  // A script's later program may have other code at the same address.
  if (process.is_live() &&
      (process.record->programs > 1 || std::ranges::any_of(return_addresses, is_unknown))) {
    mappings = file_mappings_of(process.program());
  }
  Stack stack;
  for (const std::uintptr_t address : return_addresses) {
    const auto holder = holder_of(address);
    stack.push_back(holder != mappings.end()
                        ? Code{holder->file, address - 1 - holder->start + holder->offset}
                        : Code{});
  }
  return stack;
}

const Located& Places::locate(const Code& code) {
  const auto [entry, is_new] = known_.try_emplace(code);
  if (is_new) {
    entry->second = decode<Located>(ask(text("code ", code.offset, " ", code.file)))
                        .value_or(Located{{Place{}}});
    for (Place& place : entry->second.places) {
      place.code = code;
    }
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
  while (is_well && !decode<std::string>(answer)) {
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
  return decode<std::string>(answer).value_or("");
}

}  // namespace minimpi
