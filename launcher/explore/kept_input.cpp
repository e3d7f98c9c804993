#include "explore/kept_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "system/refusal.hpp"

namespace minimpi {
namespace {

constexpr off_t most_input_bytes = off_t{1} << 28;

}  // namespace

KeptInput::KeptInput() : start_(lseek(STDIN_FILENO, 0, SEEK_CUR)), copy_(scratch_file()) {}

KeptInput::Feed KeptInput::begin_run() const {
  if (isatty(STDIN_FILENO) != 0) {
    return {scratch_file()};  // It is empty: nobody would see the prompt.
  }
  if (start_ >= 0) {
    // Opened anew, it has a position of its own.
    Descriptor file(
        checked(open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC), "cannot open the input again"));
    lseek(file.number(), start_, SEEK_SET);
    return {std::move(file)};
  }
  Pipe pipe;
  const pid_t feeder = checked(fork(), "cannot pass on the input");
  if (feeder == 0) {
    pipe.reader = {};
    _exit(feed(pipe.writer.number()));
  }
  return {std::move(pipe.reader), feeder};
}

/// Returns 0 once the input or the run has ended, or else an errno.
int KeptInput::feed(int pipe) const {
  // Another run's feeder may take what we were woken for, and so add to the copy unannounced.
  constexpr int look_interval_ms = 20;
  std::array<char, 65536> piece{};
  // The writing end of a pipe polls as an error once it has no reader.
  std::array watched{pollfd{STDIN_FILENO, POLLIN, 0}, pollfd{pipe, 0, 0}};
  for (off_t passed = 0; watched[1].revents == 0;) {
    struct flock whole{
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 0, .l_pid = 0};
    fcntl(copy_.number(), F_SETLKW, &whole);
    ssize_t bytes = pread(copy_.number(), piece.data(), piece.size(), passed);
    if (bytes == 0 && poll(watched.data(), 1, 0) > 0) {
      bytes = read(STDIN_FILENO, piece.data(), piece.size());
      if (bytes <= 0 || passed + bytes > most_input_bytes) {
        return bytes == 0 ? 0 : bytes < 0 ? errno : EOVERFLOW;
      }
      if (!write_all(copy_.number(), {piece.data(), static_cast<std::size_t>(bytes)})) {
        return errno;
      }
    }
    whole.l_type = F_UNLCK;
    fcntl(copy_.number(), F_SETLK, &whole);
    if (bytes <= 0) {
      poll(watched.data(), watched.size(), look_interval_ms);
    } else if (!write_all(pipe, {piece.data(), static_cast<std::size_t>(bytes)})) {
      return 0;
    }
    passed += std::max<ssize_t>(bytes, 0);
  }
  return 0;
}

void KeptInput::end_run(pid_t feeder) {
  int status = 0;
  if (feeder == 0 || waitpid(feeder, &status, 0) < 0 || status == 0) {
    return;
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == EOVERFLOW) {
    throw Refusal(exit_bad_usage, "--explore keeps at most ", most_input_bytes,
                  " bytes of piped input; redirect it from a file");
  }
  throw Refusal(
      exit_failed, "--explore cannot keep the piped input: ",
      WIFEXITED(status) ? std::strerror(WEXITSTATUS(status)) : strsignal(WTERMSIG(status)));
}

}  // namespace minimpi
