// The predefined datatypes, and the calls that pick one of them.

#include <algorithm>
#include <cfloat>
#include <climits>
#include <map>

#include "datatype/calls.hpp"

namespace minimpi {
namespace {

static_assert(sizeof(long) == 8 && sizeof(long double) == 16 && sizeof(wchar_t) == 4);

[[gnu::noinline]] void define(MPI_Datatype handle, const char* name, const Ref<Datatype>& type) {
  type->name = name;
  handles.predefine(*type, Kind::datatype, handle_number(handle));
}

/// External32 has its own size for a few types.
[[gnu::noinline]] void define_element(MPI_Datatype handle, const char* name, Format format,
                                      std::uint8_t size, std::uint8_t external_size = 0) {
  const Element element{format, size, external_size > 0 ? external_size : size};
  define(handle, name, make<Datatype>(element));
}

[[gnu::noinline]] void define_pair(MPI_Datatype handle, const char* name, Format format,
                                   MPI_Datatype value_handle, MPI_Datatype index_handle) {
  Datatype& value = predefined_type(value_handle);
  Datatype& index = predefined_type(index_handle);
  TypeMap map{{{0, 1, &value}, {round_up(value.size(), index.alignment()), 1, &index}}};
  define(handle, name, make<Datatype>(std::move(map), format));
}

#define NAMED(handle) handle, #handle

void define_c_types() {
  define_element(NAMED(MPI_BYTE), Format::byte, 1);
  define_element(NAMED(MPI_PACKED), Format::none, 1);
  define_element(NAMED(MPIX_C_FLOAT16), Format::float16, 2);
  define_element(NAMED(MPIX_BFLOAT16), Format::bfloat16, 2);
  // The standard allows no arithmetic on MPI_CHAR, but real programs count on it.
  define_element(NAMED(MPI_CHAR), CHAR_MIN < 0 ? Format::int8 : Format::uint8, 1);
  define_element(NAMED(MPI_WCHAR), Format::character, 4, 2);
  define_element(NAMED(MPI_SIGNED_CHAR), Format::int8, 1);
  define_element(NAMED(MPI_UNSIGNED_CHAR), Format::uint8, 1);
  define_element(NAMED(MPI_SHORT), Format::int16, 2);
  define_element(NAMED(MPI_UNSIGNED_SHORT), Format::uint16, 2);
  define_element(NAMED(MPI_INT), Format::int32, 4);
  define_element(NAMED(MPI_UNSIGNED), Format::uint32, 4);
  define_element(NAMED(MPI_LONG), Format::int64, 8, 4);
  define_element(NAMED(MPI_UNSIGNED_LONG), Format::uint64, 8, 4);
  define_element(NAMED(MPI_LONG_LONG_INT), Format::int64, 8);
  define_element(NAMED(MPI_UNSIGNED_LONG_LONG), Format::uint64, 8);
  define_element(NAMED(MPI_INT8_T), Format::int8, 1);
  define_element(NAMED(MPI_UINT8_T), Format::uint8, 1);
  define_element(NAMED(MPI_INT16_T), Format::int16, 2);
  define_element(NAMED(MPI_UINT16_T), Format::uint16, 2);
  define_element(NAMED(MPI_INT32_T), Format::int32, 4);
  define_element(NAMED(MPI_UINT32_T), Format::uint32, 4);
  define_element(NAMED(MPI_INT64_T), Format::int64, 8);
  define_element(NAMED(MPI_UINT64_T), Format::uint64, 8);
  define_element(NAMED(MPI_AINT), Format::int64, 8);
  define_element(NAMED(MPI_COUNT), Format::int64, 8);
  define_element(NAMED(MPI_OFFSET), Format::int64, 8);
  define_element(NAMED(MPI_C_BOOL), Format::logical8, 1);
  define_element(NAMED(MPI_CXX_BOOL), Format::logical8, 1);
  define_element(NAMED(MPI_FLOAT), Format::float32, 4);
  define_element(NAMED(MPI_DOUBLE), Format::float64, 8);
  define_element(NAMED(MPI_LONG_DOUBLE), Format::long_double, 16);
  define_element(NAMED(MPI_C_COMPLEX), Format::complex_float32, 8);
  define_element(NAMED(MPI_C_DOUBLE_COMPLEX), Format::complex_float64, 16);
  define_element(NAMED(MPI_C_LONG_DOUBLE_COMPLEX), Format::complex_long_double, 32);
  define_element(NAMED(MPI_CXX_FLOAT_COMPLEX), Format::complex_float32, 8);
  define_element(NAMED(MPI_CXX_DOUBLE_COMPLEX), Format::complex_float64, 16);
  define_element(NAMED(MPI_CXX_LONG_DOUBLE_COMPLEX), Format::complex_long_double, 32);
}

void define_fortran_types() {
  define_element(NAMED(MPI_CHARACTER), Format::character, 1);
  define_element(NAMED(MPI_LOGICAL), Format::logical32, 4);
  define_element(NAMED(MPI_INTEGER), Format::int32, 4);
  define_element(NAMED(MPI_REAL), Format::float32, 4);
  define_element(NAMED(MPI_DOUBLE_PRECISION), Format::float64, 8);
  define_element(NAMED(MPI_COMPLEX), Format::complex_float32, 8);
  define_element(NAMED(MPI_DOUBLE_COMPLEX), Format::complex_float64, 16);
  define_element(NAMED(MPI_LOGICAL1), Format::logical8, 1);
  define_element(NAMED(MPI_LOGICAL2), Format::logical16, 2);
  define_element(NAMED(MPI_LOGICAL4), Format::logical32, 4);
  define_element(NAMED(MPI_LOGICAL8), Format::logical64, 8);
  define_element(NAMED(MPI_LOGICAL16), Format::logical128, 16);
  define_element(NAMED(MPI_INTEGER1), Format::int8, 1);
  define_element(NAMED(MPI_INTEGER2), Format::int16, 2);
  define_element(NAMED(MPI_INTEGER4), Format::int32, 4);
  define_element(NAMED(MPI_INTEGER8), Format::int64, 8);
  define_element(NAMED(MPI_INTEGER16), Format::int128, 16);
  define_element(NAMED(MPI_REAL2), Format::float16, 2);
  define_element(NAMED(MPI_REAL4), Format::float32, 4);
  define_element(NAMED(MPI_REAL8), Format::float64, 8);
  define_element(NAMED(MPI_REAL16), Format::float128, 16);
  define_element(NAMED(MPI_COMPLEX4), Format::complex_float16, 4);
  define_element(NAMED(MPI_COMPLEX8), Format::complex_float32, 8);
  define_element(NAMED(MPI_COMPLEX16), Format::complex_float64, 16);
  define_element(NAMED(MPI_COMPLEX32), Format::complex_float128, 32);
}

void define_pairs() {
  define_pair(NAMED(MPI_SHORT_INT), Format::int16_int, MPI_SHORT, MPI_INT);
  define_pair(NAMED(MPI_2INT), Format::int32_int, MPI_INT, MPI_INT);
  define_pair(NAMED(MPI_LONG_INT), Format::int64_int, MPI_LONG, MPI_INT);
  define_pair(NAMED(MPI_FLOAT_INT), Format::float32_int, MPI_FLOAT, MPI_INT);
  define_pair(NAMED(MPI_DOUBLE_INT), Format::float64_int, MPI_DOUBLE, MPI_INT);
  define_pair(NAMED(MPI_LONG_DOUBLE_INT), Format::long_double_int, MPI_LONG_DOUBLE, MPI_INT);
  define_pair(NAMED(MPI_2INTEGER), Format::int32_int, MPI_INTEGER, MPI_INTEGER);
  define_pair(NAMED(MPI_2REAL), Format::float32_float32, MPI_REAL, MPI_REAL);
  define_pair(NAMED(MPI_2DOUBLE_PRECISION), Format::float64_float64, MPI_DOUBLE_PRECISION,
              MPI_DOUBLE_PRECISION);
}

#undef NAMED

/// A kind of Fortran's, with what PRECISION and RANGE say of it.
struct FortranKind {
  int precision;
  int range;
  MPI_Datatype type;
};

/// The first kind that is good enough, as SELECTED_REAL_KIND picks it. The same arguments always
/// give the same handle.
Datatype* select_kind(int combiner, int precision, int range,
                      std::initializer_list<FortranKind> kinds) {
  // Never destroyed, as the program may use MPI while it exits.
  static auto& selected = *new std::map<std::tuple<int, int, int>, Ref<Datatype>>;
  if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED) {
    fail(MPI_ERR_ARG, "neither a precision nor a range is given");
  }
  const FortranKind* kind = std::ranges::find_if(kinds, [&](const FortranKind& candidate) {
    return precision <= candidate.precision && range <= candidate.range;
  });
  if (kind == kinds.end()) {
    const FortranKind& widest = *(kinds.end() - 1);
    if (range > widest.range) {
      fail(MPI_ERR_ARG, "the range is ", range, "; no kind has more than ", widest.range);
    }
    fail(MPI_ERR_ARG, "the precision is ", precision, "; no kind has more than ", widest.precision);
  }
  Ref<Datatype>& type = selected[{combiner, precision, range}];
  if (!type) {
    const bool is_integer = combiner == MPI_COMBINER_F90_INTEGER;
    const auto arguments = is_integer ? std::vector{range} : std::vector{precision, range};
    type = Datatype::alias_of(predefined_type(kind->type), {combiner, arguments});
  }
  return type.get();
}

}  // namespace

