// Spreads the ranks over the cores.
#pragma once

namespace minimpi {

void move_to_own_core();

}  // namespace minimpi
