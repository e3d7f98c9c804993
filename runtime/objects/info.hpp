// Info objects: ordered pairs of strings.
#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "base/counts.hpp"
#include "base/object.hpp"
#include "objects/hints.hpp"

namespace minimpi {

class Info : public Object {
 public:
  static constexpr Kind kind = Kind::info;

  explicit Info(Hints given = {}) : hints(std::move(given)) {}

  Hints hints;
};

/// None for MPI_INFO_NULL.
const Hints& hints_of(const Info* info);

/// The hint mpi_minimum_memory_alignment, or 1.
Count asked_alignment(const Info* info);

/// The kinds of memory that buffers may lie in, for the mpi_memory_alloc_kinds hint.
constexpr const char* memory_kinds = "mpi,system";

Ref<Info> info_create();
Ref<Info> info_dup(MPI_Info info);
void info_set(MPI_Info info, const std::string& key, const std::string& value);
void info_delete(MPI_Info info, const std::string& key);
bool info_get(MPI_Info info, const std::string& key, int length, char* value);
bool info_get_string(MPI_Info info, const std::string& key, int& room, char* value);
std::tuple<std::optional<int>, bool> info_get_valuelen(MPI_Info info, const std::string& key);
int info_get_nkeys(MPI_Info info);
std::string info_get_nthkey(MPI_Info info, int n);

/// Copies as much as `room` holds, and sets it to the room that the whole would need.
void copy_out(const std::string& value, char* out, int& room);

}  // namespace minimpi
