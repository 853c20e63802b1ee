/* Growable buffers, their limits, transfers and staging memory. */
#include "support.h"

#include "api/solver.h"

#include <string.h>

static runtime *entered(b3solver *solver)
{
    assert_int_equal(b3solver_enter(&solver->rt), B3SOLVER_OK);
    return &solver->rt;
}

static void buffers_stop_allocating_once_sizes_are_steady(void **state)
{
    runtime *rt = entered(*state);
    device_buffer buffer = {0};
    assert_true(b3solver_grow_buffer(rt, &buffer, 0));
    assert_null(buffer.mem);

    uint64_t before = rt->generation;
    for (uint64_t bytes = 1000; bytes <= 10000; bytes++)
        assert_true(b3solver_grow_buffer(rt, &buffer, bytes) && buffer.capacity >= bytes);
    assert_in_range(rt->generation - before, 1, 21); /* log 10 / log 1.125, and the first */
    assert_in_range(buffer.capacity, 10000, 11250);

    uint64_t steady = buffer.generation;
    assert_true(b3solver_grow_buffer(rt, &buffer, 5) && b3solver_grow_buffer(rt, &buffer, 10000));
    assert_int_equal(buffer.generation, steady);
    assert_true(b3solver_reserve_buffer(rt, &buffer, 20000));
    assert_int_equal(b3solver_memory_held(rt), 20000);
    b3solver_release_buffer(rt, &buffer);
    assert_int_equal(b3solver_memory_held(rt), 0);
}

static void the_memory_limit_can_be_used_to_the_last_byte(void **state)
{
    runtime *rt = entered(*state);
    device_buffer first = {0}, second = {0};
    rt->memory_limit = 1000;
    assert_true(b3solver_grow_buffer(rt, &first, 400) && b3solver_grow_buffer(rt, &second, 600));
    assert_false(b3solver_grow_buffer(rt, &second, 601));
    assert_refused(*state, rt->errors.status, B3SOLVER_ERROR_OUT_OF_MEMORY, "1001 bytes");
    assert_int_equal(second.capacity, 600);
    rt->memory_limit = 0;
    b3solver_release_buffer(rt, &first);
    b3solver_release_buffer(rt, &second);
}

static void the_devices_limits_are_named(void **state)
{
    runtime *rt = entered(*state);
    device_buffer buffer = {0};
    assert_false(b3solver_grow_buffer(rt, &buffer, rt->device.memory_bytes + 1));
    assert_refused(*state, rt->errors.status, B3SOLVER_ERROR_OUT_OF_MEMORY, "the device has");

    uint64_t largest = entered(*state)->device.max_allocation_bytes;
    rt->device.max_allocation_bytes = 4096;
    assert_true(b3solver_grow_buffer(rt, &buffer, 4090));
    assert_int_equal(buffer.capacity, 4096);
    assert_false(b3solver_grow_buffer(rt, &buffer, 4097));
    assert_refused(*state, rt->errors.status, B3SOLVER_ERROR_LIMIT, "4097 bytes");
    rt->device.max_allocation_bytes = largest;
    b3solver_release_buffer(rt, &buffer);
}

static void host_buffers_count_against_the_limit_on_the_host(void **state)
{
    (void)state;
    b3solver *host = test_create_host_solver();
    runtime *rt = entered(host);
    host_buffer buffer = {0};
    rt->memory_limit = 1000;
    assert_true(b3solver_grow_host_buffer(rt, &buffer, 1000));
    assert_int_equal(b3solver_memory_held(rt), 1000);
    assert_false(b3solver_grow_host_buffer(rt, &buffer, 1001));
    assert_refused(host, rt->errors.status, B3SOLVER_ERROR_OUT_OF_MEMORY, "memory_limit is 1000");
    b3solver_release_host_buffer(rt, &buffer);
    b3solver_destroy(host);
}

