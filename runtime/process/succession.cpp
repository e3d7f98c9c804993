#include "process/succession.hpp"

#include "base/error.hpp"
#include "segment/job.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

/// No bell tells that a rank's script has ended.
constexpr std::chrono::milliseconds look_interval{100};

/// For the last rank to come. Then no rank of either program is using MPI.
void clear_up_after_earlier_program() {
  for (int rank = 0; rank < job.first_ranks; ++rank) {
    Mailbox& mailbox = job.mailbox_of(process_at(rank));
    mailbox.handover.stale_until = mailbox.claimed;
  }
  job.header->tools.schedule_place = 0;  // A seed starts afresh.
}

}  // namespace

void await_turn_of_program() {
  Header& header = *job.header;
  const std::uint32_t earlier = job.record->programs++;
  if (earlier == 0) {
    return;
  }
  if (header.settings.trace_bytes > 0) {
    fail(MPI_ERR_OTHER, "--trace and --profile record one program, but this rank's script runs a ",
         "second; give each program an mpiexec of its own");
  }
  if (++header.successors == earlier * job.first_ranks) {
    clear_up_after_earlier_program();
    header.successions = earlier;
    futex_wake_all(header.successions);
  }
  while (header.successions < earlier) {
    futex_wait(header.successions, earlier - 1, look_interval);
    for (int rank = 0; rank < job.first_ranks && header.successions < earlier; ++rank) {
      const ProcessRecord& other = job.record_of(process_at(rank));
      if (other.has_ended && other.programs <= earlier) {
        fail(MPI_ERR_OTHER, "this is MPI program number ", earlier + 1, " of this rank's script, ",
             "but that of rank ", rank, " has ended after ", other.programs.load(),
             "; to run a program as a world of one, unset ", job_variable);
      }
    }
  }
}

}  // namespace minimpi
