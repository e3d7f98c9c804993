// Apart from the rest, which unit tests link too.
#include "launch.hpp"

int main(int argc, char** argv) {
  return minimpi::launch(argc, argv);
}
