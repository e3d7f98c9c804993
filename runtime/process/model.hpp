// The rank's side of protocol/cloning.hpp.
#pragma once

namespace minimpi {

/// Does so if the launcher has asked, and a clone would be like a fresh start. Then this returns
/// in the present process, and once more in each clone.
void leave_model();

}  // namespace minimpi
