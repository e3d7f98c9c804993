/* Functions of the C library that touch memory, or order threads. */
#include "hooks.h"

#define WRAP_COPY(name)                      \
  WRAPPER(name) {                            \
    touch((const void*)b, c, false, CALLER); \
    touch((const void*)a, c, true, CALLER);  \
    return REAL(name);                       \
  }

#define WRAP_FILL(name)                     \
  WRAPPER(name) {                           \
    touch((const void*)a, c, true, CALLER); \
    return REAL(name);                      \
  }

#define WRAP_STREAM(name, is_store)                \
  WRAPPER(name) {                                  \
    touch((const void*)a, b* c, is_store, CALLER); \
    return REAL(name);                             \
  }

WRAP_COPY(memcpy)
WRAP_COPY(memmove)
WRAP_COPY(__memcpy_chk)
WRAP_COPY(__memmove_chk)
WRAP_FILL(memset)
WRAP_FILL(__memset_chk)
WRAP_STREAM(fread, true)
WRAP_STREAM(fwrite, false)

WRAP_LOCK(pthread_barrier_wait)
WRAP_LOCK(pthread_cond_timedwait)
WRAP_LOCK(pthread_cond_wait)
WRAP_LOCK(pthread_join)
WRAP_LOCK(pthread_mutex_lock)
WRAP_LOCK(pthread_mutex_timedlock)
WRAP_LOCK(pthread_mutex_trylock)
WRAP_LOCK(pthread_mutex_unlock)
WRAP_LOCK(pthread_once)
WRAP_LOCK(pthread_rwlock_rdlock)
WRAP_LOCK(pthread_rwlock_unlock)
WRAP_LOCK(pthread_rwlock_wrlock)
WRAP_LOCK(pthread_spin_lock)
WRAP_LOCK(pthread_spin_unlock)
WRAP_LOCK(sem_post)
WRAP_LOCK(sem_timedwait)
WRAP_LOCK(sem_trywait)
WRAP_LOCK(sem_wait)
