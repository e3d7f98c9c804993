// Tells the user when another MPI's launcher has started this program.
#pragma once

namespace minimpi {

void warn_of_foreign_launcher();

}  // namespace minimpi
