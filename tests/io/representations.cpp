#include <cstdint>
#include <vector>

#include "io/scratch_file.hpp"

namespace {

MPI_Aint extent_in(const ScratchFile& file, MPI_Datatype type) {
  MPI_Aint extent = 0;
  MPI_File_get_type_extent(file.handle, type, &extent);
  MPI_Type_free(&type);
  return extent;
}

// The representation "digits" keeps an int as one decimal digit.

int one_byte(MPI_Datatype /*type*/, MPI_Aint* extent, void* /*state*/) {
  *extent = 1;
  return MPI_SUCCESS;
}

int write_digits(void* data, MPI_Datatype /*type*/, int count, void* file, MPI_Offset first,
                 void* /*state*/) {
  for (int index = 0; index < count; ++index) {
    const int number = static_cast<int*>(data)[first + index];
    if (number > 9) {
      return MPI_ERR_OTHER;
    }
    static_cast<char*>(file)[index] = char('0' + number);
  }
  return MPI_SUCCESS;
}

int read_digits(void* data, MPI_Datatype /*type*/, int count, void* file, MPI_Offset first,
                void* /*state*/) {
  for (int index = 0; index < count; ++index) {
    static_cast<int*>(data)[first + index] = static_cast<char*>(file)[index] - '0';
  }
  return MPI_SUCCESS;
}

}  // namespace

TEST_CASE("external32 is big-endian, and a long takes four bytes of the view") {
  const ScratchFile file;
  const int sizes = 2 * world_size();
  const int length = 2;
  const int start = 2 * world_rank();
  MPI_Datatype band = MPI_DATATYPE_NULL;
  MPI_Type_create_subarray(1, &sizes, &length, &start, MPI_ORDER_C, MPI_LONG, &band);
  file.set_view(0, MPI_LONG, band, "external32");
  const std::vector<long> written{world_rank(), -2, 0x01020304, 0x01020304};
  MPI_File_write_all(file.handle, written.data(), 4, MPI_LONG, MPI_STATUS_IGNORE);

  std::string expected;
  for (int rank = 0; rank < world_size(); ++rank) {
    expected += std::string(3, '\0') + char(rank) + "\xff\xff\xff\xfe";
  }
  for (int index = 0; index < sizes; ++index) {
    expected += "\1\2\3\4";
  }
  CHECK(file.contents() == expected);

  std::vector<long> found(6);
  MPI_Status status;
  MPI_File_read_at(file.handle, 0, found.data(), 6, MPI_LONG, &status);
  found.resize(count_in(status, MPI_LONG));
  CHECK(found == written);
}

TEST_CASE("in a file, distances in items follow the representation and those in bytes do not") {
  const ScratchFile file;
  file.set_view(0, MPI_BYTE, MPI_BYTE, "external32");
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(3, 1, 5, MPI_LONG, &type);
  CHECK(extent_in(file, type) == 11 * 4);
  MPI_Type_create_hvector(3, 1, 40, MPI_LONG, &type);
  CHECK(extent_in(file, type) == 84);
  MPI_Type_create_resized(MPI_LONG, 0, 24, &type);
  CHECK(extent_in(file, type) == 24);
  const std::array sizes{5, 7};
  const std::array ways{MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK};
  const std::array lengths{2, MPI_DISTRIBUTE_DFLT_DARG};
  const std::array grid{2, 2};
  MPI_Type_create_darray(4, 1, 2, sizes.data(), ways.data(), lengths.data(), grid.data(),
                         MPI_ORDER_C, MPI_LONG, &type);
  CHECK(extent_in(file, type) == 35 * 4);
}

TEST_CASE("a representation of the program's own") {
  REQUIRE(MPI_Register_datarep("digits", read_digits, write_digits, one_byte, nullptr) == 0);
  CHECK(class_of(MPI_Register_datarep("digits", read_digits, write_digits, one_byte, nullptr)) ==
        MPI_ERR_DUP_DATAREP);
  const ScratchFile file;
  MPI_Datatype alternate = MPI_DATATYPE_NULL;
  MPI_Type_vector(3, 1, 2, MPI_INT, &alternate);
  file.set_view(0, MPI_INT, alternate, "digits");
  std::vector numbers{4, 5, 6};
  MPI_File_write_all(file.handle, numbers.data(), 3, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(file.contents() == std::string{'4', 0, '5', 0, '6'});

  MPI_Status status;
  MPI_File_read_at(file.handle, 1, numbers.data(), 3, MPI_INT, &status);
  CHECK(count_in(status, MPI_INT) == 2);
  CHECK(numbers == std::vector{5, 6, 6});

  MPI_File_set_errhandler(file.handle, MPI_ERRORS_RETURN);
  numbers[0] = world_rank() == 0 ? 10 : 0;
  CHECK(class_of(MPI_File_write_all(file.handle, numbers.data(), 1, MPI_INT, &status)) ==
        MPI_ERR_CONVERSION);
}
