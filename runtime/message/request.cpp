#include "message/request.hpp"

#include "base/pooled.hpp"

namespace minimpi {
namespace {

class Finished final : public Request, public Pooled<Finished> {
 public:
  using Request::Request;

 private:
  void begin() override { finish(); }
};

}  // namespace

void Request::set_error(const Error& failure) {
  if (!error) {
    error = std::make_unique<Error>(failure);
  }
}

void Request::throw_error() {
  const std::unique_ptr<Error> failure = std::move(error);
  throw ScopedError(failure->code(), failure->detail(), scope_);
}

ShownArguments Request::shown_arguments() const {
  if (!scope_) {
    return {};
  }
  return {ShownArgument::of_object(*scope_, scope_->scope_kind())};
}

Ref<Request> finished_request(Scope* scope, const Status& status) {
  Ref<Request> request = started(make<Finished>(scope));
  request->status = status;
  return request;
}

}  // namespace minimpi
