#include "io/access.hpp"

#include "io/transfer.hpp"

namespace minimpi {

Access::Access(File& file, Way way, const Buffer& data)
    : file_(file),
      way_(way),
      data_(data),
      type_(data.type),
      view_(file.view),
      stream_(data),
      bytes_moved_(data.bytes()) {
  if (way == Way::write) {
    file.check_writable();
  } else {
    file.check_readable();
  }
  if (const Representation* representation = view_.representation) {
    converted_ = Scratch(representation->size_in_file(data), byte_type());
    stream_ = converted_.buffer();
    if (way == Way::write) {
      representation->encode(data, std::span(stream_.base, stream_.count));
    }
  }
  if (stream_.bytes() % view_.unit() != 0) {
    fail(MPI_ERR_TYPE, "the data has ", counted(stream_.bytes(), "byte"),
         "; that must be a whole number of the view's etypes, which have ", view_.unit());
  }
}

void Access::place_at(Count offset) {
  region_ = view_.region(offset, stream_.bytes());
  if (way_ == Way::write && region_.length < stream_.bytes()) {
    fail(MPI_ERR_TYPE, "the view's filetype is empty, so it has no room for ",
         counted(stream_.bytes(), "byte"));
  }
}

void Access::run() {
  std::optional<SystemFile::Lock> lock;
  if (file_.is_atomic) {
    lock.emplace(file_.system_file, way_ == Way::write);
  }
  if (way_ == Way::write) {
    write_region(file_.system_file, region_, stream_);
    return;
  }
  bytes_moved_ = read_region(file_.system_file, region_, stream_);
  lock.reset();
  if (view_.representation != nullptr) {
    bytes_moved_ = view_.representation->decode(std::span(stream_.base, bytes_moved_), data_);
  }
}

}  // namespace minimpi
