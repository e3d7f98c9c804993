// Job files, with one program on each line: the standard's -configfile, and Open MPI's --app.
#pragma once

#include <string>
#include <vector>

namespace minimpi {

struct JobLine {
  /// In the file, from 1. For a continued line, that of its start.
  int number;
  std::vector<std::string> words;
};

/// The lines that have words. Throws a Refusal.
std::vector<JobLine> read_job_file(const std::string& path);

}  // namespace minimpi
