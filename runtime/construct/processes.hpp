// The calls that start processes, and that connect processes of one launcher to each other.
#pragma once

#include <string>

#include "objects/comm.hpp"

namespace minimpi {

Ref<Comm> comm_spawn(const char* command, char** arguments, int count, MPI_Info info, int root,
                     Comm& comm, int* codes);
Ref<Comm> comm_spawn_multiple(int programs, char** commands, char*** arguments, const int* counts,
                              const MPI_Info* infos, int root, Comm& comm, int* codes);
MPI_Comm comm_get_parent();
void comm_disconnect(MPI_Comm& handle);

std::string open_port(const Info* info);
void close_port(const std::string& port);
Ref<Comm> comm_accept(const char* port, MPI_Info info, int root, Comm& comm);
Ref<Comm> comm_connect(const char* port, MPI_Info info, int root, Comm& comm);
Ref<Comm> comm_join(int socket);

void publish_name(const std::string& service, const Info* info, const std::string& port);
void unpublish_name(const std::string& service, const Info* info, const std::string& port);
std::string lookup_name(const std::string& service, const Info* info);

}  // namespace minimpi
