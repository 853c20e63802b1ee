#include "console.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void bench_clear_progress(void)
{
    if (isatty(STDERR_FILENO)) {
        fputs("\r\033[K", stderr);
    }
}

void bench_progress(const char *format, ...)
{
    if (isatty(STDERR_FILENO)) {
        va_list arguments;
        va_start(arguments, format);
        bench_clear_progress();
        vfprintf(stderr, format, arguments);
        va_end(arguments);
    }
}

bool bench_fail(const char *format, ...)
{
    bench_clear_progress();
    fputs("error: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

bool bench_solver_ok(const b3solver *solver, b3solver_status status)
{
    return status == B3SOLVER_OK ||
           bench_fail("%s (%s)", b3solver_last_error(solver), b3solver_status_name(status));
}

bool bench_opencl_ok(int32_t error, const char *action)
{
    return error == 0 || bench_fail("cannot %s: OpenCL error %d", action, (int)error);
}

void *bench_allocate(size_t count, size_t item_bytes)
{
    void *memory = calloc(count > 0 ? count : 1, item_bytes);
    if (memory == NULL) {
        bench_fail("out of memory for %.0f bytes", (double)count * (double)item_bytes);
    }
    return memory;
}
