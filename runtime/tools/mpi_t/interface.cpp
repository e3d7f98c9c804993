#include "tools/mpi_t/interface.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

#include "objects/info.hpp"
#include "tools/mpi_t/variables.hpp"

namespace minimpi {
namespace {

constexpr int setting_text_room = 32;

struct Category {
  const char* name;
  const char* description;
};

constexpr int settings_category = 0;
constexpr int counters_category = 1;
constexpr std::array<Category, 2> categories{{
    {"minimpi_settings", "How this job runs."},
    {"minimpi_counters", "What this process has to do, and how it has waited."},
}};

/// A counter as one handle sees it: it counts only while started. A level is always current.
struct CounterView {
  const Counter* counter;
  bool is_started = false;
  /// The value while stopped; while started, what has to be added to the counter.
  std::uint64_t base = 0;

  [[nodiscard]] bool is_level() const { return counter->variable_class == MPI_T_PVAR_CLASS_LEVEL; }
  [[nodiscard]] std::uint64_t value() const {
    return is_started || is_level() ? base + counter->read() : base;
  }
  void set(std::uint64_t to) { base = is_started ? to - counter->read() : to; }
};

/// Handles are numbers that are never used twice.
struct ToolState {
  int users = 0;
  std::uintptr_t next_handle = HandleTable::first_dynamic;
  std::map<std::uintptr_t, const Setting*> settings;
  std::map<std::uintptr_t, std::map<std::uintptr_t, CounterView>> sessions;
};

ToolState& any_tool_state() {
  static auto* const state = new ToolState;
  return *state;
}

ToolState& tool_state() {
  if (any_tool_state().users == 0) {
    fail(MPI_T_ERR_NOT_INITIALIZED, "MPI_T_init_thread must come before this call");
  }
  return any_tool_state();
}

template <class Items>
int count_of(const Items& items) {
  tool_state();
  return static_cast<int>(items.size());
}

template <class Items>
const auto& item_at(const Items& items, int index) {
  if (index < 0 || index >= count_of(items)) {
    refuse_tool_call(MPI_T_ERR_INVALID_INDEX);
  }
  return items[index];
}

template <class Items>
int index_named(const Items& items, const std::string& name) {
  for (int index = 0; index < count_of(items); ++index) {
    if (name == items[index].name) {
      return index;
    }
  }
  refuse_tool_call(MPI_T_ERR_INVALID_NAME);
}

template <class Map, class Handle>
auto& entry_of(Map& map, Handle handle, int code = MPI_T_ERR_INVALID_HANDLE) {
  const auto found = map.find(handle_number(handle));
  if (found == map.end()) {
    refuse_tool_call(code);
  }
  return found->second;
}

std::map<std::uintptr_t, CounterView>& views_of(MPI_T_pvar_session session) {
  return entry_of(tool_state().sessions, session, MPI_T_ERR_INVALID_SESSION);
}

/// Acts on one handle, or on all that are not levels. Fails with `refusal` for a level.
template <class Action>
void change_views(MPI_T_pvar_session session, MPI_T_pvar_handle handle, int refusal,
                  Action action) {
  if (handle != MPI_T_PVAR_ALL_HANDLES && entry_of(views_of(session), handle).is_level()) {
    refuse_tool_call(refusal);
  }
  for (auto& [number, view] : views_of(session)) {
    if (number == handle_number(handle) || (handle == MPI_T_PVAR_ALL_HANDLES && !view.is_level())) {
      action(view);
    }
  }
}

void set_started(MPI_T_pvar_session session, MPI_T_pvar_handle handle, bool is_started) {
  change_views(session, handle, MPI_T_ERR_PVAR_NO_STARTSTOP, [&](CounterView& view) {
    const std::uint64_t value = view.value();
    view.is_started = is_started;
    view.set(value);
  });
}

/// The program may pass null for what it does not want.
template <class Value>
void give(Value* out, std::type_identity_t<Value> value) {
  if (out != nullptr) {
    *out = value;
  }
}

void give(TextRoom room, const char* words) {
  if (room.length != nullptr) {
    const int letters = room.letters != nullptr ? *room.length : 0;
    *room.length = static_cast<int>(std::strlen(words)) + 1;
    if (letters > 0) {
      *room.length = std::min(*room.length, letters);
      room.letters[std::string_view(words).copy(room.letters, letters - 1)] = '\0';
    }
  }
}

/// An enumeration's handle is its setting's index, plus 1.
const Setting& setting_of(MPI_T_enum enumeration) {
  const std::uintptr_t index = handle_number(enumeration) - 1;
  if (std::cmp_greater_equal(index, count_of(all_settings())) ||
      all_settings()[index].value_names.empty()) {
    refuse_tool_call(MPI_T_ERR_INVALID_HANDLE);
  }
  return all_settings()[index];
}

void list_members(int index, int category, int members, int room, int* indices) {
  item_at(categories, index);
  if (room < 0 || (room > 0 && indices == nullptr)) {
    refuse_tool_call(MPI_T_ERR_INVALID);
  }
  std::iota(indices, indices + (index == category ? std::min(room, members) : 0), 0);
}

void* checked_room(const void* buffer) {
  if (buffer == nullptr) {
    refuse_tool_call(MPI_T_ERR_INVALID);
  }
  return displaced(buffer, 0);
}

}  // namespace

void refuse_tool_call(int code) {
  tool_state();
  fail(code, "the tool interface refuses these arguments");
}

int t_init_thread(int required) {
  constexpr std::array levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                              MPI_THREAD_MULTIPLE};
  if (std::ranges::count(levels, required) == 0) {
    fail(MPI_T_ERR_INVALID, "required is ", required, "; it must be one of the MPI_THREAD_ levels");
  }
  ++any_tool_state().users;
  return required;
}

