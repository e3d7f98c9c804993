// Mistakes in functions that the compiler has inlined: a deadlock, or with an argument two sums in
// opposite orders.
#include <mpi.h>

#include <cstdio>

namespace solver {

[[gnu::always_inline]] inline int receive(int source) {
  int value = 0;
  MPI_Recv(&value, 1, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);  // the receive
  return value;
}

struct Grid {
  [[nodiscard, gnu::always_inline]] int exchange() const {
    return receive(neighbour) + 1;  // the exchange
  }
  int neighbour = 0;
};

/// Works on a copy, so that no address tells its callers apart.
[[gnu::noinline]] int total(int value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

[[gnu::always_inline]] inline int energy() {
  return total(1);
}

[[gnu::always_inline]] inline int mass() {
  return total(100);
}

/// Each call goes on in its own way, or the compiler would merge some.
void sum_both() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    std::printf("%d\n", energy() + 1);
    std::printf("%d\n", mass() * 3);
  } else {
    std::printf("%d\n", mass() ^ 5);
    std::printf("%d\n", energy() | 7);
  }
}

}  // namespace solver

int main(int argc, char** /*argv*/) {
  MPI_Init(nullptr, nullptr);
  if (argc > 1) {
    solver::sum_both();
    return MPI_Finalize();
  }
  const int value = solver::Grid().exchange();  // the step
  MPI_Finalize();
  return value;
}
