/* Solves Poisson's equation on the unit square by conjugate gradients.
 *
 *   mpicc -O2 solver.c -o solver -lm && mpiexec -n 4 ./solver
 *
 * Each rank holds a band of rows, with a halo row above and below. An iteration exchanges the halos
 * and takes two dot products, each an in-place allreduce. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 200, WIDTH = POINTS + 2, MOST_ITERATIONS = 2000 };

typedef double Row[WIDTH];

static int rows, above, below;

static Row* new_band(void) {
  Row* band = calloc(rows + 2, sizeof(Row));
  if (band == NULL) {
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return band;
}

static double dot(Row* a, Row* b) {
  double sum = 0;
  for (int i = 1; i <= rows; i++) {
    for (int j = 1; j <= POINTS; j++) {
      sum += a[i][j] * b[i][j];
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

/* out = a + factor * b */
static void add_scaled(Row* out, Row* a, double factor, Row* b) {
  for (int i = 1; i <= rows; i++) {
    for (int j = 1; j <= POINTS; j++) {
      out[i][j] = a[i][j] + factor * b[i][j];
    }
  }
}

static void apply_stencil(Row* out, Row* in) {
  MPI_Sendrecv(in[1], WIDTH, MPI_DOUBLE, above, 0, in[rows + 1], WIDTH, MPI_DOUBLE, below, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(in[rows], WIDTH, MPI_DOUBLE, below, 1, in[0], WIDTH, MPI_DOUBLE, above, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int i = 1; i <= rows; i++) {
    for (int j = 1; j <= POINTS; j++) {
      out[i][j] = 4 * in[i][j] - in[i - 1][j] - in[i + 1][j] - in[i][j - 1] - in[i][j + 1];
    }
  }
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size > POINTS) {
    fprintf(stderr, "the grid has rows for only %d ranks\n", POINTS);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  const int first = POINTS * rank / size;
  const double h = 1.0 / (POINTS + 1);
  rows = POINTS * (rank + 1) / size - first;
  above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  below = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;

  /* The stencil is exact for this solution, so we can check what we find. */
  Row *exact = new_band(), *u = new_band();
  Row *residual = new_band(), *direction = new_band(), *image = new_band();
  for (int i = 1; i <= rows; i++) {
    for (int j = 1; j <= POINTS; j++) {
      const double x = (first + i) * h, y = j * h;
      exact[i][j] = x * (1 - x) * y * (1 - y);
      direction[i][j] = residual[i][j] = 2 * h * h * (x * (1 - x) + y * (1 - y));
    }
  }

  int iterations = 0;
  double squared = dot(residual, residual);
  const double goal = 1e-20 * squared;
  for (; squared > goal && iterations < MOST_ITERATIONS; iterations++) {
    apply_stencil(image, direction);
    const double before = squared, step = squared / dot(direction, image);
    add_scaled(u, u, step, direction);
    add_scaled(residual, residual, -step, image);
    squared = dot(residual, residual);
    add_scaled(direction, residual, squared / before, direction);
  }

  add_scaled(residual, u, -1, exact);
  const double error = h * sqrt(dot(residual, residual));
  const int is_solved = error < 1e-9;
  if (rank == 0) {
    printf("C: %d x %d points on %d ranks: %s after %d iterations, error %.1e\n", POINTS, POINTS,
           size, is_solved ? "converged" : "FAILED", iterations, error);
  }
  free(exact);
  free(u);
  free(residual);
  free(direction);
  free(image);
  MPI_Finalize();
  return !is_solved;
}
