/* Every kernel. A row gives KERNEL_X for the function `name`. The file is included once for each
 * meaning of the rows.
 *
 *   ON_BOTH    is defined with KERNEL(name), and runs on either target
 *   ON_DEVICE  is for OpenCL alone: the host has code of its own, or no need of it */

ON_DEVICE(FILL, fill_words)
ON_DEVICE(FIND_BOUNDS, find_bounds)
ON_DEVICE(SCAN_SUM, scan_sum)
ON_DEVICE(SCAN_WRITE, scan_write)
ON_DEVICE(SORT_ALONE, sort_alone)
ON_DEVICE(SORT_COUNT, sort_count)
ON_DEVICE(SORT_SCAN_TABLE, sort_scan_table)
ON_DEVICE(SORT_SCATTER, sort_scatter)

ON_BOTH(CACHE_INDEX, cache_index_entries)
ON_BOTH(CACHE_MATCH, cache_match)
ON_BOTH(CACHE_SHARE, cache_share)
ON_BOTH(CACHE_STORE, cache_store)

ON_BOTH(LOAD_BODIES, load_bodies)
ON_BOTH(LINK_UNITS, link_units)
ON_BOTH(COUNT_UNITS, count_units)
ON_BOTH(SIZE_ISLANDS, size_islands)
ON_BOTH(PLACE_BODIES, place_bodies)
ON_BOTH(INDEX_UNITS, index_units)
ON_BOTH(RANK_GLOBAL_UNITS, rank_global_units)
ON_BOTH(BATCH_GLOBAL_ROUND, batch_global_round)
ON_BOTH(FINISH_GLOBAL_BATCHES, finish_global_batches)
ON_BOTH(BATCH_BUCKETS, batch_buckets)
ON_BOTH(SHARE_CROWDS, share_crowds)
ON_BOTH(CONVERT_UNITS, convert_units)
ON_DEVICE(CONVERT_COLD_BULLET3, convert_cold_bullet3)
ON_BOTH(BEGIN_BODIES, begin_bodies)
ON_BOTH(SOLVE_STEP, solve_step)
ON_BOTH(MEASURE_RESIDUAL, measure_residual)
ON_BOTH(STORE_RESULTS, store_results)

/* These only where a group has several work-items. */
ON_DEVICE(SOLVE_PLAIN_STEP, solve_plain_step)
ON_DEVICE(CONVERT_PLAIN_UNITS, convert_plain_units)
ON_DEVICE(STORE_PLAIN_RESULTS, store_plain_results)
ON_DEVICE(SOLVE_COLD_BULLET3, solve_cold_bullet3)
ON_DEVICE(SOLVE_QUIET_BULLET3, solve_quiet_bullet3)

#undef ON_BOTH
#undef ON_DEVICE
