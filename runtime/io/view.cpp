#include "io/view.hpp"

namespace minimpi {
namespace {

/// What matters of a layout to a view: where it starts and ends, and what lies between.
struct Survey {
  Count start = 0;
  /// Where the last run starts.
  Count last = 0;
  Count end = 0;
  Count runs = 1;
  /// Whether a run starts before the start of the one before it, and whether before its end.
  bool goes_back = false;
  bool overlaps = false;
};

Survey survey(const Rows& rows) {
  Survey row{.end = rows.row_size};
  if (rows.sequence != nullptr) {
    row = survey(rows.sequence->parts.front());
    for (const Rows& part : std::span(rows.sequence->parts).subspan(1)) {
      const Survey next = survey(part);
      row.goes_back |= next.goes_back || next.start < row.last;
      row.overlaps |= next.overlaps || next.start < row.end;
      row.last = next.last;
      row.end = next.end;
      row.runs += next.runs;
    }
  }
  const Count last_row = rows.displacement + (rows.count - 1) * rows.stride;
  const bool repeats = rows.count > 1;
  return {.start = rows.displacement + row.start,
          .last = last_row + row.last,
          .end = last_row + row.end,
          .runs = rows.count * row.runs,
          .goes_back = row.goes_back || (repeats && rows.stride < row.last - row.start),
          .overlaps = row.overlaps || (repeats && rows.stride < row.end - row.start)};
}

/// The standard names no class for these; programs written for MPICH expect MPI_ERR_IO.
void check_order(const Datatype& type, const char* name, bool is_writable) {
  const Survey found = survey(type.rows());
  if (found.start < 0) {
    fail(MPI_ERR_IO, "the ", name, " has data at displacement ", found.start,
         "; in a view, none may be negative");
  }
  if (found.goes_back) {
    fail(MPI_ERR_IO, "the displacements of the ", name, " decrease; sort them, and let the ",
         "datatype of the buffer give the order");
  }
  if (found.overlaps && is_writable) {
    fail(MPI_ERR_IO, "the ", name, " names some bytes twice, which needs MPI_MODE_RDONLY");
  }
}

Datatype& committed(Datatype& type, const char* name) {
  if (!type.is_committed()) {
    fail(MPI_ERR_TYPE, "the ", name, " is not committed; pass it to MPI_Type_commit first");
  }
  return type;
}

}  // namespace

Count Region::offset_of(Count index) const {
  Count found = 0;
  for_each_run(index, 1, [&](Count offset, Count /*length*/) { found = offset; });
  return found;
}

Count Region::bytes_before(Count offset) const {
  Count low = 0;
  for (Count high = length; low < high;) {
    const Count middle = low + (high - low) / 2;
    if (offset_of(middle) < offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

View::View() : View(0, byte_type(), byte_type(), "native", true) {}

View::View(Count its_displacement, Datatype& its_etype, Datatype& its_filetype,
           const std::string& name, bool is_writable)
    : displacement(not_negative(its_displacement, "disp", MPI_ERR_ARG)),
      etype(&committed(its_etype, "etype")),
      filetype(&committed(its_filetype, "filetype")),
      representation_name(name),
      representation(find_representation(name)),
      tile_(in_file(its_filetype)),
      unit_(in_file(its_etype)->size()) {
  if (unit_ == 0 && tile_->size() == 0) {
    unit_ = 1;  // A rank without data may well build both types that way.
  }
  if (unit_ == 0 || tile_->size() % unit_ != 0) {
    fail(MPI_ERR_TYPE, "the filetype has ", counted(tile_->size(), "byte"),
         " of data; that must be a whole number of etypes, which have ", unit_);
  }
  check_order(*in_file(its_etype), "etype", is_writable);
  check_order(*tile_, "filetype", is_writable);
  const Survey tile = survey(tile_->rows());
  is_tile_ascending_ = !tile.overlaps;
  run_length_ = tile_->is_dense() ? std::numeric_limits<Count>::max() : tile_->size() / tile.runs;
}

Ref<Datatype> View::in_file(Datatype& type) const {
  return representation != nullptr ? representation->layout_in_file(type) : &type;
}

Count View::size_in_file(const Buffer& data) const {
  return representation != nullptr ? representation->size_in_file(data) : data.bytes();
}

Region View::region(Count offset, Count length) const {
  not_negative(offset, "the offset", MPI_ERR_ARG);
  if (length == 0 || tile_->size() == 0) {
    return {Buffer::of_bytes(nullptr, 0)};
  }
  const Count start = checked_product(offset, unit_);
  const Count first = start / tile_->size();
  const Count last = checked_sum(start, length - 1) / tile_->size();
  const Count origin = checked_sum(displacement, tile_->true_lb());
  for (const Count tile : {first, last}) {
    const Count lowest = checked_sum(origin, checked_product(tile, tile_->extent()));
    checked_sum(lowest, tile_->true_extent());
    if (lowest < 0) {
      fail(MPI_ERR_TYPE, "the view puts data at offset ", lowest, ", before the start of the file");
    }
  }
  const bool do_tiles_ascend = first == last || tile_->extent() >= tile_->true_extent();
  return {Buffer(displaced(nullptr, displacement), last + 1, *tile_), start, length,
          is_tile_ascending_ && do_tiles_ascend, run_length_};
}

Count View::byte_offset(Count offset) const {
  const Region first_byte = region(offset, 1);
  return first_byte.length > 0 ? first_byte.offset_of(0) : displacement;
}

Count View::end_offset(Count file_size) const {
  const Count reach = std::max<Count>(file_size - displacement - tile_->true_lb(), 0);
  const Count tiles = tile_->extent() > 0 ? divide_up(reach, tile_->extent()) : 1;
  return divide_up(region(0, checked_product(tiles, tile_->size())).bytes_before(file_size), unit_);
}

}  // namespace minimpi
