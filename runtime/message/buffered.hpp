// Buffered sends. The attached buffer sets how much may be in flight, exactly as in the standard's
// model, but the copies lie on the heap, so the buffer cannot fragment.
#pragma once

#include <tuple>

#include "message/transfer.hpp"

namespace minimpi {

/// What a message counts against the attached buffer, beside its data. It is the program's
/// MPI_BSEND_OVERHEAD, which is less in other ABIs.
inline int bsend_overhead = MPI_BSEND_OVERHEAD;

/// Copies the data, and returns without waiting for the receiver.
void send_buffered(const Buffer& buffer, const Peer& peer, const Origin& origin);
/// Does that at each start.
Ref<Request> make_buffered_send(const Buffer& buffer, const Peer& peer);

/// `scope` is a communicator or a session.
void attach_buffer(Scope& scope, void* address, Count size);
std::tuple<void*, Count> detach_buffer(Scope& scope);
void flush_buffer(Scope& scope);
Ref<Request> iflush_buffer(Scope& scope);

/// The same for the buffer of the whole process.
void buffer_attach(void* address, Count size);
std::tuple<void*, Count> buffer_detach();
void buffer_flush();
Ref<Request> buffer_iflush();

}  // namespace minimpi
