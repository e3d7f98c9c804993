#include "library/sections.hpp"

#include <minimpi/buffers.h>

#include <mutex>
#include <unordered_map>
#include <utility>

#include "library/own_calls.hpp"

namespace minimpi::fortran {
namespace {

struct KeptCopies {
  std::vector<Copy> copies;
  bool is_in_use;
};

// Recursive, as asking about a request may run the program's callbacks.
std::recursive_mutex kept_mutex;

/// By Fortran's handle of the request. Never destroyed, as the program may use MPI while it exits.
auto& kept_copies() {
  static auto& all = *new std::unordered_map<int, KeptCopies>;
  return all;
}

/// Where the data of one item starts and ends, and how far apart items lie.
struct Span {
  MPI_Aint start = 0;
  MPI_Aint end = 0;
  MPI_Aint extent = 0;
};

/// Asks nothing about the null type, so that the error comes from the program's own call.
Span span_of(MPI_Datatype type) {
  const OwnCalls own;
  Span span;
  if (type != MPI_DATATYPE_NULL) {
    PMPI_Type_get_extent(type, &span.start, &span.extent);
    PMPI_Type_get_true_extent(type, &span.start, &span.end);
    span.end += span.start;
  }
  return span;
}

/// The extent of `type` if each element of the array is some whole items of it, else 0.
MPI_Aint extent_within_element(MPI_Datatype type, const CFI_cdesc_t& array) {
  const Span item = span_of(type);
  const bool fits = item.extent > 0 && item.start >= 0 && item.end <= item.extent;
  return fits && array.elem_len % item.extent == 0 ? item.extent : 0;
}

/// Makes the program's own call fail, so that a report shows that call. Over another MPI it throws.
void refuse(int error_class, const std::string& reason) {
  if (minimpi_refuse_call == nullptr) {
    throw Refusal{error_class, reason};
  }
  minimpi_refuse_call(error_class, reason.c_str());
}

int element_of(const CFI_cdesc_t& array) {
  switch (array.type & CFI_type_mask) {
    case CFI_type_Integer:
      return MINIMPI_ELEMENT('i', array.elem_len);
    case CFI_type_Logical:
      return MINIMPI_ELEMENT('l', array.elem_len);
    case CFI_type_Real:
      return MINIMPI_ELEMENT('f', array.elem_len);
    case CFI_type_Complex:
      return MINIMPI_ELEMENT('z', array.elem_len / 2);
    default:
      return 0;
  }
}

/// Tells the library of the type and size of the array, which is passed as `address`.
void* declared(const CFI_cdesc_t& array, const Shape& shape, void* address) {
  if (minimpi_declare_buffer != nullptr) {
    const bool is_copy = shape.is_strided && address != array.base_addr;
    // A scalar may be the first element of an array, and an assumed size has no last extent.
    const bool is_sized = is_copy || (!shape.is_strided && array.rank > 0 && shape.elements > 0);
    minimpi_declare_buffer(address, element_of(array),
                           is_sized ? shape.elements * array.elem_len : SIZE_MAX,
                           is_copy ? MINIMPI_FORTRAN_COPY : MINIMPI_FROM_FORTRAN);
  }
  return address;
}

}  // namespace

class StandIns : Converter {
 public:
  ~StandIns() {
    const OwnCalls own;
    for (Copy& copy : copies) {
      copy.write_back();
    }
    for (MPI_Datatype& type : types_) {
      PMPI_Type_free(&type);
    }
  }

  /// The first `count` items of a section: whole slices of each dimension, outermost first.
  MPI_Datatype type_of(const Dimensions& dimensions, MPI_Count count, MPI_Datatype item) {
    const OwnCalls own;
    std::vector<MPI_Datatype> slices{item};
    std::vector<MPI_Count> items_in_slice{1};
    for (const CFI_dim_t& dimension : dimensions) {
      slices.push_back(repeat(slices.back(), dimension.extent, dimension.sm));
      items_in_slice.push_back(items_in_slice.back() * dimension.extent);
    }
    if (count > items_in_slice.back()) {
      refuse(MPI_ERR_COUNT, "the count is " + std::to_string(count) +
                                ", but the array section holds " +
                                std::to_string(items_in_slice.back()));
      return MPI_DATATYPE_NULL;
    }
    const MPI_Count given_count = count;
    std::vector<MPI_Datatype> parts;
    std::vector<MPI_Count> places{0};
    for (std::size_t level = dimensions.size(); level-- > 0;) {
      const MPI_Count whole = count / items_in_slice[level];
      count %= items_in_slice[level];
      parts.push_back(repeat(slices[level], whole, dimensions[level].sm));
      places.push_back(places.back() + whole * dimensions[level].sm);
    }
    const std::vector<MPI_Count> ones(parts.size(), 1);
    MPI_Datatype& type = types_.emplace_back();
    PMPI_Type_create_struct_c(std::ssize(parts), ones.data(), places.data(), parts.data(), &type);
    PMPI_Type_commit(&type);
    if (minimpi_substitute != nullptr) {
      minimpi_substitute(to_fortran(type), given_count, to_fortran(item));
    }
    return type;
  }

  std::vector<Copy> copies;

 private:
  MPI_Datatype repeat(MPI_Datatype old, MPI_Count count, MPI_Count stride) {
    PMPI_Type_create_hvector_c(count, 1, stride, old, &types_.emplace_back());
    return types_.back();
  }