static void transfers_keep_their_order_and_outlive_a_regrown_buffer(void **state)
{
    runtime *rt = entered(*state);
    const uint32_t given[4] = {1, 2, 3, 4}, expected[4] = {9, 2, 3, 9};
    uint32_t got[4] = {0};
    device_buffer a = {0}, b = {0};
    b3solver_begin_commands(rt, 0, NULL);
    b3solver_reserve_buffer(rt, &a, sizeof given);
    b3solver_reserve_buffer(rt, &b, sizeof given);
    b3solver_write_mem(rt, a.mem, 0, given, sizeof given);
    b3solver_fill_mem(rt, b.mem, 0, 9, sizeof given);
    b3solver_copy_mem(rt, b.mem, 4, a.mem, 4, 8);
    b3solver_grow_buffer(rt, &a, 1 << 16);
    b3solver_read_mem(rt, got, b.mem, 0, sizeof got);

    /* OpenCL would refuse each of these. */
    b3solver_write_mem(rt, NULL, 0, NULL, 0);
    b3solver_read_mem(rt, NULL, NULL, 0, 0);
    b3solver_copy_mem(rt, NULL, 0, NULL, 0, 0);
    b3solver_fill_mem(rt, NULL, 0, 0, 0);
    assert_ok(*state, b3solver_finish(rt));
    assert_memory_equal(got, expected, sizeof got);
    b3solver_release_buffer(rt, &a);
    b3solver_release_buffer(rt, &b);
}

static void assert_unfit(b3solver *solver, cl_mem mem, bool written, const char *words)
{
    assert_false(b3solver_check_mem(entered(solver), "it", mem, 64, !written, written));
    assert_refused(solver, solver->rt.errors.status, B3SOLVER_ERROR_INVALID_ARGUMENT, words);
    test_release_buffer(mem);
}

static void unfit_buffers_are_refused(void **state)
{
    b3solver *solver = *state;
    cl_context ours = test_context(solver);
    cl_context other = clCreateContext(NULL, 1, &solver->rt.device.id, NULL, NULL, NULL);
    assert_unfit(solver, NULL, false, "it is NULL");
    assert_unfit(solver, test_create_buffer(solver, NULL, 63), false, "holds 63 bytes");
    assert_unfit(solver, clCreateBuffer(ours, CL_MEM_READ_ONLY, 64, NULL, NULL), true, "read-only");
    assert_unfit(solver, clCreateBuffer(ours, CL_MEM_WRITE_ONLY, 64, NULL, NULL), false,
                 "write-only");
    assert_unfit(solver, clCreateBuffer(other, 0, 64, NULL, NULL), false, "another context");
    clReleaseContext(other);
}

static void check_staging(b3solver *solver)
{
    void *blocks[3];
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        assert_ok(solver, b3solver_alloc_staging(solver, 1001 * i, &blocks[i]));
        assert_true(blocks[i] && (uintptr_t)blocks[i] % 16 == 0);
        memset(blocks[i], 1, 1001 * i);
    }
    assert_ok(solver, b3solver_free_staging(solver, blocks[1]));
    assert_ok(solver, b3solver_free_staging(solver, NULL));
    assert_refused(solver, b3solver_free_staging(solver, blocks[1]),
                   B3SOLVER_ERROR_INVALID_ARGUMENT, "did not come from");
    assert_refused(solver, b3solver_alloc_staging(solver, SIZE_MAX, &blocks[1]),
                   B3SOLVER_ERROR_OUT_OF_MEMORY, "needed");
    assert_null(blocks[1]);
}

/* The blocks that are left are for b3solver_destroy to release. */
static void staging_memory_works_on_both_back_ends(void **state)
{
    check_staging(*state);
    b3solver *host = test_create_host_solver();
    check_staging(host);
    b3solver_destroy(host);
}

int main(void)
{
    test_program_needs_device();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_stop_allocating_once_sizes_are_steady),
        cmocka_unit_test(the_memory_limit_can_be_used_to_the_last_byte),
        cmocka_unit_test(the_devices_limits_are_named),
        cmocka_unit_test(host_buffers_count_against_the_limit_on_the_host),
        cmocka_unit_test(transfers_keep_their_order_and_outlive_a_regrown_buffer),
        cmocka_unit_test(unfit_buffers_are_refused),
        cmocka_unit_test(staging_memory_works_on_both_back_ends),
    };
    return cmocka_run_group_tests(tests, test_setup_solver, test_teardown_solver);
}
