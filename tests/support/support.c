#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "support.h"

#include <stdlib.h>
#include <string.h>

b3solver_options test_options(void)
{
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    const char *device = getenv("B3SOLVER_DEVICE");
    const char *tuning = getenv("B3SOLVER_TEST_TUNING");
    const char *group_size = getenv("B3SOLVER_TEST_MAX_GROUP_SIZE");
    options.device = device && *device ? device : "cpu";
    if (tuning && strcmp(tuning, "gpu") == 0)
        options.tuning = B3SOLVER_TUNING_GPU;
    else if (tuning && strcmp(tuning, "cpu") == 0)
        options.tuning = B3SOLVER_TUNING_CPU;
    else if (tuning)
        fail_msg("B3SOLVER_TEST_TUNING is \"%s\", not gpu or cpu", tuning);
    if (group_size)
        options.max_group_size = (uint32_t)strtoul(group_size, NULL, 10);
    return options;
}

b3solver *test_create_solver(const b3solver_options *options)
{
    char error[4096] = "";
    b3solver_options chosen = options ? *options : test_options();
    chosen.error = error;
    chosen.error_size = sizeof error;
    b3solver *solver = NULL;
    b3solver_status status = b3solver_create(&chosen, &solver);
    if (status != B3SOLVER_OK)
        fail_msg("%s: %s", b3solver_status_name(status), error);

    b3solver_device_info info = B3SOLVER_DEVICE_INFO_INIT;
    assert_ok(solver, b3solver_get_device(solver, &info));
    print_message("device: %s\n", info.name);
    return solver;
}

b3solver *test_create_host_solver(void)
{
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = "host";
    return test_create_solver(&options);
}

int test_setup_solver(void **state)
{
    *state = test_create_solver(NULL);
    return 0;
}

int test_teardown_solver(void **state)
{
    b3solver_destroy(*state);
    return 0;
}

void test_need_device(const b3solver *solver)
{
    if (b3solver_get_queue(solver))
        return;
    print_message("this test needs an OpenCL device\n");
    skip();
}

void test_program_needs_device(void)
{
    enum { EXIT_SKIPPED = 77 }; /* as Meson knows it */
    if (strcmp(test_options().device, "host") != 0)
        return;
    print_message("these tests need an OpenCL device\n");
    exit(EXIT_SKIPPED);
}

test_seeds test_choose_seeds(uint32_t usual)
{
    const char *asked = getenv("B3SOLVER_TEST_SEEDS");
    if (!asked)
        return (test_seeds){0, usual};
    const char *comma = strchr(asked, ',');
    uint32_t first = comma ? (uint32_t)strtoul(asked, NULL, 10) : 0;
    uint32_t count = (uint32_t)strtoul(comma ? comma + 1 : asked, NULL, 10);
    if (count == 0)
        fail_msg("B3SOLVER_TEST_SEEDS is \"%s\", not COUNT or FIRST,COUNT", asked);
    return (test_seeds){first, first + count};
}

void test_set_variable(const char *name, const char *value)
{
#ifdef _WIN32
    assert_int_equal(_putenv_s(name, value ? value : ""), 0);
#else
    assert_int_equal(value ? setenv(name, value, 1) : unsetenv(name), 0);
#endif
}

bool test_is_small(void)
{
    return getenv("B3SOLVER_TEST_SMALL") != NULL;
}

void test_expect(const b3solver *solver, b3solver_status status, b3solver_status expected,
                 const char *words, const char *file, int line)
{
    const char *message = b3solver_last_error(solver);
    if (status == expected && strstr(message, words))
        return;
    print_error("expected %s \"%s\", got %s \"%s\"\n", b3solver_status_name(expected), words,
                b3solver_status_name(status), message);
    _fail(file, line);
}

cl_context test_context(const b3solver *solver)
{
    cl_context context = NULL;
    assert_int_equal(clGetCommandQueueInfo(b3solver_get_queue(solver), CL_QUEUE_CONTEXT,
                                           sizeof(cl_context), &context, NULL),
                     CL_SUCCESS);
    return context;
}

cl_mem test_create_buffer(const b3solver *solver, const void *data, size_t bytes)
{
    if (bytes == 0)
        return NULL;
    cl_int result = CL_SUCCESS;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (data ? CL_MEM_COPY_HOST_PTR : 0);
    cl_mem buffer = clCreateBuffer(test_context(solver), flags, bytes, (void *)data, &result);
    assert_int_equal(result, CL_SUCCESS);
    return buffer;
}

void test_write_buffer(const b3solver *solver, cl_mem buffer, const void *data, size_t bytes)
{
    cl_command_queue queue = b3solver_get_queue(solver);
    if (bytes > 0)
        assert_int_equal(
            clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL),
            CL_SUCCESS);
}

void test_read_buffer(const b3solver *solver, cl_mem buffer, void *data, size_t bytes)
{
    cl_command_queue queue = b3solver_get_queue(solver);
    if (bytes > 0)
        assert_int_equal(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL),
                         CL_SUCCESS);
}

void test_release_buffer(cl_mem buffer)
{
    if (buffer)
        assert_int_equal(clReleaseMemObject(buffer), CL_SUCCESS);
}

void *test_array(size_t count, size_t item_bytes)
{
    void *array = calloc(count > 0 ? count : 1, item_bytes);
    if (!array)
        abort();
    return array;
}

/* SplitMix64 (Steele, Lea and Flood 2014). */
uint32_t test_random(test_rng *rng)
{
    uint64_t x = rng->state += UINT64_C(0x9E3779B97F4A7C15);
    x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
    return (uint32_t)((x ^ (x >> 31)) >> 32);
}

uint32_t test_random_below(test_rng *rng, uint32_t limit)
{
    return (uint32_t)((uint64_t)test_random(rng) * limit >> 32);
}

float test_random_between(test_rng *rng, float low, float high)
{
    return low + (high - low) * ((float)(test_random(rng) >> 8) * 0x1p-24f);
}

void test_shuffle(test_rng *rng, void *items, size_t count, size_t item_bytes)
{
    for (size_t left = count; left > 1; left--) {
        unsigned char *last = (unsigned char *)items + (left - 1) * item_bytes;
        unsigned char *other =
            (unsigned char *)items + test_random_below(rng, (uint32_t)left) * item_bytes;
        for (size_t i = 0; i < item_bytes; i++) {
            unsigned char byte = last[i];
            last[i] = other[i];
            other[i] = byte;
        }
    }
}
