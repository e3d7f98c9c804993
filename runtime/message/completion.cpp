#include "message/completion.hpp"

#include <algorithm>
#include <optional>
#include <ranges>

#include "message/progress.hpp"
#include "message/stay.hpp"
#include "message/unattended.hpp"
#include "objects/error_codes.hpp"

namespace minimpi {
namespace {

/// How a call treats its requests.
enum class Manner : std::uint8_t {
  wait,
  test,
  /// As a test, but the requests stay as they are.
  look,
};

/// Null for MPI_REQUEST_NULL and for an inactive request.
[[gnu::always_inline]] inline Request* active_request(MPI_Request handle) {
  if (handle == MPI_REQUEST_NULL) {
    return nullptr;
  }
  auto& request = lookup<Request>(handle);
  return request.is_inactive() ? nullptr : &request;
}

void write_empty(MPI_Status* status) {
  if (status != MPI_STATUS_IGNORE) {
    Status{}.write(status);
    status->MPI_ERROR = MPI_SUCCESS;
  }
}

/// Hands a complete request's result to the program. Any error is left in the request.
[[gnu::always_inline]] inline void conclude(Manner manner, Request& request, MPI_Request& handle,
                                            MPI_Status* status) {
  request.report(status);
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_conclude, request);
  }
  if (manner == Manner::look) {
    request.is_seen_complete = true;
    return;
  }
  if (request.is_persistent) {
    request.deactivate();
  } else {
    request.on_free();
    handles.retire(request);
    handle = MPI_REQUEST_NULL;
  }
}

void conclude_one(Manner manner, MPI_Request& handle, MPI_Status* status) {
  if (const Ref<Request> request = active_request(handle)) {
    conclude(manner, *request, handle, status);
    if (manner == Manner::look && request->error) {
      throw ScopedError(request->error->code(), request->error->detail(), request->scope());
    }
    request->raise_error();
  } else {
    write_empty(status);
  }
}

Count longest_buffer(std::span<const MPI_Request> handles) {
  Count longest = 0;
  for (MPI_Request handle : handles) {
    const auto* transfer = dynamic_cast<const Transfer*>(active_request(handle));
    if (transfer != nullptr && transfer->is_pending()) {
      longest = std::max(longest, transfer->buffer().bytes());
    }
  }
  return longest;
}

/// The requests of one call.
class Requests {
 public:
  Requests(Manner manner, int count, const MPI_Request* requests, bool awaits_all = false)
      // In the manner `look` they are only read.
      : manner_(manner),
        handles_(array_of(const_cast<MPI_Request*>(requests), not_negative(count, "count"),
                          "the array of requests")) {
    for (MPI_Request handle : handles_) {
      if (Request* request = active_request(handle)) {
        has_active_ = true;
        request->is_awaited = awaits_all;
      }
    }
  }

  /// These set their results before they raise a request's error.
  void all(int& flag, MPI_Status* statuses) {
    if (manner_ == Manner::wait && !is_observed() && !LibraryLock::is_held()) [[likely]] {
      flag = 1;
      return conclude_many(std::views::iota(0, size()), statuses);
    }
    std::size_t next = 0;
    Ref<Request> awaited;  // Another thread may free its handle meanwhile.
    const auto are_complete = [&] {
      while (awaited == nullptr || !awaited->is_pending()) {
        if (next == handles_.size()) {
          return true;
        }
        awaited = active_request(handles_[next++]);
      }
      return false;
    };
    const bool is_done = manner_ != Manner::wait && has_active_ && is_arbitrated()
                             ? !pick(Arbiter::Wanted::all).empty()
                             : reach(are_complete);
    flag = static_cast<int>(is_done);
    if (is_done) {
      conclude_many(std::views::iota(0, size()), statuses);
    }
  }

  void any(int& index, int& flag, MPI_Status* status) {
    index = MPI_UNDEFINED;
    flag = 1;
    if (!has_active_) {
      write_empty(status);
    } else if (is_arbitrated() ? !pick(Arbiter::Wanted::one).empty() : reach_one()) {
      index = first_complete_;
      conclude_one(manner_, handles_[index], status);
    } else {
      flag = 0;
    }
  }

