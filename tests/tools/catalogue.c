/* The tool interface describes its variables and categories, and counts as it is told. For 2 ranks.
 */
#include "support/asleep.h"
#include "support/check.h"

#define SUCCEEDS(call) CHECK((call) == MPI_SUCCESS)

static char name[128], description[256];
static int name_room, description_room;

#define NAME (name_room = sizeof name, name), &name_room
#define DESCRIPTION (description_room = sizeof description, description), &description_room

static void check_texts(void) {
  CHECK(name_room == (int)strlen(name) + 1 && name_room > 1);
  CHECK(description_room == (int)strlen(description) + 1 && description_room > 1);
}

static void test_enumeration(MPI_T_enum enumeration) {
  const char* levels[] = {"off", "on", "strict"};
  int items = 0, value = -1;
  SUCCEEDS(MPI_T_enum_get_info(enumeration, &items, NAME));
  CHECK(items == LENGTH(levels) && strcmp(name, "minimpi_check") == 0);
  for (int item = 0; item < items; item++) {
    SUCCEEDS(MPI_T_enum_get_item(enumeration, item, &value, NAME));
    CHECK(value == item && strcmp(name, levels[item]) == 0);
  }
  CHECK(MPI_T_enum_get_item(enumeration, items, &value, NAME) == MPI_T_ERR_INVALID_INDEX);
}

/* Returns how many there are. */
static int test_settings(void) {
  int settings = 0, enumerations = 0, verbosity, bind, scope, found;
  MPI_Datatype type;
  MPI_T_enum enumeration;
  SUCCEEDS(MPI_T_cvar_get_num(&settings));
  for (int index = 0; index < settings; index++) {
    SUCCEEDS(MPI_T_cvar_get_info(index, NAME, &verbosity, &type, &enumeration, DESCRIPTION, &bind,
                                 &scope));
    check_texts();
    CHECK(bind == MPI_T_BIND_NO_OBJECT && scope == MPI_T_SCOPE_READONLY);
    CHECK(type == MPI_INT || type == MPI_CHAR);
    SUCCEEDS(MPI_T_cvar_get_index(name, &found));
    CHECK(found == index);
    if (strcmp(name, "minimpi_check") == 0) {
      test_enumeration(enumeration);
      enumerations++;
    }
  }
  CHECK(enumerations == 1);
  CHECK(MPI_T_cvar_get_info(settings, NAME, &verbosity, &type, &enumeration, DESCRIPTION, &bind,
                            &scope) == MPI_T_ERR_INVALID_INDEX);
  return settings;
}

/* Returns how many there are. */
static int test_counters(MPI_T_pvar_session session) {
  int counters = 0;
  SUCCEEDS(MPI_T_pvar_get_num(&counters));
  for (int index = 0; index < counters; index++) {
    int verbosity, kind, bind, is_read_only, is_continuous, is_atomic, found;
    MPI_Datatype type;
    MPI_T_enum enumeration;
    MPI_T_pvar_handle handle;
    SUCCEEDS(MPI_T_pvar_get_info(index, NAME, &verbosity, &kind, &type, &enumeration, DESCRIPTION,
                                 &bind, &is_read_only, &is_continuous, &is_atomic));
    check_texts();
    SUCCEEDS(MPI_T_pvar_get_index(name, kind, &found));
    CHECK(found == index && type == MPI_UNSIGNED_LONG_LONG);
    SUCCEEDS(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &found));
    CHECK(MPI_T_pvar_start(session, handle) ==
          (is_continuous ? MPI_T_ERR_PVAR_NO_STARTSTOP : MPI_SUCCESS));
    CHECK(MPI_T_pvar_reset(session, handle) ==
          (is_read_only ? MPI_T_ERR_PVAR_NO_WRITE : MPI_SUCCESS));
    SUCCEEDS(MPI_T_pvar_handle_free(session, &handle));
    CHECK(handle == MPI_T_PVAR_HANDLE_NULL);
  }
  return counters;
}

/* Each variable is in one category. */
static void test_categories(int settings, int counters) {
  int categories = 0, stamp = -1, later_stamp = -2;
  unsigned long long settings_seen = 0, counters_seen = 0;
  SUCCEEDS(MPI_T_category_changed(&stamp));
  SUCCEEDS(MPI_T_category_get_num(&categories));
  for (int index = 0; index < categories; index++) {
    int own_settings, own_counters, inner, events, found, members[64] = {-1};
    SUCCEEDS(
        MPI_T_category_get_info(index, NAME, DESCRIPTION, &own_settings, &own_counters, &inner));
    check_texts();
    SUCCEEDS(MPI_T_category_get_index(name, &found));
    SUCCEEDS(MPI_T_category_get_num_events(index, &events));
    SUCCEEDS(MPI_T_category_get_events(index, LENGTH(members), members));
    SUCCEEDS(MPI_T_category_get_categories(index, LENGTH(members), members));
    CHECK(found == index && events == 0 && inner == 0 && members[0] == -1);
    SUCCEEDS(MPI_T_category_get_cvars(index, LENGTH(members), members));
    for (int i = 0; i < own_settings; i++) {
      settings_seen += 1ULL << members[i];
    }
    SUCCEEDS(MPI_T_category_get_pvars(index, LENGTH(members), members));
    for (int i = 0; i < own_counters; i++) {
      counters_seen += 1ULL << members[i];
    }
  }
  CHECK(settings_seen == (1ULL << settings) - 1 && counters_seen == (1ULL << counters) - 1);
  SUCCEEDS(MPI_T_category_changed(&later_stamp));
  CHECK(later_stamp == stamp);
}

