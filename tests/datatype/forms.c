/* Each datatype constructor and query, packing, and operations of the program's. */
#include "support/check.h"

enum { room = 32, unit = sizeof(int) };

static int numbers[room];

static void check_bounds(MPI_Datatype type, int lb, int extent, int true_lb, int true_extent) {
  Bytes start, length;
  MPI_Count wide_start, wide_length;
  SIZED(MPI_Type_get_extent)(type, &start, &length);
  MPI_Type_get_extent_x(type, &wide_start, &wide_length);
  CHECK(start == lb * unit && length == extent * unit);
  CHECK(wide_start == start && wide_length == length);
  SIZED(MPI_Type_get_true_extent)(type, &start, &length);
  MPI_Type_get_true_extent_x(type, &wide_start, &wide_length);
  CHECK(start == true_lb * unit && length == true_extent * unit);
  CHECK(wide_start == start && wide_length == length);
}

static int combiner_of(MPI_Datatype type) {
  Count integers, addresses, types;
  int combiner;
#if IS_LARGE
  Count large_counts;
  MPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner);
#else
  MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
#endif
  return combiner;
}

/* The type selects these four ints of an array, in this order. It is freed. */
static void check_type(MPI_Datatype type, int combiner, const int selected[4]) {
  char packed[256];
  int items[room] = {0};
  Count bytes = 0, end = 0, position = 0;
  MPI_Type_commit(&type);
  CHECK(combiner_of(type) == combiner);
  SIZED(MPI_Type_size)(type, &bytes);
  CHECK(bytes == 4 * unit);
  SIZED(MPI_Pack_size)(1, type, WORLD, &bytes);
  SIZED(MPI_Pack)(numbers, 1, type, packed, sizeof packed, &end, WORLD);
  CHECK(end > 0 && end <= bytes);
  SIZED(MPI_Unpack)(packed, end, &position, items, 4, MPI_INT, WORLD);
  CHECK(position == end && memcmp(items, selected, 4 * unit) == 0);
  MPI_Type_free(&type);
}

static void test_regular_types(void) {
  MPI_Datatype type, resized, copy;
  SIZED(MPI_Type_contiguous)(4, MPI_INT, &type);
  check_type(type, MPI_COMBINER_CONTIGUOUS, (int[]){0, 1, 2, 3});
  SIZED(MPI_Type_create_hvector)(2, 2, 7 * unit, MPI_INT, &type);
  check_type(type, MPI_COMBINER_HVECTOR, (int[]){0, 1, 7, 8});

  SIZED(MPI_Type_vector)(2, 2, 5, MPI_INT, &type);
  SIZED(MPI_Type_create_resized)(type, -unit, 12 * unit, &resized);
  MPI_Type_dup(resized, &copy);
  check_bounds(type, 0, 7, 0, 7);
  check_bounds(copy, -1, 12, 0, 7);
  check_type(type, MPI_COMBINER_VECTOR, (int[]){0, 1, 5, 6});
  check_type(resized, MPI_COMBINER_RESIZED, (int[]){0, 1, 5, 6});
  check_type(copy, MPI_COMBINER_DUP, (int[]){0, 1, 5, 6});
}

static void test_indexed_types(void) {
  const Count lengths[] = {1, 3}, places[] = {9, 2};
  const Bytes offsets[] = {9 * unit, 2 * unit};
  const MPI_Datatype types[] = {MPI_INT, MPI_INT};
  MPI_Datatype type;
  SIZED(MPI_Type_indexed)(2, lengths, places, MPI_INT, &type);
  check_bounds(type, 2, 8, 2, 8);
  check_type(type, MPI_COMBINER_INDEXED, (int[]){9, 2, 3, 4});
  SIZED(MPI_Type_create_hindexed)(2, lengths, offsets, MPI_INT, &type);
  check_type(type, MPI_COMBINER_HINDEXED, (int[]){9, 2, 3, 4});
  SIZED(MPI_Type_create_struct)(2, lengths, offsets, types, &type);
  check_type(type, MPI_COMBINER_STRUCT, (int[]){9, 2, 3, 4});
  SIZED(MPI_Type_create_indexed_block)(2, 2, places, MPI_INT, &type);
  check_type(type, MPI_COMBINER_INDEXED_BLOCK, (int[]){9, 10, 2, 3});
  SIZED(MPI_Type_create_hindexed_block)(2, 2, offsets, MPI_INT, &type);
  check_type(type, MPI_COMBINER_HINDEXED_BLOCK, (int[]){9, 10, 2, 3});
}

