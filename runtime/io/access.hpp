// One rank's part in a read or write.
#pragma once

#include "io/file.hpp"

namespace minimpi {

enum class Way : std::uint8_t { read, write };

class Access {
 public:
  /// Checks that the file allows it, and converts what is to be written.
  Access(File& file, Way way, const Buffer& data);

  [[nodiscard]] Count etypes() const { return stream_.bytes() / view_.unit(); }
  void place_at(Count offset);

  /// Reads or writes all of it, without the other ranks.
  void run();

  [[nodiscard]] const Region& region() const { return region_; }
  /// The data in the file's representation.
  [[nodiscard]] const Buffer& stream() const { return stream_; }
  [[nodiscard]] Status status() const { return {.bytes = bytes_moved_}; }

 private:
  File& file_;
  Way way_;
  Buffer data_;
  // The program may free the types, or set another view, before a collective write is over.
  Ref<Datatype> type_;
  View view_;
  Scratch converted_;
  Buffer stream_;
  Region region_;
  Count bytes_moved_;
};

}  // namespace minimpi