  std::vector<MPI_Datatype> types_;
};

void* address_of(const CFI_cdesc_t& array) {
  const Shape shape = shape_of(array);
  void* const address = buffer_argument(array.base_addr);
  return shape.is_strided ? address : declared(array, shape, address);
}

void* unstrided(const CFI_cdesc_t& array) {
  const Shape shape = shape_of(array);
  if (shape.is_strided) {
    refuse(MPI_ERR_BUFFER, "the buffer is a strided array section; it must be contiguous");
  }
  return declared(array, shape, buffer_argument(array.base_addr));
}

StandIns& Sections::stand_ins() {
  if (stand_ins_ == nullptr) {
    stand_ins_ = new StandIns;
  }
  return *stand_ins_;
}

void Sections::finish() {
  delete stand_ins_;
}

void* Sections::contiguous(const CFI_cdesc_t& array, Use use) {
  const Shape shape = shape_of(array);
  return declared(array, shape,
                  shape.is_strided
                      ? stand_ins().copies.emplace_back(array, shape.elements, use).address()
                      : buffer_argument(array.base_addr));
}

void* Sections::contiguous(const CFI_cdesc_t& array, MPI_Count count, MPI_Datatype type, Use use) {
  if (const Shape shape = shape_of(array); shape.is_strided && count > 0) {
    const auto room = static_cast<MPI_Count>(shape.elements * array.elem_len);
    const Span item = span_of(type);
    if (item.end > room || (item.extent > 0 && count - 1 > (room - item.end) / item.extent)) {
      refuse(MPI_ERR_COUNT, "the count is " + std::to_string(count) +
                                ", but the array section has only " + std::to_string(room) +
                                " bytes");
    }
  }
  return contiguous(array, use);
}

Data Sections::describe(const CFI_cdesc_t& array, MPI_Count count, MPI_Datatype type,
                        std::optional<Use> use) {
  const Shape shape = shape_of(array);
  if (!shape.is_strided || count <= 0 || type == MPI_DATATYPE_NULL) {
    return {declared(array, shape, buffer_argument(array.base_addr)), count, type};
  }
  if (const MPI_Aint extent = extent_within_element(type, array); extent > 0) {
    MPI_Datatype section = stand_ins().type_of(dimensions_of(array, extent), count, type);
    return section != MPI_DATATYPE_NULL ? Data{declared(array, shape, array.base_addr), 1, section}
                                        : Data{array.base_addr, count, type};
  }
  if (!use) {
    refuse(MPI_ERR_TYPE,
           "the buffer is a strided array section, so the datatype must fit "
           "within one element of the array");
    return {array.base_addr, count, type};
  }
  return {contiguous(array, count, type, *use), count, type};
}

void Sections::keep(int code, const int* request, bool is_started) {
  if (stand_ins_ != nullptr && !stand_ins_->copies.empty() && code == MPI_SUCCESS) {
    // A send that has left needs its copy no more, and may share its handle with others.
    const OwnCalls own;
    int has_left = 0;
    if (is_started && std::ranges::none_of(stand_ins_->copies, &Copy::is_written)) {
      PMPI_Request_get_status(to_c<MPI_Request>(*request), &has_left, MPI_STATUS_IGNORE);
    }
    if (has_left != 0) {
      return;
    }
    const std::scoped_lock lock(kept_mutex);
    kept_copies()[*request] = {std::exchange(stand_ins_->copies, {}), is_started};
    Completion::requests_with_copies = kept_copies().size();
  }
}

void Completion::settle() const {
  const OwnCalls own;
  const std::scoped_lock lock(kept_mutex);
  for (std::size_t index = 0; index < before_.size(); ++index) {
    if (!kept_copies().contains(before_[index])) {
      continue;
    }
    KeptCopies& kept = kept_copies().at(before_[index]);
    auto* const request = to_c<MPI_Request>(requests_[index]);
    // The null request counts as complete, and so does a persistent one that is not active.
    int is_complete = 0;
    if (kept.is_in_use) {
      PMPI_Request_get_status(request, &is_complete, MPI_STATUS_IGNORE);
    }
    if (is_complete != 0) {
      std::ranges::for_each(kept.copies, &Copy::write_back);
      kept.is_in_use = false;
    }
    if (request == MPI_REQUEST_NULL) {
      kept_copies().erase(before_[index]);
    }
  }
  requests_with_copies = kept_copies().size();
}

namespace {

/// Before a persistent request starts, reads its sections again.
void refill_copies(MPI_Request request) {
  if (Completion::requests_with_copies.load(std::memory_order_relaxed) == 0) {
    return;
  }
  const std::scoped_lock lock(kept_mutex);
  const auto kept = kept_copies().find(to_fortran(request));
  if (kept != kept_copies().end() && !std::exchange(kept->second.is_in_use, true)) {
    std::ranges::for_each(kept->second.copies, &Copy::read);
  }
}

bool has_copies_in_use(MPI_Request request) {
  const std::scoped_lock lock(kept_mutex);
  const auto kept = kept_copies().find(to_fortran(request));
  return kept != kept_copies().end() && kept->second.is_in_use;
}

}  // namespace

int start(MPI_Request* request) {
  refill_copies(*request);
  return PMPI_Start(request);
}

int startall(int count, MPI_Request* requests) {
  std::for_each_n(requests, std::max(count, 0), refill_copies);
  return PMPI_Startall(count, requests);
}

int request_free(MPI_Request* request) {
  if (has_copies_in_use(*request)) {
    const Refusal refusal{MPI_ERR_REQUEST,
                          "the request works on a copy of a strided array section; "
                          "complete it with MPI_Wait or MPI_Test"};
    if (minimpi_refuse_call == nullptr) {
      return raise_refusal(refusal, "MPI_Request_free", MPI_COMM_SELF);
    }
    refuse(refusal.error_class, refusal.reason);
  }
  return PMPI_Request_free(request);
}

}  // namespace minimpi::fortran
