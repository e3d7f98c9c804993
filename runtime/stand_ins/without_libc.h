/* The little that the loader's helper needs of a C library. It would get a copy of its own, which
 * would slow every start. The loader calls it one thread at a time, so buffers can be static. */
#pragma once

#include <fcntl.h>
#include <linux/limits.h>
#include <stddef.h>
#include <sys/syscall.h>

static inline long system_call(long number, long first, long second, long third, long fourth) {
#if defined(__x86_64__)
  register long r10 __asm__("r10") = fourth;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third), "r"(r10)
                   : "rcx", "r11", "memory");
  return number;
#else
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = first;
  register long x1 __asm__("x1") = second;
  register long x2 __asm__("x2") = third;
  register long x3 __asm__("x3") = fourth;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
#endif
}

/* What follows `start` in `text`; null if it starts otherwise, or is null. */
static inline const char* after(const char* text, const char* start) {
  while (text && *start) {
    text = *text == *start++ ? text + 1 : NULL;
  }
  return text;
}

static inline const char* file_name(const char* path) {
  const char* name = path;
  for (; *path; ++path) {
    name = *path == '/' ? path + 1 : name;
  }
  return name;
}

/* Joins a list of strings that ends with a null pointer.
 */
static inline char* joined(const char* const* parts) {
  static char text[2 * PATH_MAX];
  size_t length = 0;
  for (; *parts; ++parts) {
    for (const char* letter = *parts; *letter && length < sizeof text - 1; ++letter) {
      text[length++] = *letter;
    }
  }
  text[length] = '\0';
  return text;
}

#define JOINED(...) joined((const char* const[]){__VA_ARGS__, NULL})

static inline const char* decimal(unsigned long number) {
  static char digits[24];
  char* start = digits + sizeof digits - 1;
  do {
    *--start = (char)('0' + number % 10);
    number /= 10;
  } while (number > 0);
  return start;
}

/* With its links followed; null if there is no such file. */
static inline const char* real_path(const char* path) {
  static char real[PATH_MAX];
  const long file = system_call(SYS_openat, AT_FDCWD, (long)path, O_PATH | O_CLOEXEC, 0);
  if (file < 0) {
    return NULL;
  }
  const char* link = JOINED("/proc/self/fd/", decimal(file));
  const long length = system_call(SYS_readlinkat, AT_FDCWD, (long)link, (long)real, PATH_MAX - 1);
  system_call(SYS_close, file, 0, 0, 0);
  real[length > 0 ? length : 0] = '\0';
  return real;
}