  void some(int& found, int* indices, MPI_Status* statuses) {
    found = has_active_ ? 0 : MPI_UNDEFINED;
    if (has_active_ && is_arbitrated()) [[unlikely]] {
      const std::vector<int> picked = pick(Arbiter::Wanted::some);
      found = static_cast<int>(picked.size());
      std::ranges::copy(picked, not_null(indices, "array_of_indices"));
      return conclude_many(picked, statuses);
    }
    if (!has_active_ || !reach_one()) {
      return;
    }
    for (int steps = 0; steps < size() && transport->advance();) {
      ++steps;  // Others may have arrived too, and one busy sender must not starve the rest.
    }
    for (int index = 0; index < size(); ++index) {
      if (is_complete(index)) {
        not_null(indices, "array_of_indices")[found++] = index;
      }
    }
    conclude_many(std::span(indices, found), statuses);
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(handles_.size()); }

  [[nodiscard]] bool is_complete(int index) const {
    const Request* request = active_request(handles_[index]);
    return request != nullptr && request->is_complete();
  }

  [[nodiscard]] auto explanation() const {
    return [this](WaitReport& report) {
      for (MPI_Request handle : handles_) {
        if (const Request* request = active_request(handle)) {
          report.waits_for(*request);
        }
      }
    };
  }

  std::vector<int> pick(Arbiter::Wanted wanted) {
    std::vector<Request*> active;
    std::ranges::transform(handles_, std::back_inserter(active),
                           [](MPI_Request handle) { return active_request(handle); });
    std::vector<int> picked =
        arbiter->pick_requests(active, wanted, manner_ == Manner::wait, explanation());
    first_complete_ = picked.empty() ? size() : picked[0];
    return picked;
  }

  template <class Done>
  bool reach(Done is_done) {
    if (manner_ != Manner::wait) {
      return poll(is_done, explanation());
    }
    wait_until(is_done, explanation());
    return true;
  }

  bool reach_one() {
    std::uint64_t looked_at = Request::finished_count - 1;
    first_complete_ = size();
    return reach([&] {
      if (std::exchange(looked_at, Request::finished_count) != Request::finished_count) {
        first_complete_ = 0;
        while (first_complete_ < size() && !is_complete(first_complete_)) {
          ++first_complete_;
        }
      }
      return first_complete_ < size();
    });
  }

  /// Waits for each in turn, if it has to. The statuses get error codes only if there is an error.
  template <class Indices>
  void conclude_many(const Indices& indices, MPI_Status* statuses) {
    std::optional<ScopedError> failure;
    MPI_Status* status = statuses;
    for (const int index : indices) {
      int code = MPI_SUCCESS;
      if (const Ref<Request> request = active_request(handles_[index])) {
        if (request->is_pending()) {
          wait_until([&] { return !request->is_pending(); }, explanation());
        }
        conclude(manner_, *request, handles_[index], status);
        if (request->error) [[unlikely]] {
          code = request->error->code();
          if (!failure) {
            failure = failure_in_status(index, *request);
            std::for_each(statuses, status, [](MPI_Status& each) { each.MPI_ERROR = MPI_SUCCESS; });
          }
          if (manner_ != Manner::look) {
            request->error.reset();
          }
        }
      } else {
        write_empty(status);
      }
      if (status != MPI_STATUSES_IGNORE) {
        if (failure) {
          status->MPI_ERROR = code;
        }
        ++status;
      }
    }
    if (failure) {
      throw ScopedError(*failure);
    }
  }

  static ScopedError failure_in_status(int index, const Request& request) {
    return {MPI_ERR_IN_STATUS,
            sentence("request ", index, ", ", request.describe(), ", failed with ",
                     error_name(request.error->code()), ": ", request.error->detail()),
            request.scope()};
  }

