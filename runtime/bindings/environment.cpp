#include "bindings/environment.hpp"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <filesystem>

#include "heap/blocks.hpp"
#include "message/transport.hpp"
#include "protocol/spawn.hpp"
#include "reduce/op.hpp"

namespace minimpi {
namespace {

double seconds(const timespec& time) {
  constexpr double nanosecond = 1e-9;
  return static_cast<double>(time.tv_sec) + nanosecond * static_cast<double>(time.tv_nsec);
}

/// As much of the command line as an info value holds, with spaces between the words.
std::pair<std::string, std::string> read_command_line() {
  std::string line(MPI_MAX_INFO_VAL - 1, '\0');
  const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  line.resize(std::max<ssize_t>(read(file, line.data(), line.size()), 1) - 1);
  close(file);
  const std::size_t command_end = std::min(line.find('\0'), line.size());
  std::ranges::replace(line, '\0', ' ');
  return {line.substr(0, command_end), line.substr(std::min(command_end + 1, line.size()))};
}

void check_logical_size(int size) {
  if (size <= 0 || size > 16 || !std::has_single_bit(static_cast<unsigned>(size))) {
    fail(MPI_ERR_ARG, "logical_size is ", size, "; it must be 1, 2, 4, 8 or 16");
  }
}

}  // namespace

[[gnu::flatten]] double wtime() {
  if (pretended_time != nullptr) [[unlikely]] {
    return static_cast<double>(pretended_time()) * 1e-9;
  }
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return seconds(now);
}

double wtick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return seconds(resolution);
}

std::tuple<int, int> get_version() {
  return {MPI_VERSION, MPI_SUBVERSION};
}

std::string get_library_version() {
  return text("minimpi " MINIMPI_VERSION ", with ", simd_target_name(), " kernels");
}

std::string get_processor_name() {
  utsname system{};
  uname(&system);
  const bool has_nodes = job.is_joined() && job.header->settings.nodes > 0;
  return has_nodes ? text(system.nodename, "-node", node_of(job.process)) : system.nodename;
}

Ref<Info> get_hw_resource_info() {
  return make<Info>(Hints{{"mpi_shared_memory", "true"}});
}

Hints describe_launch() {
  utsname system{};
  uname(&system);
  const auto [command, arguments] = read_command_line();
  std::error_code unknown;
  join_job();
  return {{"command", command},
          {"maxprocs", text(job.record->program_size)},
          {"argv", arguments},
          {"host", system.nodename},
          {"arch", system.machine},
          {"wdir", std::filesystem::current_path(unknown)},
          {"mpi_initial_errhandler", std::string(initial_errhandler_name())},
          {"mpi_memory_alloc_kinds", memory_kinds}};
}

Ref<Info> info_create_env(int /*argc*/, char** /*argv*/) {
  return transport != nullptr ? info_dup(MPI_INFO_ENV) : make<Info>(describe_launch());
}

void* alloc_mem(Count size, const Info* info) {
  const Count alignment = std::max<Count>(asked_alignment(info), cache_line);
  not_negative(size, "size", MPI_ERR_SIZE);
  void* memory = alignment <= sysconf(_SC_PAGESIZE) ? allocate_block(size, false) : nullptr;
  if (memory == nullptr && posix_memalign(&memory, alignment, size) != 0) {
    fail(MPI_ERR_NO_MEM, "cannot allocate ", size, " bytes");
  }
  return memory;
}

void free_mem(void* base) {
  if (!free_block(base)) {
    std::free(base);  // NOLINT(*-no-malloc): it is from posix_memalign
  }
}

std::tuple<int, int> abi_get_version() {
  return {MPI_ABI_VERSION, MPI_ABI_SUBVERSION};
}

Ref<Info> abi_get_info() {
  return make<Info>(Hints{{"mpi_aint_size", text(sizeof(MPI_Aint))},
                          {"mpi_count_size", text(sizeof(MPI_Count))},
                          {"mpi_offset_size", text(sizeof(MPI_Offset))},
                          {"minimpi_mpiexec", find_launcher()}});
}

Ref<Info> abi_get_fortran_info() {
  Hints hints{{"mpi_logical_size", "4"},
              {"mpi_integer_size", "4"},
              {"mpi_real_size", "4"},
              {"mpi_double_precision_size", "8"}};
  for (const char* type :
       {"logical1", "logical2", "logical4", "logical8", "logical16", "integer1", "integer2",
        "integer4", "integer8", "integer16", "real2", "real4", "real8", "real16", "complex4",
        "complex8", "complex16", "complex32", "double_complex"}) {
    hints.set(text("mpi_", type, "_supported"), "true");
  }
  return make<Info>(std::move(hints));
}

void abi_set_fortran_info(MPI_Info /*info*/) {
  fail(MPI_ERR_ABI, "the Fortran types are set already, and cannot change");
}

bool abi_get_fortran_booleans(int size, void* truth, void* falsehood) {
  static_assert(std::endian::native == std::endian::little);
  check_logical_size(size);
  std::memset(not_null(falsehood, "logical_false"), 0, size);
  std::memset(not_null(truth, "logical_true"), 0, size);
  *static_cast<char*>(truth) = 1;
  return true;
}

void abi_set_fortran_booleans(int size, void* /*truth*/, void* /*falsehood*/) {
  check_logical_size(size);
  fail(MPI_ERR_ABI, "the Fortran logicals are set already, to 1 and 0, and cannot change");
}

}  // namespace minimpi
