#include "io/view.hpp"

namespace minimpi {
namespace {

/// What matters of a layout to a view: where it starts and ends, and what lies between.
struct Survey {
  Count start = 0;
  Count end = 0;
  Count runs = 1;
  bool is_ascending = true;
};

Survey survey(const Rows& rows) {
  Survey row{0, rows.row_size};
  if (rows.sequence != nullptr) {
    row = survey(rows.sequence->parts.front());
    for (const Rows& part : std::span(rows.sequence->parts).subspan(1)) {
      const Survey next = survey(part);
      const bool is_ascending = row.is_ascending && next.is_ascending && next.start >= row.end;
      row = {row.start, next.end, row.runs + next.runs, is_ascending};
    }
  }
  return {rows.displacement + row.start,
          rows.displacement + (rows.count - 1) * rows.stride + row.end, rows.count * row.runs,
          row.is_ascending && (rows.count == 1 || rows.stride >= row.end - row.start)};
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

View::View() : View(0, byte_type(), byte_type(), "native") {}

View::View(Count its_displacement, Datatype& its_etype, Datatype& its_filetype,
           const std::string& name)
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
  const Survey tile = survey(tile_->rows());
  is_tile_ascending_ = tile.is_ascending;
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
          is_tile_ascending_ && do_tiles_ascend};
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
