// Random views and every way to read and write them. The model is a string, and a list of the
// offsets that each rank sees.
#include <algorithm>
#include <random>
#include <vector>

#include "io/scratch_file.hpp"

namespace {

/// The same on every rank.
class Dice {
 public:
  explicit Dice(int seed) : engine_(seed) {}
  int operator()(int least, int most) { return least + int(engine_() % (most - least + 1)); }

 private:
  std::mt19937 engine_;
};

/// A tile cut into runs, each for one rank or for none, and the part of it that each rank accesses.
class Tiling {
 public:
  Tiling(Dice& dice, int longest_run, int most_tiles)
      : start(dice(0, 40)), runs_(world_size()), firsts_(world_size()), lengths_(world_size()) {
    const int lowest_owner = dice(-1, 0);
    for (int runs = dice(1, 12); runs > 0; --runs) {
      const int owner = dice(lowest_owner, world_size() - 1);
      const int length = dice(1, longest_run);
      if (owner >= 0) {
        runs_[owner].emplace_back(extent_, length);
      }
      extent_ += length;
    }
    for (int rank = 0; rank < world_size(); ++rank) {
      int size = 0;
      for (const auto& run : runs_[rank]) {
        size += run.second;
      }
      firsts_[rank] = dice(0, 2 * size);
      lengths_[rank] = dice(0, most_tiles * size);
    }
  }

  [[nodiscard]] MPI_Datatype filetype() const {
    std::vector<int> places;
    std::vector<int> lengths;
    for (const auto& [place, length] : runs_[world_rank()]) {
      places.push_back(place);
      lengths.push_back(length);
    }
    MPI_Datatype runs = MPI_DATATYPE_NULL;
    MPI_Datatype tile = MPI_DATATYPE_NULL;
    MPI_Type_indexed(int(places.size()), lengths.data(), places.data(), MPI_BYTE, &runs);
    MPI_Type_create_resized(runs, 0, extent_, &tile);
    MPI_Type_free(&runs);
    return tile;
  }

  [[nodiscard]] int first() const { return firsts_[world_rank()]; }
  [[nodiscard]] int length() const { return lengths_[world_rank()]; }

  /// Calls `visit(offset in the file)` for each byte that the rank accesses.
  void for_each_offset(int rank, auto visit) const {
    const int end = firsts_[rank] + lengths_[rank];
    for (int index = 0, tile = start; index < end; tile += extent_) {
      for (const auto& [place, length] : runs_[rank]) {
        for (int byte = 0; byte < length && index < end; ++byte) {
          if (index++ >= firsts_[rank]) {
            visit(std::size_t(tile) + place + byte);
          }
        }
      }
    }
  }

  int start;

