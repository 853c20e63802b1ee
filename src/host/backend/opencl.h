/* The platform's OpenCL header. The build sets CL_TARGET_OPENCL_VERSION. */
#ifndef B3SOLVER_BACKEND_OPENCL_H
#define B3SOLVER_BACKEND_OPENCL_H

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#endif
