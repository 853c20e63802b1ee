/* In a build with -Dopencl=loaded, calls reach OpenCL through a table that is filled at run time.
 * A function that is missing below fails to compile or to link. */
#ifndef B3SOLVER_BACKEND_LOADER_H
#define B3SOLVER_BACKEND_LOADER_H

#include <CL/cl.h>
#include <stdbool.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(ROW) \
    ROW(clBuildProgram) ROW(clCreateBuffer) ROW(clCreateCommandQueue) ROW(clCreateContext)         \
    ROW(clCreateKernel) ROW(clCreateProgramWithBinary) ROW(clCreateProgramWithSource)              \
    ROW(clEnqueueBarrierWithWaitList) ROW(clEnqueueCopyBuffer) ROW(clEnqueueFillBuffer)            \
    ROW(clEnqueueMapBuffer) ROW(clEnqueueMarkerWithWaitList) ROW(clEnqueueNDRangeKernel)           \
    ROW(clEnqueueReadBuffer) ROW(clEnqueueUnmapMemObject) ROW(clEnqueueWriteBuffer)                \
    ROW(clFinish) ROW(clFlush) ROW(clGetCommandQueueInfo) ROW(clGetDeviceIDs)                      \
    ROW(clGetDeviceInfo) ROW(clGetEventInfo) ROW(clGetEventProfilingInfo) ROW(clGetKernelInfo)     \
    ROW(clGetKernelWorkGroupInfo) ROW(clGetMemObjectInfo) ROW(clGetPlatformIDs)                    \
    ROW(clGetPlatformInfo) ROW(clGetProgramBuildInfo) ROW(clGetProgramInfo)                        \
    ROW(clReleaseCommandQueue) ROW(clReleaseContext) ROW(clReleaseEvent) ROW(clReleaseKernel)      \
    ROW(clReleaseMemObject) ROW(clReleaseProgram) ROW(clRetainCommandQueue)                        \
    ROW(clRetainContext) ROW(clSetKernelArg) ROW(clWaitForEvents)
/* clang-format on */

typedef struct opencl_functions {
#define OPENCL_FIELD(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    OPENCL_FUNCTIONS(OPENCL_FIELD)
} opencl_functions;

/* The library's only global, which is written once. */
extern opencl_functions b3solver_opencl;

/* Whether the machine has a loader for OpenCL 1.2 or later. Until this says so, call nothing. */
bool b3solver_load_opencl(void);

#define clBuildProgram b3solver_opencl.clBuildProgram
#define clCreateBuffer b3solver_opencl.clCreateBuffer
#define clCreateCommandQueue b3solver_opencl.clCreateCommandQueue
#define clCreateContext b3solver_opencl.clCreateContext
#define clCreateKernel b3solver_opencl.clCreateKernel
#define clCreateProgramWithBinary b3solver_opencl.clCreateProgramWithBinary
#define clCreateProgramWithSource b3solver_opencl.clCreateProgramWithSource
#define clEnqueueBarrierWithWaitList b3solver_opencl.clEnqueueBarrierWithWaitList
#define clEnqueueCopyBuffer b3solver_opencl.clEnqueueCopyBuffer
#define clEnqueueFillBuffer b3solver_opencl.clEnqueueFillBuffer
#define clEnqueueMapBuffer b3solver_opencl.clEnqueueMapBuffer
#define clEnqueueMarkerWithWaitList b3solver_opencl.clEnqueueMarkerWithWaitList
#define clEnqueueNDRangeKernel b3solver_opencl.clEnqueueNDRangeKernel
#define clEnqueueReadBuffer b3solver_opencl.clEnqueueReadBuffer
#define clEnqueueUnmapMemObject b3solver_opencl.clEnqueueUnmapMemObject
#define clEnqueueWriteBuffer b3solver_opencl.clEnqueueWriteBuffer
#define clFinish b3solver_opencl.clFinish
#define clFlush b3solver_opencl.clFlush
#define clGetCommandQueueInfo b3solver_opencl.clGetCommandQueueInfo
#define clGetDeviceIDs b3solver_opencl.clGetDeviceIDs
#define clGetDeviceInfo b3solver_opencl.clGetDeviceInfo
#define clGetEventInfo b3solver_opencl.clGetEventInfo
#define clGetEventProfilingInfo b3solver_opencl.clGetEventProfilingInfo
#define clGetKernelInfo b3solver_opencl.clGetKernelInfo
#define clGetKernelWorkGroupInfo b3solver_opencl.clGetKernelWorkGroupInfo
#define clGetMemObjectInfo b3solver_opencl.clGetMemObjectInfo
#define clGetPlatformIDs b3solver_opencl.clGetPlatformIDs
#define clGetPlatformInfo b3solver_opencl.clGetPlatformInfo
#define clGetProgramBuildInfo b3solver_opencl.clGetProgramBuildInfo
#define clGetProgramInfo b3solver_opencl.clGetProgramInfo
#define clReleaseCommandQueue b3solver_opencl.clReleaseCommandQueue
#define clReleaseContext b3solver_opencl.clReleaseContext
#define clReleaseEvent b3solver_opencl.clReleaseEvent
#define clReleaseKernel b3solver_opencl.clReleaseKernel
#define clReleaseMemObject b3solver_opencl.clReleaseMemObject
#define clReleaseProgram b3solver_opencl.clReleaseProgram
#define clRetainCommandQueue b3solver_opencl.clRetainCommandQueue
#define clRetainContext b3solver_opencl.clRetainContext
#define clSetKernelArg b3solver_opencl.clSetKernelArg
#define clWaitForEvents b3solver_opencl.clWaitForEvents

#endif
