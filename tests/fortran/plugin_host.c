/* Loads each library on its command line as Python loads a module, and runs its try_sentinels. */
#include <dlfcn.h>

#include "../support/check.h"

int main(int argc, char** argv) {
  start_test();
  for (int i = 1; i < argc; i++) {
    int misses = -1;
    void* library = dlopen(context = argv[i], RTLD_NOW | RTLD_LOCAL);
    CHECK(library != NULL);
    ((void (*)(int*))dlsym(library, "try_sentinels"))(&misses);
    CHECK(misses == 0);
    dlclose(i == 1 ? library : dlopen(NULL, RTLD_NOW));
  }
  return MPI_Finalize();
}