void define_datatypes() {
  define_c_types();
  define_fortran_types();
  define_pairs();
}

Datatype* type_create_f90_integer(int range) {
  return select_kind(MPI_COMBINER_F90_INTEGER, MPI_UNDEFINED, range,
                     {{0, 2, MPI_INTEGER1},
                      {0, 4, MPI_INTEGER2},
                      {0, 9, MPI_INTEGER4},
                      {0, 18, MPI_INTEGER8},
                      {0, 38, MPI_INTEGER16}});
}

Datatype* type_create_f90_real(int precision, int range) {
  return select_kind(MPI_COMBINER_F90_REAL, precision, range,
                     {{6, 37, MPI_REAL4},
                      {15, 307, MPI_REAL8},
                      {LDBL_DIG, 4931, MPI_LONG_DOUBLE},
                      {33, 4931, MPI_REAL16}});
}

Datatype* type_create_f90_complex(int precision, int range) {
  return select_kind(MPI_COMBINER_F90_COMPLEX, precision, range,
                     {{6, 37, MPI_COMPLEX8},
                      {15, 307, MPI_COMPLEX16},
                      {LDBL_DIG, 4931, MPI_C_LONG_DOUBLE_COMPLEX},
                      {33, 4931, MPI_COMPLEX32}});
}

