// What the converters of this library share with those of runtime/stand_ins.
#pragma once

#include <cstdint>

namespace minimpi {

/// Whether a call reads an argument, writes it, or does both.
enum class Flow : std::uint8_t { in, out, both };

/// The base of the temporaries that stand in for an argument during one call.
class Converter {
 public:
  Converter() = default;
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

 protected:
  ~Converter() = default;
};

}  // namespace minimpi
