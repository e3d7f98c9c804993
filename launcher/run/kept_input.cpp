#include "run/kept_input.hpp"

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

int KeptInput::begin_run() {
  if (isatty(STDIN_FILENO) != 0) {
    return copy_.number();  // It stays empty: nobody would see the prompt.
  }
  if (start_ >= 0) {
    lseek(STDIN_FILENO, start_, SEEK_SET);
    return STDIN_FILENO;
  }
  Pipe pipe;
  feeder_ = checked(fork(), "cannot pass on the input");
  if (feeder_ == 0) {
    pipe.reader = {};
    _exit(feed(pipe.writer.number()));
  }
  reader_ = std::move(pipe.reader);
  return reader_.number();
}

/// Returns 0 once the input or the run has ended, or else an errno.
int KeptInput::feed(int pipe) const {
  if (!copy_file(copy_, pipe)) {
    return 0;
  }
  std::array<char, 65536> piece{};
  // The writing end of a pipe polls as an error once it has no reader.
  std::array watched{pollfd{STDIN_FILENO, POLLIN, 0}, pollfd{pipe, 0, 0}};
  while (poll(watched.data(), watched.size(), -1) > 0 && watched[1].revents == 0) {
    const ssize_t bytes = read(STDIN_FILENO, piece.data(), piece.size());
    if (bytes <= 0) {
      return bytes == 0 ? 0 : errno;
    }
    if (lseek(copy_.number(), 0, SEEK_END) + bytes > most_input_bytes) {
      return EOVERFLOW;
    }
    const std::string_view fresh(piece.data(), bytes);
    if (!write_all(copy_.number(), fresh)) {
      return errno;
    }
    write_all(pipe, fresh);
  }
  return 0;
}

void KeptInput::end_run() {
  reader_ = {};
  int status = 0;
  if (feeder_ == 0 || waitpid(std::exchange(feeder_, 0), &status, 0) < 0 || status == 0) {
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
