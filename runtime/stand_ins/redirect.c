/* Makes the loader take a stand-in whenever a process asks for another MPI's library: at its start
 * or later, by name or by path. mpiexec names this file in LD_AUDIT; see rtld-audit(7). */
#define _GNU_SOURCE
#include <link.h>

#include "without_libc.h"

static const struct {
  const char* stem;
  const char* version;
  const char* ours;
} served[] = {
    {"libmpi", "12", "libminimpi_mpich.so"},
    {"libmpich", "12", "libminimpi_mpich.so"},
    {"libmpicxx", "12", "libminimpi_mpich.so"},
    {"libmpichcxx", "12", "libminimpi_mpich.so"},
    {"libmpifort", "12", "libminimpi_mpich_fortran.so"},
    {"libmpichfort", "12", "libminimpi_mpich_fortran.so"},
    {"libmpi", "40", "libminimpi_openmpi.so"},
    {"libmpi_cxx", "40", "libminimpi_openmpi.so"},
    {"libmpi_mpifh", "40", "libminimpi_openmpi_fortran.so"},
    {"libmpi_usempi_ignore_tkr", "40", "libminimpi_openmpi_fortran.so"},
    {"libmpi_usempif08", "40", "libminimpi_openmpi_fortran.so"},
    {"libmpi_abi", "1", "../libmpi_abi.so.1"},
};

/* In any other version, each of these is an MPI that we cannot replace. */
static const char* const other_stems[] = {"libmpi",     "libmpich",     "libmpi_abi", "libmpi_cray",
                                          "libmpi_gnu", "libmpi_intel", "libmpi_ibm", "libmpi_mt"};

static const char* folder;

#define EACH(item, array)                                                                          \
  for (const __typeof__(*(array))* item = array; item < (array) + sizeof(array) / sizeof *(array); \
       ++item)

static void refuse(const char* library, const char* reason) {
  const char* message = JOINED("minimpi: this program needs ", library, ", ", reason, "\n");
  size_t length = 0;
  while (message[length]) {
    ++length;
  }
  system_call(SYS_write, 2, (long)message, (long)length, 0);
  system_call(SYS_exit_group, 1, 0, 0, 0);
}

/* What follows ".so" in a name with that stem. A Python wheel puts "-HASH" after the stem. */
static const char* version_in(const char* name, const char* stem) {
  const char* rest = after(name, stem);
  if (rest && *rest == '-') {
    for (++rest; (*rest >= '0' && *rest <= '9') || (*rest >= 'a' && *rest <= 'f');) {
      ++rest;
    }
  }
  return after(rest, ".so");
}

/* The path of our file for a library of that name, or null. */
static char* stand_in_for(const char* name) {
  EACH(library, served) {
    const char* rest = after(after(version_in(name, library->stem), "."), library->version);
    if (rest && (*rest == '\0' || *rest == '.')) {
      char* path = JOINED(folder, "/", library->ours);
      if (system_call(SYS_faccessat, AT_FDCWD, (long)path, F_OK, 0) != 0) {
        refuse(name, "and this minimpi was built without a stand-in for it");
      }
      return path;
    }
  }
  return NULL;
}

/* glibc gives constructors the arguments of main. */
__attribute__((constructor)) static void find_folder(int count, char** words, char** variables) {
  (void)count, (void)words;
  for (; *variables && !folder; ++variables) {
    folder = after(*variables, "MINIMPI_STAND_INS=");
  }
}

unsigned la_version(unsigned version) {
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* Gets the name that was asked for, and then each path that the loader tries for it. */
char* la_objsearch(const char* asked, uintptr_t* cookie, unsigned flag) {
  (void)cookie, (void)flag;
  const char* name = file_name(asked);
  if (!folder || !after(name, "libmpi")) {
    return (char*)asked;
  }
  char* ours = NULL;
  if (name == asked) {
    ours = stand_in_for(name);
    return ours ? ours : (char*)asked;
  }
  /* Programs try paths to learn which MPI they have, so one that leads nowhere must still fail. */
  const char* real = real_path(asked);
  if (!real) {
    return (char*)asked;
  }
  if ((ours = stand_in_for(name)) || (ours = stand_in_for(file_name(real)))) {
    return ours;
  }
  EACH(stem, other_stems) {
    if (version_in(name, *stem)) {
      refuse(real, "an MPI that minimpi cannot stand in for; rebuild it with minimpi's mpicc");
    }
  }
  return (char*)asked;
}
