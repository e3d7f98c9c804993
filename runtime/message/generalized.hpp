// Requests that the program itself completes.
#pragma once

#include "message/request.hpp"

namespace minimpi {

Ref<Request> grequest_start(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                            MPI_Grequest_cancel_function* cancel, void* state);
void grequest_complete(Request& request);

}  // namespace minimpi
