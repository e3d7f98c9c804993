#include "segment/presence.hpp"

#include <fcntl.h>

#include "segment/record.hpp"

namespace minimpi {
namespace {

struct flock lock_on(int byte) {
  struct flock lock{};
  lock.l_type = F_WRLCK;
  lock.l_start = byte;
  lock.l_len = 1;
  return lock;
}

}  // namespace

bool Presence::take() const {
  struct flock lock = lock_on(byte_);
  return fcntl(descriptor_, F_SETLK, &lock) == 0;
}

pid_t Presence::holder() const {
  struct flock lock = lock_on(byte_);
  const bool is_held = fcntl(descriptor_, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  return is_held && lock.l_pid > 0 ? lock.l_pid : no_process;
}

}  // namespace minimpi
