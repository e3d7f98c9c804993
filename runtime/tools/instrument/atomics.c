#include "atomics.h"

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)

int __tsan_atomic_thread_fence(int asked) ORDERED(int, (__atomic_thread_fence(__ATOMIC_SEQ_CST), 0))

void __tsan_atomic_signal_fence(void) {}
