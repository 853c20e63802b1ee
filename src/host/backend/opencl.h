/* The platform's OpenCL header. The build sets CL_TARGET_OPENCL_VERSION. */
#ifndef B3SOLVER_BACKEND_OPENCL_H
#define B3SOLVER_BACKEND_OPENCL_H

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#ifdef B3SOLVER_LOADS_OPENCL
#include "backend/loader.h"
#else
#define b3solver_load_opencl() 1
#endif

#endif
