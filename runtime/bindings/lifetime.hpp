// Starting and ending MPI. It runs while MPI_Init, or any session, is in force.
#pragma once

#include "objects/session.hpp"

namespace minimpi {

/// Makes the predefined objects that need no job. Does nothing the second time.
void define_constants();

bool is_running();
/// Whether threads may call at once.
bool is_threaded();

void init(int* argc, char*** argv);
int init_thread(int* argc, char*** argv, int required);
void finalize();
bool initialized();
bool finalized();
int query_thread();
bool is_thread_main();
[[noreturn]] void abort_job(MPI_Comm comm, int code);

Ref<Session> session_init(const Info* info, Errhandler& errhandler);
void session_finalize(MPI_Session& handle);

}  // namespace minimpi
