// The wait and test families, and the other calls on a request's handle.
#pragma once

#include "message/request.hpp"

namespace minimpi {

void wait(MPI_Request& handle, MPI_Status* status);
void test(MPI_Request& handle, int* flag, MPI_Status* status);
void waitall(int count, MPI_Request* requests, MPI_Status* statuses);
void testall(int count, MPI_Request* requests, int* flag, MPI_Status* statuses);
void waitany(int count, MPI_Request* requests, int* index, MPI_Status* status);
void testany(int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status);
void waitsome(int count, MPI_Request* requests, int* found, int* indices, MPI_Status* statuses);
void testsome(int count, MPI_Request* requests, int* found, int* indices, MPI_Status* statuses);

void request_get_status(MPI_Request handle, int* flag, MPI_Status* status);
void request_get_status_all(int count, const MPI_Request* requests, int* flag,
                            MPI_Status* statuses);
void request_get_status_any(int count, const MPI_Request* requests, int* index, int* flag,
                            MPI_Status* status);
void request_get_status_some(int count, const MPI_Request* requests, int* found, int* indices,
                             MPI_Status* statuses);

void start(MPI_Request& handle);
void startall(int count, MPI_Request* requests);
void cancel(MPI_Request& handle);
void request_free(MPI_Request& handle);

}  // namespace minimpi
