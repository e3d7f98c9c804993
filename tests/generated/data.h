/* Bytes with known values, laid out by a datatype. The model of a layout is `place_of`. */
#pragma once

#include "draw.h"

enum { gap = 3, unwritten = 0xEE };
enum Shape { plain, contiguous, strided, swapped_halves, shapes };

typedef struct {
  enum Shape shape;
  int length; /* Of the data, without gaps. */
  int piece;  /* How many bytes lie between two gaps. */
} Layout;

static Layout draw_layout(int length) {
  Layout layout = {.length = length};
  layout.shape = draw(2) ? plain : draw(shapes);
  layout.piece = 1 + length / 500 + draw(300);
  return layout;
}

static int place_of(Layout layout, int i) {
  const int half = layout.length / 2;
  if (layout.shape == strided) {
    return i + i / layout.piece * gap;
  }
  if (layout.shape == swapped_halves) {
    return i < half ? i + layout.length - half + gap : i - half;
  }
  return i;
}

static int extent_of(Layout layout) {
  const int gaps = layout.shape == strided ? layout.length / layout.piece + 1 : 1;
  return layout.length + (layout.shape >= strided ? gaps * gap : 0);
}

static MPI_Datatype make_type(Layout layout) {
  const int half = layout.length / 2, pieces = layout.length / layout.piece;
  MPI_Datatype parts[2] = {MPI_UNSIGNED_CHAR, MPI_UNSIGNED_CHAR}, whole, type;
  if (layout.shape == strided) {
    MPI_Type_vector(pieces, layout.piece, layout.piece + gap, MPI_UNSIGNED_CHAR, &parts[0]);
    MPI_Type_create_struct(2, (int[]){1, layout.length % layout.piece},
                           (MPI_Aint[]){0, pieces * (layout.piece + gap)}, parts, &whole);
    MPI_Type_free(&parts[0]);
  } else if (layout.shape == swapped_halves) {
    MPI_Type_indexed(2, (int[]){half, layout.length - half}, (int[]){layout.length - half + gap, 0},
                     MPI_UNSIGNED_CHAR, &whole);
  } else {
    MPI_Type_contiguous(layout.length, MPI_UNSIGNED_CHAR, &whole);
  }
  MPI_Type_create_resized(whole, 0, extent_of(layout), &type);
  MPI_Type_free(&whole);
  MPI_Type_commit(&type);
  return type;
}

/* One block, or one for each rank of a collective. A block is `count` items of `type`. */
typedef struct {
  Layout layout;
  unsigned char* bytes;
  unsigned char* expected;
  int room, count;
  MPI_Datatype type;
} Data;

#define BUFFER(data) (data).bytes, (data).count, (data).type

static Data make_data(Layout layout, int blocks) {
  Data data = {.layout = layout, .room = blocks * extent_of(layout) + 1};
  data.bytes = memset(malloc(data.room), unwritten, data.room);
  data.expected = memset(malloc(data.room), unwritten, data.room);
  data.count = layout.shape == plain ? layout.length : 1;
  data.type = layout.shape == plain ? MPI_UNSIGNED_CHAR : make_type(layout);
  return data;
}

/* In the end, the block must hold the bytes that belong to `key`. */
static void expect(Data data, int block, unsigned key) {
  unsigned char* start = data.expected + block * extent_of(data.layout);
  unsigned value = key * 2654435761U;
  for (int i = 0; i < data.layout.length; i++) {
    value = value * 1664525U + 1013904223U;
    start[place_of(data.layout, i)] = value >> 24;
  }
}

static void fill(Data data, int block, unsigned key) {
  const int extent = extent_of(data.layout);
  expect(data, block, key);
  memcpy(data.bytes + block * extent, data.expected + block * extent, extent);
}

/* The gaps, and what was only sent, must be as they were. */
static void check_and_free(Data data) {
  CHECK(memcmp(data.bytes, data.expected, data.room) == 0);
  free(data.bytes);
  free(data.expected);
  if (data.layout.shape != plain) {
    MPI_Type_free(&data.type);
  }
}
