#include "base/error.hpp"

#include <cerrno>
#include <cstring>

namespace minimpi {

Error::Error(int code, const Sentence& message)
    : std::runtime_error(message.plain()),
      code_(code),
      detail_(std::make_shared<Sentence>(message)) {}

Sentence Error::detail() const {
  return detail_ ? *detail_ : Sentence(what());
}

void fail_with_errno(int code, const std::string& what) {
  throw Error(code, text(what, ": ", std::strerror(errno)));
}

}  // namespace minimpi
