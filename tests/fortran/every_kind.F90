! Each specific procedure of the minimpi module: every call, on every kind, with each kind of root.
#define CHECK_BROADCAST(root) \
    x = OWN(rank); call broadcast(x, root); call check(all(SAME(x, OWN(last))), 'broadcast')
#define CHECK_REDUCE(root) \
    x = OWN(rank); call sum_reduce(x, root); \
    call check(all(x == merge(TOTAL, OWN(rank), rank == last)), 'sum_reduce')
#define CHECK_ALLREDUCE(procedure, wanted) \
    x = OWN(rank); call procedure(x); call check(all(x == wanted), 'an allreduce')

#define BROADCASTS CHECK_BROADCAST(last); CHECK_BROADCAST(wide_last)
#define SUMS BROADCASTS; CHECK_REDUCE(last); CHECK_REDUCE(wide_last); \
    CHECK_ALLREDUCE(sum_allreduce, TOTAL)
#define EXTREMES SUMS; CHECK_ALLREDUCE(max_allreduce, max(OWN(0), OWN(last))); \
    CHECK_ALLREDUCE(min_allreduce, min(OWN(0), OWN(last)))
#define TEST(declaration, checks) block; declaration :: x(2); checks; end block

program every_kind
  use checks
  use minimpi
  implicit none
  integer :: last
  integer(8) :: wide_last

  call start_test()
  last = ranks - 1
  wide_last = last

#define SAME(a, b) a == b
#define OWN(r) [r + 1, -2 * (r + 1)]
#define TOTAL [ranks * (ranks + 1) / 2, -ranks * (ranks + 1)]
  TEST(integer(1), EXTREMES)
  TEST(integer(2), EXTREMES)
  TEST(integer(4), EXTREMES)
  TEST(integer(8), EXTREMES)
  TEST(integer(16), EXTREMES)
  TEST(real(4), EXTREMES)
  TEST(real(8), EXTREMES)
#ifdef __GFC_REAL_10__
  TEST(real(10), EXTREMES)
#endif
  TEST(real(16), EXTREMES)

#undef OWN
#undef TOTAL
#define OWN(r) [(1, 2), (-3, 4)] * (r + 1)
#define TOTAL [(1, 2), (-3, 4)] * (ranks * (ranks + 1) / 2)
  TEST(complex(4), SUMS)
  TEST(complex(8), SUMS)
#ifdef __GFC_REAL_10__
  TEST(complex(10), SUMS)
#endif
  TEST(complex(16), SUMS)

#undef OWN
#define OWN(r) ['a' // achar(65 + r), achar(65 + r) // 'z']
  TEST(character(2), BROADCASTS)

#undef OWN
#undef SAME
#define OWN(r) [r == last, r /= last]
#define SAME(a, b) logical(a .eqv. b, 4)
  TEST(logical(1), BROADCASTS)
  TEST(logical(2), BROADCASTS)
  TEST(logical(4), BROADCASTS)
  TEST(logical(8), BROADCASTS)
  TEST(logical(16), BROADCASTS)
  call end_test()
end program