void t_finalize() {
  if (ToolState& state = tool_state(); --state.users == 0) {
    state.settings.clear();
    state.sessions.clear();
  }
}

void t_enum_get_info(MPI_T_enum enumeration, int* items, TextRoom name) {
  give(items, count_of(setting_of(enumeration).value_names));
  give(name, setting_of(enumeration).name);
}

void t_enum_get_item(MPI_T_enum enumeration, int index, int* value, TextRoom name) {
  give(name, item_at(setting_of(enumeration).value_names, index));
  give(value, index);
}

int t_cvar_get_num() {
  return count_of(all_settings());
}

int t_cvar_get_index(const std::string& name) {
  return index_named(all_settings(), name);
}

void t_cvar_get_info(int index, TextRoom name, int* verbosity, MPI_Datatype* type,
                     MPI_T_enum* enumeration, TextRoom description, int* bind, int* scope) {
  const Setting& setting = item_at(all_settings(), index);
  give(name, setting.name);
  give(verbosity, MPI_T_VERBOSITY_USER_BASIC);
  give(type, std::holds_alternative<int (*)()>(setting.read) ? MPI_INT : MPI_CHAR);
  give(enumeration,
       setting.value_names.empty() ? MPI_T_ENUM_NULL : as_handle<MPI_T_enum>(index + 1));
  give(description, setting.description);
  give(bind, MPI_T_BIND_NO_OBJECT);
  give(scope, MPI_T_SCOPE_READONLY);
}

std::tuple<MPI_T_cvar_handle, int> t_cvar_handle_alloc(int index, void* /*object*/) {
  const Setting& setting = item_at(all_settings(), index);
  const std::uintptr_t number = tool_state().next_handle++;
  tool_state().settings[number] = &setting;
  return {as_handle<MPI_T_cvar_handle>(number),
          std::holds_alternative<int (*)()>(setting.read) ? 1 : setting_text_room};
}

void t_cvar_handle_free(MPI_T_cvar_handle& handle) {
  entry_of(tool_state().settings, handle);
  tool_state().settings.erase(handle_number(std::exchange(handle, MPI_T_CVAR_HANDLE_NULL)));
}

void t_cvar_read(MPI_T_cvar_handle handle, void* out) {
  const Setting& setting = *entry_of(tool_state().settings, handle);
  if (const auto* read_number = std::get_if<int (*)()>(&setting.read)) {
    *static_cast<int*>(checked_room(out)) = (*read_number)();
  } else {
    int room = setting_text_room;
    copy_out(std::get<std::string (*)()>(setting.read)(), static_cast<char*>(checked_room(out)),
             room);
  }
}

void t_cvar_write(MPI_T_cvar_handle handle, const void* /*in*/) {
  entry_of(tool_state().settings, handle);
  refuse_tool_call(MPI_T_ERR_CVAR_SET_NEVER);
}

int t_pvar_get_num() {
  return count_of(all_counters());
}

