// MPI_T. Its control variables are the settings of variables.hpp, and its performance variables the
// counters; each sort has one category. There are no events.
#pragma once

#include <mpi.h>

#include <string>
#include <tuple>

namespace minimpi {

/// Where the program wants a string, and how much room there is. Either may be null.
struct TextRoom {
  char* letters;
  int* length;
};

int t_init_thread(int required);
void t_finalize();

void t_enum_get_info(MPI_T_enum enumeration, int* items, TextRoom name);
void t_enum_get_item(MPI_T_enum enumeration, int index, int* value, TextRoom name);

int t_cvar_get_num();
int t_cvar_get_index(const std::string& name);
void t_cvar_get_info(int index, TextRoom name, int* verbosity, MPI_Datatype* type,
                     MPI_T_enum* enumeration, TextRoom description, int* bind, int* scope);
std::tuple<MPI_T_cvar_handle, int> t_cvar_handle_alloc(int index, void* object);
void t_cvar_handle_free(MPI_T_cvar_handle& handle);
void t_cvar_read(MPI_T_cvar_handle handle, void* out);
void t_cvar_write(MPI_T_cvar_handle handle, const void* in);

int t_pvar_get_num();
int t_pvar_get_index(const std::string& name, int variable_class);
void t_pvar_get_info(int index, TextRoom name, int* verbosity, int* variable_class,
                     MPI_Datatype* type, MPI_T_enum* enumeration, TextRoom description, int* bind,
                     int* is_read_only, int* is_continuous, int* is_atomic);
MPI_T_pvar_session t_pvar_session_create();
void t_pvar_session_free(MPI_T_pvar_session& session);
std::tuple<MPI_T_pvar_handle, int> t_pvar_handle_alloc(MPI_T_pvar_session session, int index,
                                                       void* object);
void t_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle& handle);
void t_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle);
void t_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle);
void t_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle);
void t_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* out);
void t_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* out);
void t_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void* in);

int t_category_get_num();
int t_category_get_index(const std::string& name);
void t_category_get_info(int index, TextRoom name, TextRoom description, int* settings,
                         int* counters, int* inner_categories);
int t_category_get_num_events(int index);
void t_category_get_cvars(int index, int room, int* indices);
void t_category_get_pvars(int index, int room, int* indices);
void t_category_get_events(int index, int room, int* indices);
void t_category_get_categories(int index, int room, int* indices);
int t_category_changed();

int t_source_get_num();
int t_event_get_num();
void t_event_get_index(const std::string& name, int* index);

/// Fails with `code`, or because MPI_T_init_thread has not been called.
[[noreturn]] void refuse_tool_call(int code);

template <class... Arguments>
void refuse_index(Arguments... /*arguments*/) {
  refuse_tool_call(MPI_T_ERR_INVALID_INDEX);
}

template <class... Arguments>
void refuse_handle(Arguments... /*arguments*/) {
  refuse_tool_call(MPI_T_ERR_INVALID_HANDLE);
}

}  // namespace minimpi
