#ifndef B3SOLVER_SUPPORT_FLOAT_MODE_H
#define B3SOLVER_SUPPORT_FLOAT_MODE_H

#include <fenv.h>

/* Games often flush denormals or trap on exceptions, either of which would change a result. Returns
 * the caller's mode, to be put back with fesetenv. */
static inline fenv_t enter_default_float_mode(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

#endif
