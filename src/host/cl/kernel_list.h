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

/* pipeline */
