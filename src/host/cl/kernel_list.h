/* Every kernel of the program: KERNEL(X, name) gives KERNEL_X for the OpenCL function `name`.
 * Kernels are created at first use, so one may exist under a single tuning. Included once for each
 * meaning of KERNEL. */

/* primitives */
KERNEL(FILL, fill_words)

/* pipeline */
