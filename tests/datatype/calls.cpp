// The datatype and operation calls as a program sees them, with good arguments and bad.

#include <array>
#include <climits>
#include <cstring>
#include <string>
#include <vector>

#include "support/ranks.hpp"

namespace {

using Bytes = std::vector<unsigned char>;

class ErrorsReturn {
 public:
  ErrorsReturn() { MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN); }
  ErrorsReturn(const ErrorsReturn&) = delete;
  ErrorsReturn& operator=(const ErrorsReturn&) = delete;
  ~ErrorsReturn() { MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL); }
};

template <class Value>
Bytes external_form(Value value, MPI_Datatype type) {
  MPI_Aint size = 0;
  MPI_Pack_external_size("external32", 1, type, &size);
  Bytes bytes(size);
  MPI_Aint position = 0;
  MPI_Pack_external("external32", &value, 1, type, bytes.data(), size, &position);
  Value back{};
  position = 0;
  MPI_Unpack_external("external32", bytes.data(), size, &position, &back, 1, type);
  CHECK(back == value);
  return bytes;
}

TEST_CASE("a type with two names goes by the first that the standard gives") {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  MPI_Type_get_name(MPI_C_FLOAT_COMPLEX, name.data(), &length);
  CHECK(std::string(name.data(), length) == "MPI_C_COMPLEX");
  MPI_Type_get_name(MPI_LONG_LONG, name.data(), &length);
  CHECK(std::string(name.data(), length) == "MPI_LONG_LONG_INT");
}

TEST_CASE("contents give back the constructor's arguments, in the form that it was called") {
  MPI_Datatype inner = MPI_DATATYPE_NULL;
  MPI_Datatype outer = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(3, 2, 40, MPI_INT, &inner);
  MPI_Type_create_hvector_c(4, 5, 400, inner, &outer);
  MPI_Type_free(&inner);

  std::array<MPI_Count, 4> lengths{};
  int combiner = 0;
  MPI_Type_get_envelope_c(outer, lengths.data(), &lengths[1], &lengths[2], &lengths[3], &combiner);
  CHECK(lengths == std::array<MPI_Count, 4>{0, 0, 3, 1});
  CHECK(combiner == MPI_COMBINER_HVECTOR);
  std::array<MPI_Count, 3> counts{};
  MPI_Type_get_contents_c(outer, 0, 0, 3, 1, nullptr, nullptr, counts.data(), &inner);
  CHECK(counts == std::array<MPI_Count, 3>{4, 5, 400});

  std::array<int, 2> integers{};
  MPI_Aint stride = 0;
  MPI_Datatype basic = MPI_DATATYPE_NULL;
  MPI_Type_get_contents(inner, 2, 1, 1, integers.data(), &stride, &basic);
  CHECK(integers == std::array{3, 2});
  CHECK(stride == 40);
  CHECK(basic == MPI_INT);

  const ErrorsReturn errors;
  CHECK(class_of(MPI_Type_get_contents(inner, 1, 1, 1, integers.data(), &stride, &basic)) ==
        MPI_ERR_ARG);
  CHECK(class_of(MPI_Type_get_contents(outer, 2, 1, 1, integers.data(), &stride, &basic)) ==
        MPI_ERR_TYPE);
  MPI_Type_free(&inner);
  MPI_Type_free(&outer);
}

TEST_CASE("a part at an unaligned displacement keeps its padding") {
  MPI_Datatype inner = MPI_DATATYPE_NULL;
  MPI_Datatype outer = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(2, 1, 5, MPI_INT, &inner);
  MPI_Type_create_hvector(2, 1, 13, inner, &outer);
  MPI_Aint lb = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(inner, &lb, &extent);
  CHECK(extent == 12);
  MPI_Type_get_extent(outer, &lb, &extent);
  CHECK(extent == 28);
  MPI_Type_free(&inner);
  MPI_Type_free(&outer);
}

