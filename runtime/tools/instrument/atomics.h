/* Atomic steps. Each is done in the strongest order, but orders threads only if it asked to. */
#pragma once

#include "hooks.h"

#define ORDERED(Type, step)                     \
  {                                             \
    const bool orders = (asked & 0xff) != __ATOMIC_RELAXED; \
    if (orders) {                               \
      order(minimpi_come, minimpi_locks);       \
    }                                           \
    const Type result = (step);                 \
    if (orders) {                               \
      order(minimpi_pass, minimpi_locks);       \
    }                                           \
    return result;                              \
  }

#define UPDATE(bits, Type, name, builtin)                                  \
  MINIMPI_OWN_CODE                                                         \
  Type __tsan_atomic##bits##_##name(volatile Type* at, Type value, int asked) \
      ORDERED(Type, __atomic_##builtin(at, value, __ATOMIC_SEQ_CST))

#define SWAP(at, expected, value) \
  __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

#define COMPARE(bits, Type, name)                                                          \
  MINIMPI_OWN_CODE                                                                         \
  int __tsan_atomic##bits##_##name(volatile Type* at, Type* expected, Type value, int asked) \
      ORDERED(int, SWAP(at, expected, value))

#define ATOMICS(bits, Type)                                                                    \
  MINIMPI_OWN_CODE                                                                             \
  Type __tsan_atomic##bits##_load(const volatile Type* at, int asked)                          \
      ORDERED(Type, __atomic_load_n(at, __ATOMIC_SEQ_CST))                                     \
  MINIMPI_OWN_CODE                                                                             \
  Type __tsan_atomic##bits##_compare_exchange_val(volatile Type* at, Type old, Type value, int asked) \
      ORDERED(Type, (SWAP(at, &old, value), old))                                              \
  COMPARE(bits, Type, compare_exchange_strong)                                                 \
  COMPARE(bits, Type, compare_exchange_weak)                                                   \
  UPDATE(bits, Type, store, exchange_n)                                                        \
  UPDATE(bits, Type, exchange, exchange_n)                                                     \
  UPDATE(bits, Type, fetch_add, fetch_add)                                                     \
  UPDATE(bits, Type, fetch_sub, fetch_sub)                                                     \
  UPDATE(bits, Type, fetch_and, fetch_and)                                                     \
  UPDATE(bits, Type, fetch_or, fetch_or)                                                       \
  UPDATE(bits, Type, fetch_xor, fetch_xor)                                                     \
  UPDATE(bits, Type, fetch_nand, fetch_nand)
