// Looking at a message before receiving it.
#pragma once

#include <optional>
#include <tuple>

#include "message/receive.hpp"

namespace minimpi {

void probe(int source, int tag, Comm& comm, MPI_Status* status);
bool iprobe(int source, int tag, Comm& comm, MPI_Status* status);
MPI_Message mprobe(int source, int tag, Comm& comm, MPI_Status* status);
std::tuple<bool, MPI_Message> improbe(int source, int tag, Comm& comm, MPI_Status* status);
void mrecv(const Buffer& buffer, MPI_Message& handle, MPI_Status* status);
Ref<Request> imrecv(const Buffer& buffer, MPI_Message& handle);

/// Waits for a message of any length from `peer`, and returns its bytes.
std::vector<std::byte> receive_bytes(const Peer& peer);

}  // namespace minimpi