int t_pvar_get_index(const std::string& name, int variable_class) {
  const int index = index_named(all_counters(), name);
  if (all_counters()[index].variable_class != variable_class) {
    refuse_tool_call(MPI_T_ERR_INVALID_NAME);
  }
  return index;
}

void t_pvar_get_info(int index, TextRoom name, int* verbosity, int* variable_class,
                     MPI_Datatype* type, MPI_T_enum* enumeration, TextRoom description, int* bind,
                     int* is_read_only, int* is_continuous, int* is_atomic) {
  const Counter& counter = item_at(all_counters(), index);
  const int is_level = counter.variable_class == MPI_T_PVAR_CLASS_LEVEL ? 1 : 0;
  give(name, counter.name);
  give(verbosity, MPI_T_VERBOSITY_USER_BASIC);
  give(variable_class, counter.variable_class);
  give(type, MPI_UNSIGNED_LONG_LONG);
  give(enumeration, MPI_T_ENUM_NULL);
  give(description, counter.description);
  give(bind, MPI_T_BIND_NO_OBJECT);
  give(is_read_only, is_level);
  give(is_continuous, is_level);
  give(is_atomic, 1 - is_level);
}

MPI_T_pvar_session t_pvar_session_create() {
  const std::uintptr_t number = tool_state().next_handle++;
  tool_state().sessions[number];
  return as_handle<MPI_T_pvar_session>(number);
}

void t_pvar_session_free(MPI_T_pvar_session& session) {
  views_of(session);
  tool_state().sessions.erase(handle_number(std::exchange(session, MPI_T_PVAR_SESSION_NULL)));
}

std::tuple<MPI_T_pvar_handle, int> t_pvar_handle_alloc(MPI_T_pvar_session session, int index,
                                                       void* /*object*/) {
  const std::uintptr_t number = tool_state().next_handle++;
  views_of(session).emplace(number, CounterView{&item_at(all_counters(), index)});
  return {as_handle<MPI_T_pvar_handle>(number), 1};
}

void t_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle& handle) {
  entry_of(views_of(session), handle);
  views_of(session).erase(handle_number(std::exchange(handle, MPI_T_PVAR_HANDLE_NULL)));
}

void t_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  set_started(session, handle, true);
}

void t_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  set_started(session, handle, false);
}

void t_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  change_views(session, handle, MPI_T_ERR_PVAR_NO_WRITE, [](CounterView& view) { view.set(0); });
}

void t_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* out) {
  const std::uint64_t value = entry_of(views_of(session), handle).value();
  std::memcpy(checked_room(out), &value, sizeof value);
}

void t_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* out) {
  t_pvar_read(session, handle, out);
  t_pvar_reset(session, handle);
}

void t_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void* in) {
  entry_of(views_of(session), handle);
  std::uint64_t value = 0;
  std::memcpy(&value, checked_room(in), sizeof value);
  change_views(session, handle, MPI_T_ERR_PVAR_NO_WRITE,
               [&](CounterView& view) { view.set(value); });
}

int t_category_get_num() {
  return count_of(categories);
}

int t_category_get_index(const std::string& name) {
  return index_named(categories, name);
}

void t_category_get_info(int index, TextRoom name, TextRoom description, int* settings,
                         int* counters, int* inner_categories) {
  give(name, item_at(categories, index).name);
  give(description, categories[index].description);
  give(settings, index == settings_category ? t_cvar_get_num() : 0);
  give(counters, index == counters_category ? t_pvar_get_num() : 0);
  give(inner_categories, 0);
}

int t_category_get_num_events(int index) {
  item_at(categories, index);
  return 0;
}

void t_category_get_cvars(int index, int room, int* indices) {
  list_members(index, settings_category, t_cvar_get_num(), room, indices);
}

void t_category_get_pvars(int index, int room, int* indices) {
  list_members(index, counters_category, t_pvar_get_num(), room, indices);
}

void t_category_get_events(int index, int room, int* indices) {
  list_members(index, index, 0, room, indices);
}

void t_category_get_categories(int index, int room, int* indices) {
  list_members(index, index, 0, room, indices);
}

int t_category_changed() {
  tool_state();
  return 0;
}

int t_source_get_num() {
  tool_state();
  return 0;
}

int t_event_get_num() {
  tool_state();
  return 0;
}

void t_event_get_index(const std::string& /*name*/, int* /*index*/) {
  refuse_tool_call(MPI_T_ERR_INVALID_NAME);
}

}  // namespace minimpi