Datatype* type_match_size(int type_class, int size) {
  const auto match = [&](const char* noun, std::initializer_list<MPI_Datatype> candidates) {
    std::string sizes;
    for (MPI_Datatype candidate : candidates) {
      Datatype& type = predefined_type(candidate);
      if (type.size() == size) {
        return &type;
      }
      sizes += text(sizes.empty() ? "" : ", ", type.size());
    }
    fail(MPI_ERR_ARG, "no ", noun, " type has ", counted(size, "byte"), "; the sizes are ", sizes);
  };
  switch (type_class) {
    case MPI_TYPECLASS_INTEGER:
      return match("integer",
                   {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16});
    case MPI_TYPECLASS_REAL:
      return match("real", {MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16});
    case MPI_TYPECLASS_COMPLEX:
      return match("complex", {MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32});
    default:
      fail(MPI_ERR_ARG, "the type class is ", type_class,
           "; it must be MPI_TYPECLASS_INTEGER, MPI_TYPECLASS_REAL or MPI_TYPECLASS_COMPLEX");
  }
}

Datatype* type_get_value_index(const Datatype& value, const Datatype& index) {
  for (MPI_Datatype handle :
       {MPI_SHORT_INT, MPI_2INT, MPI_LONG_INT, MPI_FLOAT_INT, MPI_DOUBLE_INT, MPI_LONG_DOUBLE_INT,
        MPI_2INTEGER, MPI_2REAL, MPI_2DOUBLE_PRECISION}) {
    Datatype& pair = predefined_type(handle);
    if (pair.map().blocks[0].type == &value && pair.map().blocks[1].type == &index) {
      return &pair;
    }
  }
  return nullptr;
}

}  // namespace minimpi
