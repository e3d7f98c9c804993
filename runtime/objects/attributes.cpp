#include "objects/attributes.hpp"

#include <algorithm>
#include <climits>
#include <list>
#include <unordered_map>
#include <vector>

#include "objects/error_codes.hpp"
#include "segment/job.hpp"

namespace minimpi {
namespace {

struct Attribute {
  int keyval;
  void* value;
};

/// In the order in which they were set, and by key.
struct AttributeList {
  void push_back(const Attribute& attribute) {
    std::list<Attribute> added{attribute};  // If memory runs out, nothing has changed.
    by_key.emplace(attribute.keyval, added.begin());
    in_order.splice(in_order.end(), added);
  }
  /// Returns whether it was there.
  bool erase(int keyval) {
    const auto found = by_key.extract(keyval);
    if (found) {
      in_order.erase(found.mapped());
    }
    return !found.empty();
  }

  std::list<Attribute> in_order;
  std::unordered_map<int, std::list<Attribute>::iterator> by_key;
};

/// Few objects have attributes, so they are kept here and not in each object.
std::unordered_map<const Object*, AttributeList>& lists() {
  static auto* const all = new std::unordered_map<const Object*, AttributeList>;
  return *all;
}

/// A copy, since callbacks may change the list.
std::vector<Attribute> list_of(const Object* object) {
  const auto found = lists().find(object);
  if (found == lists().end()) {
    return {};
  }
  return {found->second.in_order.begin(), found->second.in_order.end()};
}

const Attribute* find_attribute(const Object* object, int keyval) {
  const auto list = lists().find(object);
  if (list == lists().end()) {
    return nullptr;
  }
  const auto& by_key = list->second.by_key;
  const auto found = by_key.find(keyval);
  return found != by_key.end() ? &*found->second : nullptr;
}

void add(const Object* object, Keyval& keyval, void* value) {
  AttributeList& list = lists()[object];
  // A delete callback may have set the key again.
  if (!list.erase(keyval.handle())) {
    publish<int>(&keyval);
  }
  list.push_back({keyval.handle(), value});
}

bool is_predefined_key(int keyval, Kind kind) {
  return (kind == Kind::comm && keyval >= MPI_TAG_UB && keyval <= MPI_UNIVERSE_SIZE) ||
         (kind == Kind::window && keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL);
}

/// Every communicator answers these.
int* environment_attribute(int keyval) {
  static int tag_limit = INT_MAX;
  static int io_rank = MPI_ANY_SOURCE;
  static int host = MPI_PROC_NULL;
  static int is_time_global = 1;
  // Programs spawn as many as this leaves room for, and none if it leaves none.
  static int universe = std::max(job.record->world_size + 1, job.header->settings.cores);
  switch (keyval) {
    case MPI_TAG_UB:
      return &tag_limit;
    case MPI_IO:
      return &io_rank;
    case MPI_HOST:
      return &host;
    case MPI_WTIME_IS_GLOBAL:
      return &is_time_global;
    case MPI_APPNUM:
      return &job.record->appnum;
    case MPI_LASTUSEDCODE:
      return &last_used_error_class();
    default:
      return &universe;
  }
}

Keyval& keyval_for(Kind kind, int number) {
  if (is_predefined_key(number, kind)) {
    fail(MPI_ERR_KEYVAL, "the attribute with key ", number, " is predefined; it can only be read");
  }
  auto& keyval = lookup<Keyval>(number);
  if (keyval.for_kind != kind) {
    fail(MPI_ERR_KEYVAL, "the attribute key was made for a ", noun_of(keyval.for_kind), ", not a ",
         noun_of(kind));
  }
  return keyval;
}

void check_callback(int code, const char* which) {
  if (code != MPI_SUCCESS) {
    fail(code, "the ", which, " callback of an attribute returned ", code);
  }
}

}  // namespace

Keyval& Attributes::own_keyval(int keyval) const {
  return keyval_for(kind_, keyval);
}

void Attributes::set(int keyval, void* value) const {
  const Ref<Keyval> key = &own_keyval(keyval);
  const LentHandle<int> keeps_its_number(*key);
  erase(keyval);
  add(object_, *key, value);
}

std::optional<void*> Attributes::get(int keyval) const {
  if (!is_predefined_key(keyval, kind_)) {
    std::ignore = own_keyval(keyval);
  } else if (kind_ == Kind::comm) {
    return environment_attribute(keyval);
  }
  const Attribute* found = find_attribute(object_, keyval);
  return found != nullptr ? std::optional(found->value) : std::nullopt;
}

void Attributes::erase(int keyval) const {
  const Ref<Keyval> key = &own_keyval(keyval);
  const Attribute* found = find_attribute(object_, keyval);
  if (found == nullptr) {
    return;
  }
  if (key->on_delete != nullptr) {
    check_callback(
        key->on_delete(as_handle<void*>(object_->handle()), keyval, found->value, key->state),
        "delete");
  }
  AttributeList& list = lists()[object_];
  if (list.erase(keyval)) {
    handles.retire(*key);
  }
  if (list.in_order.empty()) {
    lists().erase(object_);
  }
}

void Attributes::predefine(int keyval, void* value) const {
  lists()[object_].push_back({keyval, value});
}

void Attributes::copy_to(const Attributes& duplicate) const {
  for (auto [number, value] : list_of(object_)) {
    if (find_attribute(object_, number) == nullptr) {
      continue;  // An earlier callback deleted it.
    }
    const Ref<Keyval> key = &lookup<Keyval>(number);
    int is_copied = key->on_copy != nullptr ? 1 : 0;
    if (is_copied != 0 && key->on_copy != reinterpret_cast<Keyval::Copy*>(MPI_COMM_DUP_FN)) {
      const int code = key->on_copy(as_handle<void*>(object_->handle()), number, key->state, value,
                                    static_cast<void*>(&value), &is_copied);
      if (code != MPI_SUCCESS) {
        handles.publish(*duplicate.object_, kind_);
        duplicate.clear();
        handles.retire(*duplicate.object_);
      }
      check_callback(code, "copy");
    }
    if (is_copied != 0) {
      add(duplicate.object_, *key, value);
    }
  }
}

void Attributes::clear() const {
  for (auto list = lists().find(object_); list != lists().end(); list = lists().find(object_)) {
    const int latest = list->second.in_order.back().keyval;
    if (is_predefined_key(latest, kind_)) {
      lists().erase(list);  // They were set first, so only they are left.
    } else {
      erase(latest);
    }
  }
}

void free_keyval_of(Kind kind, int& keyval) {
  if (std::exchange(keyval_for(kind, keyval).is_freed, true)) {
    fail(MPI_ERR_KEYVAL, "the attribute key was freed before");
  }
  free_handle<Keyval>(keyval);
}

Ref<Datatype> type_dup(Datatype& type) {
  Ref<Datatype> duplicate = duplicate_type(type);
  Attributes(type).copy_to(Attributes(*duplicate));
  return duplicate;
}

void type_free(MPI_Datatype& handle) {
  auto& type = lookup<Datatype>(handle);
  if (!type.is_freeable()) {
    fail(MPI_ERR_TYPE, "a predefined datatype cannot be freed");
  }
  if (type.times_published() == 1) {
    Attributes(type).clear();
  }
  free_handle<Datatype>(handle);
}

}  // namespace minimpi
