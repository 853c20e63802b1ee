/* Every kernel of the program: KERNEL(X, name) gives KERNEL_X for the OpenCL function `name`.
 * Kernels are created at first use, so one may exist under a single tuning. Included once for each
 * meaning of KERNEL. */

/* primitives */
KERNEL(FILL, fill_words)
KERNEL(FIND_BOUNDS, find_bounds)
KERNEL(SCAN_SUM, scan_sum)
KERNEL(SCAN_WRITE, scan_write)
KERNEL(SORT_ALONE, sort_alone)
KERNEL(SORT_COUNT, sort_count)
KERNEL(SORT_SCAN_TABLE, sort_scan_table)
KERNEL(SORT_SCATTER, sort_scatter)

/* the warm-start cache */
KERNEL(CACHE_INDEX, cache_index_entries)
KERNEL(CACHE_MATCH, cache_match)
KERNEL(CACHE_SHARE, cache_share)
KERNEL(CACHE_STORE, cache_store)

/* pipeline */
KERNEL(LOAD_BODIES, load_bodies)
KERNEL(LINK_UNITS, link_units)
KERNEL(COUNT_UNITS, count_units)
KERNEL(PLACE_BODIES, place_bodies)
KERNEL(INDEX_UNITS, index_units)
KERNEL(RANK_GLOBAL_UNITS, rank_global_units)
KERNEL(BATCH_GLOBAL_ROUND, batch_global_round)
KERNEL(FINISH_GLOBAL_BATCHES, finish_global_batches)
KERNEL(BATCH_BUCKETS, batch_buckets)
KERNEL(CONVERT_UNITS, convert_units)
KERNEL(CONVERT_RIGID, convert_rigid)
KERNEL(SWEEP_WARM, sweep_warm)
KERNEL(BETWEEN_SWEEPS, between_sweeps)
KERNEL(SWEEP_RIGID, sweep_rigid)
KERNEL(SWEEP_PLAIN, sweep_plain)
KERNEL(SWEEP_FULL, sweep_full)
KERNEL(SUM_CROWD_PARTS, sum_crowd_parts)
KERNEL(SUM_CROWDS, sum_crowds)
KERNEL(ADVANCE_BODIES, advance_bodies)
KERNEL(TALLY_IMPULSES, tally_impulses)
KERNEL(SOLVE_RIGID_ALONE, solve_rigid_alone)
KERNEL(SOLVE_PLAIN_ALONE, solve_plain_alone)
KERNEL(SOLVE_ALONE, solve_alone)
KERNEL(MEASURE_RESIDUAL, measure_residual)
KERNEL(STORE_RESULTS, store_results)
