#include "io/transfer.hpp"

#include <algorithm>

namespace minimpi {
namespace {

/// Scattered memory passes through a piece that stays in the second-level cache.
constexpr Count file_piece_bytes = 256 << 10;
/// To read a gap of this size costs about as much as one more system call.
constexpr Count widest_sieved_gap = 4096;
/// To map a stretch costs as much as this many writes, and one more for every so many bytes of it.
constexpr Count writes_per_mapping = 32;
constexpr Count mapped_bytes_per_write = 1024;

/// Reads runs that lie close together with one call, and picks them out.
class Sieve {
 public:
  explicit Sieve(const SystemFile& file) : file_(file) {}

  /// Returns how many of those bytes of the region the file has.
  Count read(const Region& region, Count first, Count length, std::byte* out) {
    next_ = out;
    region.for_each_run(first, length, [&](Count offset, Count bytes) { add({offset, bytes}); });
    flush();
    return next_ - out;
  }

 private:
  struct Run {
    Count offset;
    Count length;

    [[nodiscard]] Count end() const { return offset + length; }
  };

  void add(Run run) {
    if (!runs_.empty()) {
      const Count gap = run.offset - runs_.back().end();
      if (gap < 0 || gap > widest_sieved_gap ||
          run.end() - runs_.front().offset > file_piece_bytes) {
        flush();
      }
    }
    if (!is_at_end_) {
      runs_.push_back(run);
    }
  }

  void flush() {
    if (runs_.size() == 1) {
      advance(file_.read(runs_[0].offset, runs_[0].length, next_), runs_[0]);
    } else if (!runs_.empty()) {
      const Count start = runs_.front().offset;
      const Count wanted = runs_.back().end() - start;
      span_.resize(std::max<std::size_t>(span_.size(), wanted));
      const Count end = start + file_.read(start, wanted, span_.data());
      for (const Run& run : runs_) {
        const Count present = std::clamp<Count>(end - run.offset, 0, run.length);
        std::memcpy(next_, &span_[run.offset - start], present);
        advance(present, run);
      }
    }
    runs_.clear();
  }

  void advance(Count present, const Run& run) {
    next_ += present;
    is_at_end_ = present < run.length;
  }

  const SystemFile& file_;
  std::vector<Run> runs_;
  std::vector<std::byte> span_;
  std::byte* next_ = nullptr;
  bool is_at_end_ = false;
};

}  // namespace

Count read_region(const SystemFile& file, const Region& region, const Buffer& data) {
  Sieve sieve(file);
  if (std::byte* memory = data.dense()) {
    return sieve.read(region, 0, region.length, memory);
  }
  const Scratch piece(std::min(region.length, file_piece_bytes), byte_type());
  Count done = 0;
  for (bool has_more = true; has_more && done < region.length;) {
    const Count wanted = std::min(file_piece_bytes, region.length - done);
    const Count present = sieve.read(region, done, wanted, piece.buffer().base);
    data.unpack(done, present, piece.buffer().base);
    done += present;
    has_more = present == wanted;
  }
  return done;
}

void write_region(const SystemFile& file, const Region& region, const Buffer& data) {
  const auto write_piece = [&](Count first, Count bytes, std::byte* next) {
    const Count runs = region.is_ascending ? bytes / region.run_length : 0;
    const Bounds stretch = runs > 0 ? region.stretch_of(first, bytes) : Bounds{};
    const RunWriter writer(file, stretch, runs, next[bytes - 1]);
    region.for_each_run(first, bytes, [&](Count offset, Count length) {
      writer.write(offset, length, next);
      next += length;
    });
  };
  // Short runs go piece by piece, so that little of the file is mapped at a time.
  const Count most = region.run_length < mapped_bytes_per_write ? file_piece_bytes : region.length;
  for (Count first = 0; first < region.length; first += most) {
    for_each_packed_piece(data, first, std::min(most, region.length - first), write_piece);
  }
}

RunWriter::RunWriter(const SystemFile& file, Bounds stretch, Count runs, std::byte last_byte)
    : file_(file), start_(stretch.lower) {
  const Count length = stretch.upper - stretch.lower;
  if (runs > writes_per_mapping + length / mapped_bytes_per_write) {
    file.write(stretch.upper - 1, 1, &last_byte);  // Only what is within the file can be mapped.
    pages_ = file.map(start_, length);
  }
}

void RunWriter::write(Count offset, Count length, const std::byte* in) const {
  if (pages_) {
    std::memcpy(displaced(pages_->get_address(), offset - start_), in, length);
  } else {
    file_.write(offset, length, in);
  }
}

void for_each_packed_piece(const Buffer& data, Count first, Count length,
                           const PieceVisitor& visit) {
  if (std::byte* memory = data.dense()) {
    visit(first, length, memory + first);
    return;
  }
  const Scratch piece(std::min(length, file_piece_bytes), byte_type());
  for (const Count end = first + length; first < end; first += file_piece_bytes) {
    const Count bytes = std::min(file_piece_bytes, end - first);
    data.pack(first, bytes, piece.buffer().base);
    visit(first, bytes, piece.buffer().base);
  }
}

}  // namespace minimpi