TEST_CASE("the optional Fortran types have their sizes, and the ABI query says so") {
  struct Optional {
    std::string name;
    MPI_Datatype type;
    int size;
  };
  MPI_Info info = MPI_INFO_NULL;
  MPI_Abi_get_fortran_info(&info);
  for (const Optional& optional : {Optional{"real2", MPI_REAL2, 2},
                                   {"real16", MPI_REAL16, 16},
                                   {"complex4", MPI_COMPLEX4, 4},
                                   {"complex32", MPI_COMPLEX32, 32},
                                   {"integer16", MPI_INTEGER16, 16},
                                   {"logical16", MPI_LOGICAL16, 16}}) {
    int size = 0;
    MPI_Type_size(optional.type, &size);
    CHECK(size == optional.size);
    std::array<char, 8> value{};
    int room = value.size();
    int is_found = 0;
    const std::string key = "mpi_" + optional.name + "_supported";
    MPI_Info_get_string(info, key.c_str(), &room, value.data(), &is_found);
    CHECK(std::string(value.data()) == "true");
  }
  MPI_Info_free(&info);
}

TEST_CASE("external32 has the standard's sizes and byte order") {
  CHECK(external_form(-2L, MPI_LONG) == Bytes{0xff, 0xff, 0xff, 0xfe});
  CHECK(external_form(0xfffffffeUL, MPI_UNSIGNED_LONG) == Bytes{0xff, 0xff, 0xff, 0xfe});
  CHECK(external_form(L'\x8001', MPI_WCHAR) == Bytes{0x80, 0x01});
  CHECK(external_form(std::array{1.0F, -2.0F}, MPI_C_FLOAT_COMPLEX) ==
        Bytes{0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0});
  CHECK(external_form(1.5L, MPI_LONG_DOUBLE) ==
        Bytes{0x3f, 0xff, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
}

TEST_CASE("absolute addresses pack from MPI_BOTTOM") {
  const int first = 7;
  const int second = 9;
  std::array<MPI_Aint, 2> addresses{};
  MPI_Get_address(&second, addresses.data());
  MPI_Get_address(&first, &addresses[1]);
  MPI_Datatype both = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed_block(2, 1, addresses.data(), MPI_INT, &both);
  MPI_Type_commit(&both);
  std::array<int, 2> packed{};
  int position = 0;
  MPI_Pack(MPI_BOTTOM, 1, both, packed.data(), sizeof packed, &position, MPI_COMM_SELF);
  CHECK(packed == std::array{9, 7});
  CHECK(position == sizeof packed);
  MPI_Type_free(&both);
}

TEST_CASE("Fortran's kinds are found by precision, range and size, and can be reduced") {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Datatype again = MPI_DATATYPE_NULL;
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &type);
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again);
  CHECK(type == again);
  const double term = 1.5;
  double total = 2;
  MPI_Reduce_local(&term, &total, 1, type, MPI_SUM);
  CHECK(total == 3.5);
  MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &type);
  CHECK(type == MPI_COMPLEX16);
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type);
  CHECK(type == MPI_DOUBLE_INT);
  MPI_Type_get_value_index(MPI_INT, MPI_DOUBLE, &type);
  CHECK(type == MPI_DATATYPE_NULL);
}

TEST_CASE("the program's operation gets its own datatype, with the lower rank on the left") {
  MPI_Op subtract = MPI_OP_NULL;
  const auto function = [](void* left, void* right, int* count, MPI_Datatype* type) {
    int size = 0;
    MPI_Type_size(*type, &size);
    for (int index = 0; index < *count * size / 4; ++index) {
      int& result = static_cast<int*>(right)[index];
      result = static_cast<int*>(left)[index] - result;
    }
  };
  MPI_Op_create(function, 0, &subtract);
  MPI_Datatype two = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &two);
  MPI_Type_commit(&two);
  const std::array left{10, 20, 30, 40};
  std::array right{1, 2, 3, 4};
  MPI_Reduce_local(left.data(), right.data(), 2, two, subtract);
  CHECK(right == std::array{9, 18, 27, 36});
  const ErrorsReturn errors;
  CHECK(class_of(MPI_Reduce_local(left.data(), right.data(), 2, two, MPI_SUM)) == MPI_ERR_OP);
  MPI_Type_free(&two);
  MPI_Op_free(&subtract);
}