static void test_array_types(void) {
  const Count whole[] = {4, 4}, part[] = {2, 2}, starts[] = {1, 2};
  const int spreads[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}, grid[] = {2, 2};
  const int blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 1};
  MPI_Datatype type;
  SIZED(MPI_Type_create_subarray)(2, whole, part, starts, MPI_ORDER_C, MPI_INT, &type);
  check_bounds(type, 0, 16, 6, 6);
  check_type(type, MPI_COMBINER_SUBARRAY, (int[]){6, 7, 10, 11});
  SIZED(MPI_Type_create_darray)(4, 3, 2, whole, spreads, blocks, grid, MPI_ORDER_C, MPI_INT, &type);
  check_type(type, MPI_COMBINER_DARRAY, (int[]){9, 11, 13, 15});

  int bytes = 0;
  MPI_Type_create_f90_complex(15, MPI_UNDEFINED, &type);
  MPI_Type_size(type, &bytes);
  CHECK(combiner_of(type) == MPI_COMBINER_F90_COMPLEX && bytes == 2 * sizeof(double));
}

static void test_external(void) {
  const int value = 0x01020304;
  int copy = 0;
  char packed[8];
  Bytes bytes = 0, end = 0, position = 0;
  SIZED(MPI_Pack_external_size)("external32", 3, MPI_INT, &bytes);
  SIZED(MPI_Pack_external)("external32", &value, 1, MPI_INT, packed, sizeof packed, &end);
  CHECK(bytes == 12 && end == 4 && memcmp(packed, "\1\2\3\4", 4) == 0);
  SIZED(MPI_Unpack_external)("external32", packed, end, &position, &copy, 1, MPI_INT);
  CHECK(position == 4 && copy == value);
}

static void test_addresses(void) {
  MPI_Aint low, high;
  MPI_Get_address(&numbers[1], &low);
  MPI_Get_address(&numbers[6], &high);
  CHECK(MPI_Aint_diff(high, low) == 5 * unit && MPI_Aint_diff(low, high) == -5 * unit);
  CHECK(MPI_Aint_add(low, 5 * unit) == high);
}

static void subtract(void* in, void* in_out, Count* count, MPI_Datatype* type) {
  CHECK(*type == MPI_INT);
  for (Count i = 0; i < *count; i++) {
    ((int*)in_out)[i] = ((int*)in)[i] - ((int*)in_out)[i];
  }
}

static void test_operations(void) {
  int is_commutative = 0, values[] = {1, 2, 3};
  MPI_Op op;
  MPI_Op_commutative(MPI_SUM, &is_commutative);
  CHECK(is_commutative);
  SIZED(MPI_Op_create)(subtract, 0, &op);
  MPI_Op_commutative(op, &is_commutative);
  CHECK(!is_commutative);
  SIZED(MPI_Reduce_local)((int[]){10, 20, 30}, values, 2, MPI_INT, op);
  CHECK(values[0] == 9 && values[1] == 18 && values[2] == 3);
  MPI_Op_free(&op);
}

int main(void) {
  start_test();
  for (int i = 0; i < room; i++) {
    numbers[i] = i;
  }
  test_regular_types();
  test_indexed_types();
  test_array_types();
  test_external();
  test_addresses();
  test_operations();
  return MPI_Finalize();
}
