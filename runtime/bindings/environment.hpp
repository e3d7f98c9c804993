// What a program can ask about the machine, the library and its ABI.
#pragma once

#include <string>
#include <tuple>

#include "base/counts.hpp"
#include "objects/info.hpp"

namespace minimpi {

double wtime();
double wtick();
std::tuple<int, int> get_version();
std::string get_library_version();
std::string get_processor_name();
Ref<Info> get_hw_resource_info();

/// What MPI_INFO_ENV holds.
Hints describe_launch();
Ref<Info> info_create_env(int argc, char** argv);

void* alloc_mem(Count size, const Info* info);
void free_mem(void* base);
/// The standard leaves this call to profiling libraries, and gives it no effect of its own.
inline void pcontrol(int /*level*/) {}

std::tuple<int, int> abi_get_version();
Ref<Info> abi_get_info();
Ref<Info> abi_get_fortran_info();
void abi_set_fortran_info(MPI_Info info);
bool abi_get_fortran_booleans(int size, void* truth, void* falsehood);
void abi_set_fortran_booleans(int size, void* truth, void* falsehood);

}  // namespace minimpi
