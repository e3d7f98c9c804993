#include "message/generalized.hpp"

namespace minimpi {
namespace {

class Generalized final : public Request {
 public:
  Generalized(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
              MPI_Grequest_cancel_function* cancel, void* state)
      : Request(nullptr), query_(query), free_(free), cancel_(cancel), state_(state) {}

  void complete() {
    const Ref<Request> alive = this;
    finish();
    if (is_freed_) {
      call_free();
      handles.retire(*this);
      raise_error();
    }
  }

  void cancel() override {
    if (cancel_ != nullptr) {
      note(cancel_(state_, is_complete() ? 1 : 0), "cancel");
      raise_error();
    }
  }

  void report(MPI_Status* out) override {
    MPI_Status filled{};
    Status{}.write(&filled);
    if (query_ != nullptr) {
      note(query_(state_, &filled), "query");
    }
    Status::read(filled).write(out);
  }

  void on_free() override {
    is_freed_ = true;
    if (is_complete()) {
      call_free();
    } else {
      handles.publish(*this, kind);  // A copy of the handle must still serve to complete it.
    }
  }

 private:
  void begin() override {}

  void call_free() {
    if (free_ != nullptr) {
      note(free_(state_), "free");
    }
  }

  void note(int code, const char* callback) {
    if (code != MPI_SUCCESS) {
      set_error({code, text("the ", callback, " callback of the request returned ", code)});
    }
  }

  MPI_Grequest_query_function* query_;
  MPI_Grequest_free_function* free_;
  MPI_Grequest_cancel_function* cancel_;
  void* state_;
  bool is_freed_ = false;
};

}  // namespace

Ref<Request> grequest_start(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                            MPI_Grequest_cancel_function* cancel, void* state) {
  return started(make<Generalized>(query, free, cancel, state));
}

void grequest_complete(Request& request) {
  auto* generalized = dynamic_cast<Generalized*>(&request);
  if (generalized == nullptr || !request.is_pending()) {
    fail(MPI_ERR_REQUEST, "the request of ", request.describe(),
         generalized == nullptr ? " is not a generalized one" : " is complete already");
  }
  generalized->complete();
}

}  // namespace minimpi