 private:
  int extent_ = 0;
  std::vector<std::vector<std::pair<int, int>>> runs_;
  std::vector<int> firsts_;
  std::vector<int> lengths_;
};

/// Bytes in memory: side by side, or with a gap after each.
struct Memory {
  Memory(const std::string& packed, int its_step)
      : step(its_step), bytes(packed.size() * step, '-') {
    for (std::size_t index = 0; index < packed.size(); ++index) {
      bytes[index * step] = packed[index];
    }
    MPI_Type_create_resized(MPI_BYTE, 0, step, &type);
    MPI_Type_commit(&type);
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() { MPI_Type_free(&type); }

  int step;
  std::string bytes;
  MPI_Datatype type = MPI_DATATYPE_NULL;
};

constexpr int form_count = 10;

// The reading and the writing calls differ only in name.
#define ACCESS_IN_FORM(verb)                                                        \
  MPI_Status verb##_in_form(int form, MPI_File file, int at, int n, Memory& data) { \
    void* bytes = data.bytes.data();                                                \
    MPI_Datatype type = data.type;                                                  \
    MPI_Request request = MPI_REQUEST_NULL;                                         \
    MPI_Status status;                                                              \
    MPI_File_seek(file, form % 2 == 0 ? at : 0, MPI_SEEK_SET);                      \
    switch (form) {                                                                 \
      case 0:                                                                       \
        MPI_File_##verb(file, bytes, n, type, &status);                             \
        return status;                                                              \
      case 1:                                                                       \
        MPI_File_##verb##_at_c(file, at, bytes, n, type, &status);                  \
        return status;                                                              \
      case 2:                                                                       \
        MPI_File_##verb##_all(file, bytes, n, type, &status);                       \
        return status;                                                              \
      case 3:                                                                       \
        MPI_File_##verb##_at_all(file, at, bytes, n, type, &status);                \
        return status;                                                              \
      case 4:                                                                       \
        MPI_File_##verb##_all_begin(file, bytes, n, type);                          \
        MPI_File_##verb##_all_end(file, bytes, &status);                            \
        return status;                                                              \
      case 5:                                                                       \
        MPI_File_##verb##_at_all_begin(file, at, bytes, n, type);                   \
        MPI_File_##verb##_at_all_end(file, bytes, &status);                         \
        return status;                                                              \
      case 6:                                                                       \
        MPI_File_i##verb(file, bytes, n, type, &request);                           \
        break;                                                                      \
      case 7:                                                                       \
        MPI_File_i##verb##_at(file, at, bytes, n, type, &request);                  \
        break;                                                                      \
      case 8:                                                                       \
        MPI_File_i##verb##_all(file, bytes, n, type, &request);                     \
        break;                                                                      \
      default:                                                                      \
        MPI_File_i##verb##_at_all(file, at, bytes, n, type, &request);              \
    }                                                                               \
    MPI_Wait(&request, &status);                                                    \
    return status;                                                                  \
  }

ACCESS_IN_FORM(read)
ACCESS_IN_FORM(write)

char letter_at(std::size_t offset) {
  return char('a' + offset % 23);
}

void check_writing(int seed, int longest_run, int most_tiles) {
  CAPTURE(seed);
  Dice dice(seed);
  const Tiling tiling(dice, longest_run, most_tiles);
  std::string expected(dice(0, 3 * longest_run * most_tiles), '.');
  const ScratchFile file(expected);
  std::string own;
  for (int rank = 0; rank < world_size(); ++rank) {
    tiling.for_each_offset(rank, [&](std::size_t offset) {
      if (offset >= expected.size()) {
        expected.resize(offset + 1, '\0');
      }
      expected[offset] = letter_at(offset + rank);
      if (rank == world_rank()) {
        own += expected[offset];
      }
    });
  }
  Memory data(own, dice(1, 2));
  file.set_view(tiling.start, MPI_BYTE, tiling.filetype());
  const int form = seed % form_count;
  const MPI_Status status = write_in_form(form, file.handle, tiling.first(), tiling.length(), data);
  MPI_Offset position = 0;
  MPI_File_get_position(file.handle, &position);
  CHECK(position == (form % 2 == 0 ? tiling.first() + tiling.length() : 0));
  CHECK(count_in(status, MPI_BYTE) == tiling.length());
  CHECK((file.contents() == expected));
}

void check_reading(int seed, int longest_run, int most_tiles) {
  CAPTURE(seed);
  Dice dice(seed);
  const Tiling tiling(dice, longest_run, most_tiles);
  std::string contents(dice(0, 3 * longest_run * most_tiles), ' ');
  std::ranges::generate(contents, [offset = 0]() mutable { return letter_at(offset++); });
  const ScratchFile file(contents);
  std::string expected;
  tiling.for_each_offset(world_rank(), [&](std::size_t offset) {
    expected += offset < contents.size() ? contents[offset] : '?';
  });
  const auto present = std::min(expected.find('?'), expected.size());
  Memory data(std::string(tiling.length(), '?'), dice(1, 2));
  file.set_view(tiling.start, MPI_BYTE, tiling.filetype());
  const MPI_Status status =
      read_in_form(seed % form_count, file.handle, tiling.first(), tiling.length(), data);
  CHECK(count_in(status, MPI_BYTE) == present);
  CHECK((data.bytes == Memory(expected, data.step).bytes));

  if (present > 0 && present < expected.size()) {
    MPI_Offset end = 0;
    MPI_Offset last_byte = 0;
    MPI_File_seek(file.handle, 0, MPI_SEEK_END);
    MPI_File_get_position(file.handle, &end);
    MPI_File_get_byte_offset(file.handle, end - 1, &last_byte);
    CHECK(end == tiling.first() + present);
    CHECK(contents.at(last_byte) == expected[present - 1]);
  }
}

}  // namespace

TEST_CASE("a write changes the bytes of the view, and no others") {
  for (int seed = 0; seed < 150; ++seed) {
    check_writing(seed, 9, 6);
  }
}

TEST_CASE("a read gives the bytes of the view, up to the end of the file") {
  for (int seed = 0; seed < 150; ++seed) {
    check_reading(seed, 9, 6);
  }
}

