// Array sections as buffers. A strided section acts as if its elements lay side by side.
//
// A blocking call works on a contiguous copy. A message, a window or a file that is used after the
// call returns gets a datatype that describes the section where it lies. Where there is no such
// datatype, as in a reduction, the copy stays with the request until that is found complete.
#pragma once

#include <ISO_Fortran_binding.h>

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "library/arguments.hpp"
#include "library/copy.hpp"

namespace minimpi::fortran {

inline bool is_in_place(const CFI_cdesc_t* buffer) {
  return is_in_place(buffer->base_addr);
}

struct Shape {
  /// Only if `array` is allocated and its size is known.
  MPI_Count elements = 1;
  bool is_strided = false;
};

inline Shape shape_of(const CFI_cdesc_t& array) {
  Shape shape;
  for (int index = 0; index < array.rank; ++index) {
    const CFI_dim_t& dimension = array.dim[index];
    if (array.base_addr == nullptr || dimension.extent <= 0) {
      return {0, false};
    }
    const auto packed_stride = shape.elements * static_cast<MPI_Count>(array.elem_len);
    shape.is_strided |= dimension.extent > 1 && dimension.sm != packed_stride;
    shape.elements *= dimension.extent;
  }
  return shape;
}

/// For the calls that move no data.
void* address_of(const CFI_cdesc_t& array);
/// For the calls that refuse a strided section.
void* unstrided(const CFI_cdesc_t& array);

struct Data {
  void* address;
  MPI_Count count;
  MPI_Datatype type;
};

/// What had to be made for the strided sections of one call.
class StandIns;

/// The buffers of one call. Copies are written back when it ends, unless they are kept.
class Sections : Converter {
 public:
  ~Sections() {
    if (stand_ins_ != nullptr) {
      finish();
    }
  }

  void* contiguous(const CFI_cdesc_t& array, Use use);
  /// The same, but refuses a strided section that is too short for the items.
  void* contiguous(const CFI_cdesc_t& array, MPI_Count count, MPI_Datatype type, Use use);
  /// `use` is given if a copy will do where no datatype can describe the section.
  Data describe(const CFI_cdesc_t& array, MPI_Count count, MPI_Datatype type,
                std::optional<Use> use);
  /// Leaves any copies with the request that the call made, if it succeeded.
  void keep(int code, const int* request, bool is_started);

 private:
  StandIns& stand_ins();
  void finish();

  StandIns* stand_ins_ = nullptr;
};

/// Around every call that takes requests: writes back the copies of those that are then complete.
class Completion : Converter {
 public:
  Completion(const int* requests, int count) : requests_(requests) {
    if (requests_with_copies.load(std::memory_order_relaxed) > 0) {
      before_.assign(requests, requests + std::max(count, 0));
    }
  }
  ~Completion() {
    if (!before_.empty()) {
      settle();
    }
  }

  static inline std::atomic<std::size_t> requests_with_copies = 0;

 private:
  void settle() const;

  const int* requests_;
  std::vector<int> before_;
};

// Operations of extras.txt.
int start(MPI_Request* request);
int startall(int count, MPI_Request* requests);
int request_free(MPI_Request* request);

}  // namespace minimpi::fortran
