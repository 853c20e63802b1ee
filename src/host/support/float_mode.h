#ifndef B3SOLVER_SUPPORT_FLOAT_MODE_H
#define B3SOLVER_SUPPORT_FLOAT_MODE_H

#include <fenv.h>

/* MinGW's fesetenv leaves SSE's mode as it is. */
#if defined(__MINGW32__) && defined(__SSE__)
#include <xmmintrin.h>
#define get_sse_mode _mm_getcsr
#define set_sse_mode _mm_setcsr
#else
#define get_sse_mode() 0
#define set_sse_mode(mode) ((void)(mode))
#endif

typedef struct float_mode {
    fenv_t standard;
    unsigned sse;
} float_mode;

/* Games often flush denormals or trap on exceptions, either of which would change a result. Returns
 * the caller's mode. */
static inline float_mode enter_default_float_mode(void)
{
    enum { DEFAULT_SSE_MODE = 0x1F80 }; /* no traps, no flushing, round to nearest */
    float_mode callers = {.sse = get_sse_mode()};
    fegetenv(&callers.standard);
    fesetenv(FE_DFL_ENV);
    set_sse_mode(DEFAULT_SSE_MODE);
    return callers;
}

static inline void restore_float_mode(const float_mode *callers)
{
    fesetenv(&callers->standard);
    set_sse_mode(callers->sse);
}

#endif