  Manner manner_;
  std::span<MPI_Request> handles_;
  bool has_active_ = false;
  int first_complete_ = 0;
};

void test_one(Manner manner, MPI_Request& handle, int& flag, MPI_Status* status) {
  Request* const request = active_request(handle);
  const bool is_done = request == nullptr || test_request(*request);
  flag = static_cast<int>(is_done);
  if (is_done) {
    conclude_one(manner, handle, status);
  }
}

}  // namespace

void wait(MPI_Request& handle, MPI_Status* status) {
  if (const Ref<Request> request = active_request(handle)) {
    request->is_awaited = true;
    Stay::during([&] { return longest_buffer({&handle, 1}); },
                 [&] {
                   wait_until([&] { return request->is_complete(); },
                              [&](WaitReport& report) { report.waits_for(*request); });
                 });
  }
  conclude_one(Manner::wait, handle, status);
}

void test(MPI_Request& handle, int* flag, MPI_Status* status) {
  test_one(Manner::test, handle, *not_null(flag, "flag"), status);
}

void request_get_status(MPI_Request handle, int* flag, MPI_Status* status) {
  test_one(Manner::look, handle, *not_null(flag, "flag"), status);
}

void waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  int flag = 0;
  Requests awaited(Manner::wait, count, requests, true);
  Stay::during([&] { return longest_buffer({requests, static_cast<std::size_t>(count)}); },
               [&] { awaited.all(flag, statuses); });
}

void testall(int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  Requests(Manner::test, count, requests).all(*not_null(flag, "flag"), statuses);
}

void request_get_status_all(int count, const MPI_Request* requests, int* flag,
                            MPI_Status* statuses) {
  Requests(Manner::look, count, requests).all(*not_null(flag, "flag"), statuses);
}

void waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  int flag = 0;
  Requests(Manner::wait, count, requests).any(*not_null(index, "index"), flag, status);
}

void testany(int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status) {
  Requests(Manner::test, count, requests)
      .any(*not_null(index, "index"), *not_null(flag, "flag"), status);
}

void request_get_status_any(int count, const MPI_Request* requests, int* index, int* flag,
                            MPI_Status* status) {
  Requests(Manner::look, count, requests)
      .any(*not_null(index, "index"), *not_null(flag, "flag"), status);
}

void waitsome(int count, MPI_Request* requests, int* found, int* indices, MPI_Status* statuses) {
  Requests(Manner::wait, count, requests).some(*not_null(found, "outcount"), indices, statuses);
}

void testsome(int count, MPI_Request* requests, int* found, int* indices, MPI_Status* statuses) {
  Requests(Manner::test, count, requests).some(*not_null(found, "outcount"), indices, statuses);
}

void request_get_status_some(int count, const MPI_Request* requests, int* found, int* indices,
                             MPI_Status* statuses) {
  Requests(Manner::look, count, requests).some(*not_null(found, "outcount"), indices, statuses);
}

void start(MPI_Request& handle) {
  auto& request = lookup<Request>(handle);
  if (!request.is_persistent || !request.is_inactive()) {
    throw ScopedError(
        MPI_ERR_REQUEST,
        text("the request of ", request.describe(),
             request.is_persistent ? " is still active; wait for it first" : " is not persistent"),
        request.scope());
  }
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_restart, request);
  }
  request.start();
}

void startall(int count, MPI_Request* requests) {
  std::ranges::for_each(array_of(requests, not_negative(count, "count"), "array_of_requests"),
                        start);
}

void cancel(MPI_Request& handle) {
  auto& request = lookup<Request>(handle);
  if (is_observed()) {
    notify(&Observer::on_cancel, request);
  }
  request.cancel();
}

void request_free(MPI_Request& handle) {
  const Ref<Request> request = &lookup<Request>(handle);
  if (is_observed() && !request->is_inactive()) {
    notify(&Observer::on_abandon, *request);
  }
  request->error.reset();
  leave_unattended(*request);
  request->on_free();
  free_handle<Request>(handle);
  request->raise_error();
}

}  // namespace minimpi