TEST_CASE("long accesses, with short runs and with long ones") {
  for (int seed = 0; seed < form_count; ++seed) {
    check_writing(seed, 200, 1500);
    check_writing(seed, 40000, 5);
    check_reading(seed, 200, 1500);
    check_reading(seed, 40000, 5);
  }
}

TEST_CASE("collective writes may be outstanding side by side") {
  constexpr int length = 200000;
  const ScratchFile file;
  file.interleave(100);
  std::vector<std::string> parts;
  std::vector<MPI_Request> requests(3);
  std::string expected;
  for (int part = 0; part < 3; ++part) {
    parts.emplace_back(length, letter_at(part + 3 * world_rank()));
    MPI_File_iwrite_all(file.handle, parts[part].data(), length, MPI_BYTE, &requests[part]);
    for (int run = 0; run < length / 100 * world_size(); ++run) {
      expected.append(100, letter_at(part + 3 * (run % world_size())));
    }
  }
  MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE);
  CHECK((file.contents() == expected));
}

TEST_CASE("ranks that write the same bytes still leave the gaps alone") {
  const ScratchFile file("........");
  MPI_Datatype alternate = MPI_DATATYPE_NULL;
  MPI_Type_vector(4, 1, 2, MPI_BYTE, &alternate);
  file.set_view(0, MPI_BYTE, alternate);
  MPI_File_write_all(file.handle, "abcd", 4, MPI_BYTE, MPI_STATUS_IGNORE);
  CHECK(file.contents() == "a.b.c.d.");
}

TEST_CASE("a view never goes back, and repeats bytes only if it cannot write") {
  const ScratchFile readable("abcdefghijklmnopqrstuvwxyz0123456789",
                             MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
  const ScratchFile writable;
  const std::string contents = readable.contents();
  MPI_File_set_errhandler(readable.handle, MPI_ERRORS_RETURN);
  MPI_File_set_errhandler(writable.handle, MPI_ERRORS_RETURN);
  for (int seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    // Single bytes that never touch, so that the runs are the elements.
    const std::array places{2 * dice(-1, 2), 2 * dice(1, 3), 2 * dice(2, 4)};
    const int repeats = dice(1, 2);
    const int stride = 2 * dice(-1, 6);
    std::vector<int> offsets;
    for (int index = 0; index < 3 * repeats; ++index) {
      offsets.push_back(index / 3 * stride + places.at(index % 3));
    }
    const bool is_in_order = std::ranges::is_sorted(offsets) && offsets.front() >= 0;
    const bool is_unique = std::ranges::adjacent_find(offsets) == offsets.end();

    MPI_Datatype row = MPI_DATATYPE_NULL;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(3, 1, places.data(), MPI_CHAR, &row);
    MPI_Type_create_hvector(repeats, 1, stride, row, &type);
    MPI_Type_commit(&type);
    const auto class_of_viewing = [&](const ScratchFile& file) {
      return class_of(MPI_File_set_view(file.handle, 0, MPI_CHAR, type, "native", MPI_INFO_NULL));
    };
    CHECK(class_of_viewing(writable) == (is_in_order && is_unique ? MPI_SUCCESS : MPI_ERR_IO));
    CHECK(class_of_viewing(readable) == (is_in_order ? MPI_SUCCESS : MPI_ERR_IO));
    for (std::size_t index = 0; is_in_order && index < offsets.size(); ++index) {
      char found = ' ';
      MPI_File_read(readable.handle, &found, 1, MPI_CHAR, MPI_STATUS_IGNORE);
      CHECK(found == contents.at(offsets[index]));
    }
    MPI_Type_free(&row);
    MPI_Type_free(&type);
  }
}

TEST_CASE("offsets pass 4 GiB") {
  constexpr MPI_Offset far = MPI_Offset{3} << 30;
  const ScratchFile file;
  file.interleave(1);
  MPI_File_write_at_all(file.handle, 2 * far / world_size(), "xy", 2, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_Offset size = 0;
  std::string found = "???";
  MPI_File_get_size(file.handle, &size);
  MPI_File_read_at(file.handle, 2 * far / world_size(), found.data(), 3, MPI_BYTE,
                   MPI_STATUS_IGNORE);
  CHECK(size == (2 * far / world_size() + 2) * world_size());
  CHECK(found == "xy?");
}
