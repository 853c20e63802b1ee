/* What the programs say on the standard error stream. */
#ifndef B3SOLVER_BENCH_CONSOLE_H
#define B3SOLVER_BENCH_CONSOLE_H

#include <b3solver/b3solver.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define BENCH_PRINTF __attribute__((format(printf, 1, 2)))
#else
#define BENCH_PRINTF
#endif

enum { BENCH_EXIT_USAGE = 2 };

/* Prints an error and returns false. */
BENCH_PRINTF bool bench_fail(const char *format, ...);

/* True on success; otherwise they print the cause. */
bool bench_solver_ok(const b3solver *solver, b3solver_status status);
bool bench_opencl_ok(int32_t error, const char *action);

/* Zeroed memory, or NULL once the failure is printed. */
void *bench_allocate(size_t count, size_t item_bytes);

/* One line that the next replaces, shown on a terminal only. */
BENCH_PRINTF void bench_progress(const char *format, ...);
void bench_clear_progress(void);

#ifdef __cplusplus
}
#endif

#endif