/* Each rank in turn sleeps in a receive. */
static void sleep_in_a_call(void) {
  for (int sleeper = 0; sleeper < 2; sleeper++) {
    ThreadState state = own_thread_state();
    if (rank == sleeper) {
      MPI_Sendrecv(&state, sizeof state, MPI_BYTE, right, 0, NULL, 0, MPI_INT, right, 1, WORLD,
                   MPI_STATUS_IGNORE);
    } else {
      MPI_Recv(&state, sizeof state, MPI_BYTE, right, 0, WORLD, MPI_STATUS_IGNORE);
      wait_until_asleep(state, 1);
      MPI_Send(NULL, 0, MPI_INT, right, 1, WORLD);
    }
  }
}

static void test_counting(MPI_T_pvar_session session) {
  unsigned long long value = 1000, stopped_at = 0;
  int index, items;
  MPI_T_pvar_handle handle;
  SUCCEEDS(MPI_T_pvar_get_index("minimpi_sleeps", MPI_T_PVAR_CLASS_COUNTER, &index));
  SUCCEEDS(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &items));
  SUCCEEDS(MPI_T_pvar_write(session, handle, &value));
  SUCCEEDS(MPI_T_pvar_start(session, handle));
  sleep_in_a_call();
  SUCCEEDS(MPI_T_pvar_stop(session, handle));
  SUCCEEDS(MPI_T_pvar_read(session, handle, &stopped_at));
  sleep_in_a_call();
  SUCCEEDS(MPI_T_pvar_readreset(session, handle, &value));
  CHECK(stopped_at > 1000 && value == stopped_at);
  SUCCEEDS(MPI_T_pvar_read(session, handle, &value));
  CHECK(value == 0);
}

/* There are no events, so no name, index or handle of one is valid. */
static void test_events(void) {
  int number = -1;
  MPI_Count ticks;
  MPI_Info info;
  MPI_T_source_order order;
  MPI_T_event_registration registration = 0;
  const MPI_T_event_instance instance = 0;
  const MPI_T_cb_safety safety = MPI_T_CB_REQUIRE_NONE;
  CHECK(MPI_T_source_get_num(&number) == MPI_SUCCESS && number == 0);
  number = -1;
  CHECK(MPI_T_event_get_num(&number) == MPI_SUCCESS && number == 0);
  CHECK(MPI_T_event_get_index("any", &number) == MPI_T_ERR_INVALID_NAME);

  const int by_index[] = {
      MPI_T_source_get_info(0, name, &name_room, NULL, NULL, &order, &ticks, &ticks, &info),
      MPI_T_source_get_timestamp(0, &ticks),
      MPI_T_event_get_info(0, name, &name_room, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                           NULL),
      MPI_T_event_handle_alloc(0, NULL, MPI_INFO_NULL, &registration),
  };
  for (int i = 0; i < LENGTH(by_index); i++) {
    CHECK(by_index[i] == MPI_T_ERR_INVALID_INDEX);
  }
  const int by_handle[] = {
      MPI_T_event_handle_set_info(registration, MPI_INFO_NULL),
      MPI_T_event_handle_get_info(registration, &info),
      MPI_T_event_handle_free(registration, NULL, NULL),
      MPI_T_event_register_callback(registration, safety, MPI_INFO_NULL, NULL, NULL),
      MPI_T_event_callback_set_info(registration, safety, MPI_INFO_NULL),
      MPI_T_event_callback_get_info(registration, safety, &info),
      MPI_T_event_set_dropped_handler(registration, NULL),
      MPI_T_event_read(instance, 0, name),
      MPI_T_event_copy(instance, name),
      MPI_T_event_get_timestamp(instance, &ticks),
      MPI_T_event_get_source(instance, &number),
  };
  for (int i = 0; i < LENGTH(by_handle); i++) {
    CHECK(by_handle[i] == MPI_T_ERR_INVALID_HANDLE);
  }
}

int main(void) {
  int provided;
  MPI_T_pvar_session session;
  SUCCEEDS(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
  SUCCEEDS(MPI_T_pvar_session_create(&session));
  test_categories(test_settings(), test_counters(session));
  test_events();
  start_test();
  test_counting(session);
  SUCCEEDS(MPI_T_pvar_session_free(&session));
  SUCCEEDS(MPI_T_finalize());
  return MPI_Finalize();
}
