/* Preloaded into QEMU. That maps the guest's code as data, and the launcher looks for the place of
 * a call only in executable mappings. With this, all that can be read counts as executable. */
#include <sys/personality.h>

__attribute__((constructor)) static void make_pages_executable(void) {
  personality(READ_IMPLIES_EXEC);
}
