/* Makes up for a side effect of LD_AUDIT. With it, glibc sizes each thread's static thread-local
 * storage before it has seen the program's libraries. One that needs much of it, such as
 * ThreadSanitizer's or jemalloc, then fails to load. Reserving plenty for all would break threads
 * with small stacks, so such a program is started anew with what it needs, before any of it ran. */
#define _GNU_SOURCE
#include <link.h>

#include "without_libc.h"

/* glibc has 1,664 bytes to spare. This leaves some for libraries that are loaded later. */
enum { usual_room = 1024 };

static char** arguments;
static char** variables;
static int has_started;

/* glibc gives constructors the arguments of main. */
__attribute__((constructor)) static void note_start(int count, char** words, char** environment) {
  (void)count;
  arguments = words;
  variables = environment;
}

static unsigned long static_tls_of(const struct link_map* library) {
  const ElfW(Dyn)* entry = library->l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != DT_FLAGS) {
    ++entry;
  }
  /* The program's own, which has no name here, is counted in time. */
  if (entry->d_tag == DT_NULL || !(entry->d_un.d_val & DF_STATIC_TLS) || !*library->l_name ||
      !library->l_addr) {
    return 0;
  }
  const ElfW(Ehdr)* header = (const ElfW(Ehdr)*)library->l_addr;
  const ElfW(Phdr)* parts = (const ElfW(Phdr)*)(library->l_addr + header->e_phoff);
  for (int index = 0; index < header->e_phnum; ++index) {
    if (parts[index].p_type == PT_TLS) {
      return parts[index].p_memsz + parts[index].p_align;
    }
  }
  return 0;
}

/* Starts the program anew, unless GLIBC_TUNABLES already reserves that much. */
static void reserve(unsigned long bytes) {
  static const char setting[] = "glibc.rtld.optional_static_tls=";
  int count = 0;
  while (variables[count]) {
    ++count;
  }
  char* changed[count + 2];
  int kept = 0;
  const char* tunables = "";
  for (int index = 0; index < count; ++index) {
    const char* value = after(variables[index], "GLIBC_TUNABLES=");
    if (value) {
      tunables = value;
    } else {
      changed[kept++] = variables[index];
    }
  }
  unsigned long reserved = 0;
  for (const char* rest = tunables; *rest; ++rest) {
    const char* digit = after(rest, setting);
    for (reserved = digit ? 0 : reserved; digit && *digit >= '0' && *digit <= '9'; ++digit) {
      reserved = 10 * reserved + (unsigned long)(*digit - '0');
    }
  }
  if (reserved < bytes) {
    const char* program = real_path("/proc/self/exe");
    changed[kept++] = JOINED("GLIBC_TUNABLES=", tunables, *tunables ? ":" : "", setting,
                             decimal(bytes + usual_room));
    changed[kept] = NULL;
    system_call(SYS_execve, (long)program, (long)arguments, (long)changed, 0);
  }
}

unsigned la_objopen(struct link_map* library, Lmid_t space, uintptr_t* cookie) {
  (void)space, (void)cookie;
  static unsigned long needed;
  if (!has_started && (needed += static_tls_of(library)) > usual_room) {
    reserve(needed);
  }
  return 0;
}

void la_activity(uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  has_started |= flag == LA_ACT_CONSISTENT;
}
