/* For mpicc --check, as C and as C++: mistakes that only the compiler can see. */
#include <mpi.h>
#include <string.h>

struct particle {
  double place;
  int sort;
};

static int calls = 0;

static int* counted(int* buffer) {
  ++calls;
  return buffer;
}

int main(int argc, char** argv) {
  const char* mode = argv[argc - 1];
  double reals[4] = {0};
  int grid[2][3] = {{0}};
  struct particle particle = {0, 0};
  enum { solid, liquid } phase = solid;
  MPI_Init(&argc, &argv);
  MPI_Bcast(&phase, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Bcast(reals, 4, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  MPI_Bcast(reals, sizeof reals, MPI_BYTE, 0, MPI_COMM_WORLD);
  MPI_Bcast(reals, sizeof reals, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_Bcast(grid, 6, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Bcast(&particle, 1, MPI_DOUBLE_INT, 0, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, counted(grid[0]), 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (strcmp(mode, "type") == 0) {
    MPI_Bcast(&reals[1], 1, MPI_INT, 0, MPI_COMM_WORLD); /* wrong type */
  } else if (strcmp(mode, "count") == 0) {
    MPI_Bcast(reals, 5, MPI_DOUBLE, 0, MPI_COMM_WORLD); /* wrong count */
  } else if (strcmp(mode, "gather") == 0) {
    MPI_Gather(grid, 4, MPI_INT, grid, 4, MPI_INT, 0, MPI_COMM_WORLD); /* no room for all */
  } else if (strcmp(mode, "sign") == 0) {
    unsigned natural = 0;
    MPI_Bcast(&natural, 1, MPI_INT, 0, MPI_COMM_WORLD); /* wrong sign */
  } else if (strcmp(mode, "member") == 0) {
    const int lengths[2] = {1, 1};
    const MPI_Datatype types[2] = {MPI_DOUBLE, MPI_FLOAT};
    MPI_Aint places[2];
    MPI_Datatype type;
    MPI_Get_address(&particle.place, &places[0]);
    MPI_Get_address(&particle.sort, &places[1]);
    MPI_Type_create_struct(2, lengths, places, types, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(MPI_BOTTOM, 1, type, 0, MPI_COMM_WORLD); /* wrong member */
  } else if (strcmp(mode, "root") == 0) {
    MPI_Bcast(reals, 1, MPI_DOUBLE, 9, MPI_COMM_WORLD); /* for the library to find */
  }
  MPI_Finalize();
  return calls - 1;
}
