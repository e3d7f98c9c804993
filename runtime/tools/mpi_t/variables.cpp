#include "tools/mpi_t/variables.hpp"

#include "message/transport.hpp"
#include "reduce/op.hpp"
#include "segment/waiter.hpp"
#include "tools/shared/tool_policy.hpp"

namespace minimpi {
namespace {

const JobSettings& launcher_settings() {
  join_job();
  set_policy();  // MPI_T may ask before MPI has started.
  return job.header->settings;
}

std::uint64_t queue_length(MatchQueue Transport::* queue) {
  std::uint64_t length = 0;
  if (transport != nullptr) {
    (transport->*queue).for_each([&](const Queued& entry) {
      length += channel_of(entry.envelope.context()) == Channel::messages ? 1 : 0;
    });
  }
  return length;
}

}  // namespace

std::span<const Setting> all_settings() {
  static constexpr std::array<const char*, 3> check_levels{"off", "on", "strict"};
  static const std::array<Setting, 6> settings{{
      {"minimpi_simd", "The instruction set of the reductions. MINIMPI_SIMD chooses it.",
       +[] { return std::string(simd_target_name()); }},
      {"minimpi_eager_limit", "A standard send of up to this many bytes does not wait.",
       +[] { return static_cast<int>(eager_limit); }},
      {"minimpi_attach", "1 unless cross-memory attach is denied, or MINIMPI_NO_ATTACH is set.",
       +[] { return launcher_settings().launcher != 0 && may_attach() ? 1 : 0; }},
      {"minimpi_cores", "The cores that the job may use.",
       +[] { return launcher_settings().cores; }},
      {"minimpi_check", "What mpiexec --check asked for.",
       +[] { return static_cast<int>(launcher_settings().check); }, check_levels},
      {"minimpi_seed", "The number after mpiexec --seed; empty without it.",
       +[] { return launcher_settings().is_seeded ? text(launcher_settings().seed) : ""; }},
  }};
  return settings;
}

std::span<const Counter> all_counters() {
  static const std::array<Counter, 4> counters{{
      {"minimpi_unexpected_messages", "Messages that have arrived and wait for a receive.",
       MPI_T_PVAR_CLASS_LEVEL, [] { return queue_length(&Transport::messages); }},
      {"minimpi_posted_receives", "Receives that wait for a message.", MPI_T_PVAR_CLASS_LEVEL,
       [] { return queue_length(&Transport::receives); }},
      {"minimpi_yields", "How often a wait gave the core to another process.",
       MPI_T_PVAR_CLASS_COUNTER, [] { return yield_count; }},
      {"minimpi_sleeps", "How often a wait went to sleep.", MPI_T_PVAR_CLASS_COUNTER,
       [] { return sleep_count; }},
  }};
  return counters;
}

}  // namespace minimpi
