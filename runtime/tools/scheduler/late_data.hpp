// Keeps the result of a nonblocking receive, a get or a fetch from the program until that has
// completed it. The data moves as usual. As the call in which it did so returns, it is set aside,
// and the buffer gets back what it held before.
#pragma once

#include "message/observer.hpp"

namespace minimpi {

Observer& make_late_data();

}  // namespace minimpi
