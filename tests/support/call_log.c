/* An audit library for the dynamic linker (see rtld-audit(7)). It appends the name of each function
 * that a test program calls in minimpi's libraries to the file in MINIMPI_CALL_LOG.
 *
 * The linker binds a function at its first call, so one that is only named is not logged. Nor is
 * one that a library calls, or whose address the program takes. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What is bound before main is bound in advance, whether it will be called or not. */
static int has_reached_main;

unsigned la_version(unsigned version) {
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

unsigned la_objopen(struct link_map* object, Lmid_t space, uintptr_t* cookie) {
  const int is_program = object->l_name[0] == '\0';
  return is_program ? LA_FLG_BINDFROM : strstr(object->l_name, "libmpi") ? LA_FLG_BINDTO : 0;
}

void la_preinit(uintptr_t* cookie) {
  has_reached_main = 1;
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned index, uintptr_t* from, uintptr_t* to,
                       unsigned* flags, const char* name) {
  const char* path = getenv("MINIMPI_CALL_LOG");
  if (path && has_reached_main && !(*flags & LA_SYMB_DLSYM)) {
    const int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    dprintf(log, "%s\n", name);
    close(log);
  }
  return symbol->st_value;
}
