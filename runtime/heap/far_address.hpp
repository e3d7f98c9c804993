// Tells another process where some data lies, in one word. Data in the shared heap is mapped there.
// Other data takes cross-memory attach, in which the kernel copies from process to process.
#pragma once

#include "base/process_index.hpp"
#include "heap/views.hpp"

namespace minimpi {

class FarAddress {
 public:
  FarAddress() = default;
  /// False if neither way is open, or `data` is null.
  static FarAddress of(const std::byte* data, Count bytes);

  explicit operator bool() const { return word_ != 0; }
  [[nodiscard]] bool is_mapped() const { return word_ < 0; }
  /// For one that is mapped: its first `bytes`, in this process.
  [[nodiscard]] std::byte* view(Count bytes) const { return view_of(-word_, bytes); }
  /// For one that is not.
  [[nodiscard]] std::byte* in_its_process() const { return displaced(nullptr, word_); }

 private:
  explicit FarAddress(Count word) : word_(word) {}

  /// An address, or less a place in the segment's file.
  Count word_;
};

/// Whether this process may use cross-memory attach, as far as it knows.
bool may_attach();
/// Each is false, and turns may_attach() off, where the system refuses.
bool read_attached(ProcessIndex process, const std::byte* theirs, std::byte* ours, Count bytes);
bool write_attached(ProcessIndex process, std::byte* theirs, const std::byte* ours, Count bytes);

}  // namespace minimpi
