// Notes what tells one run from another, and what keeps a search from being complete.
#pragma once

#include "message/observer.hpp"

namespace minimpi {

Observer& make_fingerprint();

}  // namespace minimpi
