#include "run/cloner.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace minimpi {

void Cloner::ask_for_model() const {
  fcntl(orders_.reader.number(), F_SETFD, 0);
  fcntl(answers_.writer.number(), F_SETFD, 0);
  setenv(model_variable, text(orders_.reader.number(), " ", answers_.writer.number()).c_str(), 1);
}

void Cloner::note_asked() {
  // This closes the model's ends. Their numbers stay taken, as it could not borrow others under
  // them.
  dup3(orders_.writer.number(), orders_.reader.number(), O_CLOEXEC);
  dup3(answers_.reader.number(), answers_.writer.number(), O_CLOEXEC);
  has_asked_ = true;
}

pid_t Cloner::model() {
  if (pid_t answer = 0; !model_ && is_readable(answers_.reader)) {
    model_ = receive_value(answers_.reader.number(), answer) ? std::max(answer, 0) : 0;
  }
  return model_.value_or(0);
}

std::optional<pid_t> Cloner::clone(const CloneOrder& order) {
  pid_t clone = -1;
  const bool is_answered = model() != 0 && send_value(orders_.writer.number(), order) &&
                           receive_value(answers_.reader.number(), clone);
  return is_answered && clone > 0 ? std::optional(clone) : std::nullopt;
}

}  // namespace minimpi
