// What the cases and the checks of the module minimpi_test share.
#pragma once

#include <ISO_Fortran_binding.h>

#include <string>

namespace minimpi::fortran {

/// Without the blanks at its end. Empty for an absent argument.
std::string test_text(const CFI_cdesc_t* text);

/// Whether this process is a rank, inside its case. A check outside any case ends the program.
bool counts_checks(const char* procedure);

/// "FILE:LINE", or as much as is known of it.
std::string place_of(void* return_address);

}  // namespace minimpi::fortran
