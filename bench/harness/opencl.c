#include "opencl.h"

#include "console.h"

cl_context bench_context_of(cl_command_queue queue)
{
    cl_context context = NULL;
    cl_int error = clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    return bench_opencl_ok(error, "find the queue's context") ? context : NULL;
}

cl_mem bench_create_buffer(cl_command_queue queue, size_t bytes, const void *contents)
{
    const cl_uint zero = 0;
    cl_int error = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(bench_context_of(queue), CL_MEM_READ_WRITE, bytes, NULL, &error);
    if (error == CL_SUCCESS) {
        error =
            contents != NULL
                ? clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, contents, 0, NULL, NULL)
                : clEnqueueFillBuffer(queue, buffer, &zero, sizeof zero, 0, bytes, 0, NULL, NULL);
    }
    if (error != CL_SUCCESS) {
        bench_fail("cannot create a buffer of %.0f bytes: OpenCL error %d", (double)bytes, error);
        bench_release_buffer(buffer);
        return NULL;
    }
    return buffer;
}

void bench_release_buffer(cl_mem buffer)
{
    if (buffer != NULL) {
        clReleaseMemObject(buffer);
    }
}

bool bench_copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t bytes)
{
    cl_int error = clEnqueueCopyBuffer(queue, from, to, 0, 0, bytes, 0, NULL, NULL);
    return bench_opencl_ok(error, "copy a buffer");
}

bool bench_read_buffer(cl_command_queue queue, cl_mem from, void *to, size_t bytes)
{
    cl_int error = clEnqueueReadBuffer(queue, from, CL_TRUE, 0, bytes, to, 0, NULL, NULL);
    return bench_opencl_ok(error, "read a buffer");
}

bool bench_write_buffer(cl_command_queue queue, cl_mem to, const void *from, size_t bytes)
{
    cl_int error = clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, bytes, from, 0, NULL, NULL);
    return bench_opencl_ok(error, "write a buffer");
}

bool bench_finish(cl_command_queue queue)
{
    return queue == NULL || bench_opencl_ok(clFinish(queue), "finish the queue");
}
