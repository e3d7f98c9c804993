/* printf and its relatives. */
#include <printf.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "hooks.h"

/* Touches the first byte of each string that is printed, since a precision may hide the rest. */
static void touch_arguments(const char* format, va_list given, const void* site) {
  enum { most_arguments = 32 };
  int types[most_arguments] = {0};
  const size_t count = parse_printf_format(format, most_arguments, types);
  va_list arguments;
  va_copy(arguments, given);
  bool is_precision_zero = false;
  for (size_t at = 0; at < count && at < most_arguments; ++at) {
    word value = 1;
    if (types[at] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) {
      (void)va_arg(arguments, long double);
    } else if ((types[at] & ~PA_FLAG_MASK) == PA_DOUBLE) {
      (void)va_arg(arguments, double);
    } else {
      value = va_arg(arguments, word);
    }
    if (types[at] == PA_STRING && value != 0 && !is_precision_zero) {
      touch((const void*)value, 1, false, site);
    }
    is_precision_zero = types[at] == PA_INT && (int)value == 0 && strstr(format, ".*s") != NULL;
  }
  va_end(arguments);
}

/* What _FORTIFY_SOURCE calls. The headers declare these only then. */
int __vfprintf_chk(FILE* file, int level, const char* format, va_list arguments);
int __vsprintf_chk(char* to, int level, size_t size, const char* format, va_list arguments);
int __vsnprintf_chk(char* to, size_t most, int level, size_t size, const char* format,
                    va_list arguments);

/* `call` prints at most `most` bytes to `to`. The rest are the parameters before the format. */
#define WRAP_PRINTER(name, call, to, most, ...)                                  \
  __attribute__((weak)) int __wrap_##name(__VA_ARGS__ const char* format, ...) { \
    va_list arguments;                                                           \
    va_start(arguments, format);                                                 \
    touch_arguments(format, arguments, CALLER);                                  \
    const int length = call;                                                     \
    va_end(arguments);                                                           \
    const size_t bytes = length < 0 ? 0 : (size_t)length + 1;                    \
    touch(to, bytes > (most) ? (most) : bytes, true, CALLER);                    \
    return length;                                                               \
  }

WRAP_PRINTER(printf, vprintf(format, arguments), NULL, 0, )
WRAP_PRINTER(fprintf, vfprintf(file, format, arguments), NULL, 0, FILE* file, )
WRAP_PRINTER(sprintf, vsprintf(to, format, arguments), to, PTRDIFF_MAX, char* to, )
WRAP_PRINTER(snprintf, vsnprintf(to, most, format, arguments), to, most, char* to, size_t most, )
WRAP_PRINTER(__printf_chk, __vfprintf_chk(stdout, level, format, arguments), NULL, 0, int level, )
WRAP_PRINTER(__fprintf_chk, __vfprintf_chk(file, level, format, arguments), NULL, 0, FILE* file,
             int level, )
WRAP_PRINTER(__sprintf_chk, __vsprintf_chk(to, level, size, format, arguments), to, size, char* to,
             int level, size_t size, )
WRAP_PRINTER(__snprintf_chk, __vsnprintf_chk(to, most, level, size, format, arguments), to, most,
             char* to, size_t most, int level, size_t size, )