TEST_CASE("bad constructor arguments raise their class") {
  const ErrorsReturn errors;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const int minus = -1;
  const int one = 1;
  const int four = 4;
  const int block = MPI_DISTRIBUTE_BLOCK;
  CHECK(class_of(MPI_Type_contiguous(-1, MPI_INT, &type)) == MPI_ERR_COUNT);
  CHECK(class_of(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &type)) == MPI_ERR_TYPE);
  CHECK(class_of(MPI_Type_contiguous_c(LLONG_MAX / 2, MPI_INT, &type)) == MPI_ERR_COUNT);
  CHECK(class_of(MPI_Type_create_hvector(9, 1, LLONG_MAX / 4, MPI_INT, &type)) == MPI_ERR_COUNT);
  CHECK(class_of(MPI_Type_indexed(1, &minus, &one, MPI_INT, &type)) == MPI_ERR_COUNT);
  CHECK(class_of(MPI_Type_indexed(1, &one, nullptr, MPI_INT, &type)) == MPI_ERR_ARG);
  CHECK(class_of(MPI_Type_create_subarray(1, &four, &four, &one, MPI_ORDER_C, MPI_INT, &type)) ==
        MPI_ERR_ARG);
  CHECK(class_of(MPI_Type_create_subarray(1, &four, &one, &one, 0, MPI_INT, &type)) == MPI_ERR_ARG);
  CHECK(class_of(MPI_Type_create_darray(1, 0, 1, &four, &block, &one, &one, MPI_ORDER_C, MPI_INT,
                                        &type)) == MPI_ERR_ARG);
  CHECK(class_of(MPI_Type_create_darray(4, 4, 1, &four, &block, &one, &four, MPI_ORDER_C, MPI_INT,
                                        &type)) == MPI_ERR_RANK);
  CHECK(class_of(MPI_Type_create_f90_integer(39, &type)) == MPI_ERR_ARG);
  CHECK(class_of(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &type)) == MPI_ERR_ARG);
  CHECK(type == MPI_DATATYPE_NULL);
}

TEST_CASE("bad buffers and operations raise their class") {
  const ErrorsReturn errors;
  std::array<int, 2> in{};
  std::array<int, 2> out{};
  int position = 0;
  const auto pack = [&](const void* data, int count, MPI_Datatype type) {
    return class_of(MPI_Pack(data, count, type, out.data(), 4, &position, MPI_COMM_SELF));
  };
  MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(1, MPI_INT, &uncommitted);
  CHECK(pack(in.data(), 1, uncommitted) == MPI_ERR_TYPE);
  MPI_Type_free(&uncommitted);
  CHECK(pack(in.data(), 2, MPI_INT) == MPI_ERR_TRUNCATE);
  CHECK(pack(in.data(), -1, MPI_INT) == MPI_ERR_COUNT);
  CHECK(pack(nullptr, 1, MPI_INT) == MPI_ERR_BUFFER);
  CHECK(pack(MPI_IN_PLACE, 1, MPI_INT) == MPI_ERR_BUFFER);
  CHECK(pack(nullptr, 0, MPI_INT) == MPI_SUCCESS);
  CHECK(position == 0);
  CHECK(class_of(MPI_Reduce_local(in.data(), out.data(), 1, MPI_FLOAT, MPI_BAND)) == MPI_ERR_OP);
  CHECK(class_of(MPI_Reduce_local(in.data(), out.data(), 1, MPI_INT, MPI_MAXLOC)) == MPI_ERR_OP);
  CHECK(class_of(MPI_Reduce_local(in.data(), out.data(), 1, MPI_INT, MPI_REPLACE)) == MPI_ERR_OP);
  CHECK(class_of(MPI_Reduce_local(in.data(), in.data(), 1, MPI_INT, MPI_SUM)) == MPI_ERR_BUFFER);
}

}  // namespace
