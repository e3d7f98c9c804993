// Groups: ordered sets of the job's processes.
#pragma once

#include <span>
#include <vector>

#include "base/object.hpp"
#include "base/process_index.hpp"
#include "objects/errhandler.hpp"

namespace minimpi {

class Group : public Object {
 public:
  static constexpr Kind kind = Kind::group;

  explicit Group(std::vector<ProcessIndex> processes, Ref<Scope> session = nullptr);

  [[nodiscard]] int size() const { return static_cast<int>(processes_.size()); }
  /// This process's rank, or MPI_UNDEFINED.
  [[nodiscard]] int rank() const { return rank_; }
  /// The process of each rank.
  [[nodiscard]] const std::vector<ProcessIndex>& processes() const { return processes_; }
  /// The session that it stems from; null in the world model.
  [[nodiscard]] const Ref<Scope>& session() const { return session_; }

  /// The rank here of each of these processes, or MPI_UNDEFINED.
  [[nodiscard]] std::vector<int> ranks_of(std::span<const ProcessIndex> processes) const;
  /// A group of the same session; MPI_GROUP_EMPTY for no processes.
  [[nodiscard]] Ref<Group> derive(std::vector<ProcessIndex> processes) const;

 private:
  std::vector<ProcessIndex> processes_;
  int rank_ = MPI_UNDEFINED;
  Ref<Scope> session_;
};

void define_empty_group();

std::vector<ProcessIndex> processes_from(ProcessIndex first, int count);
/// The processes that were started together with this one.
std::vector<ProcessIndex> world_processes();

/// Fails unless 0 <= rank < size. `among` names the group, as in "the group".
int checked_rank(int rank, int size, const char* name, std::string_view among,
                 int code = MPI_ERR_RANK);

using RankRange = int[3];  // NOLINT(*-c-arrays): the standard's first, last and stride

int group_size(const Group& group);
int group_rank(const Group& group);
void group_translate_ranks(const Group& from, int n, const int* ranks, const Group& to, int* out);
int group_compare(const Group& first, const Group& second);
Ref<Group> group_union(const Group& first, const Group& second);
Ref<Group> group_intersection(const Group& first, const Group& second);
Ref<Group> group_difference(const Group& first, const Group& second);
Ref<Group> group_incl(const Group& group, int n, const int* ranks);
Ref<Group> group_excl(const Group& group, int n, const int* ranks);
Ref<Group> group_range_incl(const Group& group, int n, const RankRange* ranges);
Ref<Group> group_range_excl(const Group& group, int n, const RankRange* ranges);

}  // namespace minimpi
