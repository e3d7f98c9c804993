// The launcher's part in running programs that were built for another MPI; see runtime/stand_ins.
#pragma once

#include <string>
#include <vector>

namespace minimpi {

/// Whether the program itself is linked to our library.
bool is_built_for_us(const std::string& path);

/// Sets the variables with which this process, once it runs the file at `path`, and its children
/// load a stand-in from `folder` in the place of another MPI's library. PMI_RANK and PMI_SIZE must
/// be set.
void offer_stand_ins(const std::string& folder, const std::string& path,
                     const std::vector<std::string>& words);

/// Throws a Refusal if another MPI is linked into the file itself, where nothing can replace it.
void refuse_built_in_mpi(const std::string& name, const std::string& path);

/// In the process that is about to become the program at `path`: has it load that library of
/// `folder`, which stands in front of malloc.
void preload_before_allocator(const std::string& folder, const char* library,
                              const std::string& path);

}  // namespace minimpi
