// Deadlocks in functions that the compiler has inlined.
#include <mpi.h>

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

}  // namespace solver

int main() {
  MPI_Init(nullptr, nullptr);
  const int value = solver::Grid().exchange();  // the step
  MPI_Finalize();
  return value;
}
