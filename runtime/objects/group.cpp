#include "objects/group.hpp"

#include <algorithm>

#include "base/call.hpp"
#include "base/counts.hpp"
#include "segment/job.hpp"

namespace minimpi {
namespace {

/// The processes of `group` that are in `other`, or those that are not.
std::vector<ProcessIndex> filtered(const Group& group, const Group& other, bool keep_shared) {
  const std::vector<int> ranks = other.ranks_of(group.processes());
  std::vector<ProcessIndex> kept;
  for (int rank = 0; rank < group.size(); ++rank) {
    if ((ranks[rank] != MPI_UNDEFINED) == keep_shared) {
      kept.push_back(group.processes()[rank]);
    }
  }
  return kept;
}

Ref<Group> subgroup(const Group& group, std::span<const int> ranks) {
  std::vector<bool> is_taken(group.size());
  std::vector<ProcessIndex> processes;
  for (const int rank : ranks) {
    if (is_taken[checked_rank(rank, group.size(), "a rank in the list", "the group")]) {
      fail(MPI_ERR_RANK, "rank ", rank, " is listed twice");
    }
    is_taken[rank] = true;
    processes.push_back(group.processes()[rank]);
  }
  return group.derive(std::move(processes));
}

std::vector<int> expanded(const Group& group, std::span<const RankRange> ranges) {
  std::vector<int> ranks;
  for (const auto& [first, last, stride] : ranges) {
    if (stride == 0 || (stride > 0 ? first > last : first < last)) {
      fail(MPI_ERR_ARG, "a stride of ", stride, " does not lead from ", first, " to ", last);
    }
    for (Count rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) {
      ranks.push_back(
          checked_rank(static_cast<int>(rank), group.size(), "a rank in a range", "the group"));
    }
  }
  return ranks;
}

}  // namespace

Group::Group(std::vector<ProcessIndex> processes, Ref<Scope> session)
    : processes_(std::move(processes)), session_(std::move(session)) {
  const auto own = std::ranges::find(processes_, job.process);
  if (own != processes_.end()) {
    rank_ = static_cast<int>(own - processes_.begin());
  }
}

std::vector<int> Group::ranks_of(std::span<const ProcessIndex> processes) const {
  const int indices = processes_.empty() ? 0 : number_of(std::ranges::max(processes_)) + 1;
  std::vector<int> rank_of_process(indices, MPI_UNDEFINED);
  for (int rank = 0; rank < size(); ++rank) {
    rank_of_process[number_of(processes_[rank])] = rank;
  }
  std::vector<int> ranks(processes.size());
  std::ranges::transform(processes, ranks.begin(), [&](ProcessIndex process) {
    return number_of(process) < indices ? rank_of_process[number_of(process)] : MPI_UNDEFINED;
  });
  return ranks;
}

Ref<Group> Group::derive(std::vector<ProcessIndex> processes) const {
  if (processes.empty()) {
    return &lookup<Group>(MPI_GROUP_EMPTY);
  }
  return make<Group>(std::move(processes), session_);
}

void define_empty_group() {
  handles.predefine(*new Group({}), Kind::group, handle_number(MPI_GROUP_EMPTY));
}

std::vector<ProcessIndex> processes_from(ProcessIndex first, int count) {
  std::vector<ProcessIndex> processes(count);
  std::ranges::generate(processes,
                        [next = number_of(first)]() mutable { return process_at(next++); });
  return processes;
}

std::vector<ProcessIndex> world_processes() {
  return processes_from(process_at(job.record->world_start), job.record->world_size);
}

int checked_rank(int rank, int size, const char* name, std::string_view among, int code) {
  if (rank < 0 || rank >= size) {
    fail(code, name, " is ", describe_rank(rank), ", but ", among,
         size > 1    ? text(" has ranks 0 to ", size - 1)
         : size == 1 ? " has only rank 0"
                     : " is empty");
  }
  return rank;
}

int group_size(const Group& group) {
  return group.size();
}

int group_rank(const Group& group) {
  return group.rank();
}

void group_translate_ranks(const Group& from, int n, const int* ranks, const Group& to, int* out) {
  const std::vector<int> translated = to.ranks_of(from.processes());
  std::ranges::transform(
      array_of(ranks, n, "ranks1"), array_of(out, n, "ranks2").begin(), [&](int rank) {
        return rank == MPI_PROC_NULL
                   ? rank
                   : translated[checked_rank(rank, from.size(), "a rank in ranks1", "group1")];
      });
}

int group_compare(const Group& first, const Group& second) {
  if (first.processes() == second.processes()) {
    return MPI_IDENT;
  }
  const bool is_similar = first.size() == second.size() && filtered(first, second, false).empty();
  return is_similar ? MPI_SIMILAR : MPI_UNEQUAL;
}

Ref<Group> group_union(const Group& first, const Group& second) {
  std::vector<ProcessIndex> processes = first.processes();
  std::ranges::copy(filtered(second, first, false), std::back_inserter(processes));
  return (first.size() > 0 ? first : second).derive(std::move(processes));
}

Ref<Group> group_intersection(const Group& first, const Group& second) {
  return first.derive(filtered(first, second, true));
}

Ref<Group> group_difference(const Group& first, const Group& second) {
  return first.derive(filtered(first, second, false));
}

Ref<Group> group_incl(const Group& group, int n, const int* ranks) {
  return subgroup(group, array_of(ranks, n, "ranks"));
}

Ref<Group> group_excl(const Group& group, int n, const int* ranks) {
  return group_difference(group, *group_incl(group, n, ranks));
}

Ref<Group> group_range_incl(const Group& group, int n, const RankRange* ranges) {
  return subgroup(group, expanded(group, array_of(ranges, n, "ranges")));
}

Ref<Group> group_range_excl(const Group& group, int n, const RankRange* ranges) {
  return group_difference(group, *group_range_incl(group, n, ranges));
}

}  // namespace minimpi
