#include "message/transfer.hpp"

#include <cstdlib>

#include "message/wait_report.hpp"
#include "segment/job.hpp"
#include "segment/policy.hpp"

namespace minimpi {
namespace {

bool& is_attach_possible() {
  static bool is_possible = [] {
    if (std::getenv("MINIMPI_NO_ATTACH") != nullptr || !policy.attaches) {
      return false;
    }
    // Valgrind cannot see what another process writes, and would call it uninitialised.
    if (is_under_valgrind()) {
      return false;
    }
    // In another namespace, the ids in the records would name strangers.
    return job.launcher_id != no_process;
  }();
  return is_possible;
}

}  // namespace

void Peer::check_unusual(const Comm& comm, int rank, const char* name, int tag) {
  if (rank != MPI_PROC_NULL) {
    comm.checked_peer(rank, name);
  }
  if (tag < 0) {
    fail(MPI_ERR_TAG, "the tag is ", describe_tag(tag), "; it must be 0 to ", INT_MAX);
  }
}

void Peer::explain_awaited(WaitReport& report) const {
  report.awaits(incoming());
  if (rank != MPI_ANY_SOURCE) {
    report.needs(process());
  }
}

ShownArguments Transfer::arguments_with(const char* rank_name) const {
  return {ShownArgument::of_number(Parameter::Sort::number, "count",
                                   type_->stands_for ? type_->stands_for->count : buffer_.count),
          ShownArgument::of_object(*type_, Kind::datatype),
          ShownArgument::of_number(Parameter::Sort::rank, rank_name, peer_.rank),
          ShownArgument::of_number(Parameter::Sort::tag, "tag", peer_.tag),
          ShownArgument::of_object(*peer_.comm, Kind::comm)};
}

Scratch packed_copy(const Buffer& buffer) {
  Scratch kept =
      policy.repacks ? Scratch(buffer.bytes(), byte_type()) : Scratch(buffer.count, *buffer.type);
  copy(buffer, kept.buffer());
  return kept;
}

bool may_attach() {
  return is_attach_possible();
}

bool read_attached(ProcessIndex process, const std::byte* theirs, std::byte* ours, Count bytes) {
  if (process == job.process) {
    std::memmove(ours, theirs, bytes);
    return true;
  }
  return is_attach_possible() =
             may_attach() && read_process(job.record_of(process).pid, theirs, ours, bytes);
}

bool write_attached(ProcessIndex process, std::byte* theirs, const std::byte* ours, Count bytes) {
  return is_attach_possible() =
             may_attach() && write_process(job.record_of(process).pid, theirs, ours, bytes);
}

}  // namespace minimpi
