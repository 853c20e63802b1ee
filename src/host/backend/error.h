/* OpenCL's result codes in the library's terms. */
#ifndef B3SOLVER_BACKEND_ERROR_H
#define B3SOLVER_BACKEND_ERROR_H

#include "backend/opencl.h"
#include "support/diagnostics.h"

#include <stdbool.h>

/* Codes that the core headers do not define. */
enum {
    NO_PLATFORM_RESULT = -1001,  /* the ICD loader found no driver */
    NVIDIA_FAULT_RESULT = -9999, /* a kernel faulted, and the context is dead */
};

const char *b3solver_cl_error_name(cl_int result);

/* What a failed OpenCL call means for the caller. */
b3solver_status b3solver_cl_status(cl_int result);

/* Whether `result` is CL_SUCCESS. If not, fails the call and names `what`. */
bool b3solver_cl_succeeded(diagnostics *errors, cl_int result, const char *what);

#endif
