// Partitioned transfers. The whole buffer travels as one message once its last partition is ready,
// which the standard allows, and which costs least in shared memory.
#pragma once

#include "message/transfer.hpp"

namespace minimpi {

Ref<Request> psend_init(const void* address, int partitions, Count count, Datatype& type, int dest,
                        int tag, Comm& comm, const Info* info);
Ref<Request> precv_init(void* address, int partitions, Count count, Datatype& type, int source,
                        int tag, Comm& comm, const Info* info);
void pready(int partition, Request& request);
void pready_range(int first, int last, Request& request);
void pready_list(int length, const int* partitions, Request& request);
bool parrived(MPI_Request handle, int partition);

}  // namespace minimpi
