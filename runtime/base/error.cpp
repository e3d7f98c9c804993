#include "base/error.hpp"

#include <cerrno>
#include <cstring>

namespace minimpi {

void fail_with_errno(int code, const std::string& what) {
  throw Error(code, text(what, ": ", std::strerror(errno)));
}

}  // namespace minimpi
