# Programs that check themselves, each for a kind of fault that users met in other MPI libraries.
foreach name, ranks : {
  'allreduce_nan_agrees': 2,
  'allreduce_same_bits': 5,
  'bcast_mixed_types': 4,
  'cancel_unmatched_send': 1,
  'cancel_wildcard_receive': 2,
  'count_beyond_int': 1,
  'darray_cyclic_block': 1,
  'free_while_pending': 3,
  'get_count_empty_type': 1,
  'get_elements_pair': 1,
  'get_elements_partial': 1,
  'in_place_alltoallvw': 3,
  'in_place_reduce_any_root': 3,
  'minmax_unsigned': 2,
  'neighbor_small_torus': 2,
  'noncommutative_order': 4,
  'proc_null_status': 1,
  'reduce_unaligned_tails': 1,
  'status_set_elements': 1,
  'sum_narrow_wraps': 2,
  'zero_count_collectives': 3,
}
  program_tests += {name: {'sources': files(name + '.c'), 'ranks': [ranks]}}
endforeach
