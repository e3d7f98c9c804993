// A little heap memory, set aside so that running out of memory can still be reported.
#pragma once

namespace minimpi {

/// Sets it aside. Each time it is a little less, which leaves some room for the program's own calls
/// after an error, such as MPI_Error_string.
void keep_reserve();
void spend_reserve();

}  // namespace minimpi
