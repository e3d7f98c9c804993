#include "message/transfer.hpp"

#include "message/wait_report.hpp"
#include "segment/policy.hpp"

namespace minimpi {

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

}  // namespace minimpi
