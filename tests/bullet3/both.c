#include "both.h"

#include "support.h"

#include <stdlib.h>
#include <string.h>

static void assert_buffer_holds(b3solver *solver, cl_mem buffer, const void *expected, size_t bytes)
{
    void *contents = test_array(bytes, 1);
    test_read_buffer(solver, buffer, contents, bytes);
    assert_memory_equal(contents, expected, bytes);
    free(contents);
}

static void solve_on_host(const b3solver_params *params, b3solver_scene_bullet3 *r)
{
    size_t bytes = r->body_count * sizeof *r->bodies;
    b3solver_bullet3_body *before = memcpy(test_array(bytes, 1), r->bodies, bytes);
    b3solver *host = test_create_host_solver();
    assert_ok(host, b3solver_solve_contacts_bullet3_host(host, params, r->body_count, r->bodies,
                                                         r->inertias, r->contact_count, r->contacts,
                                                         r->static_index));
    for (uint32_t i = 0; i < r->body_count; i++) {
        memcpy(before[i].linear_velocity, r->bodies[i].linear_velocity, 3 * sizeof(float));
        memcpy(before[i].angular_velocity, r->bodies[i].angular_velocity, 3 * sizeof(float));
    }
    assert_memory_equal(before, r->bodies, bytes);
    b3solver_destroy(host);
    free(before);
}

void solve_on_both(b3solver *device, const b3solver_params *params, b3solver_scene_bullet3 *records)
{
    if (!b3solver_get_queue(device)) {
        solve_on_host(params, records);
        return;
    }
    const void *arrays[] = {records->bodies, records->inertias, records->contacts};
    const size_t bytes[] = {records->body_count * sizeof *records->bodies,
                            records->body_count * sizeof *records->inertias,
                            records->contact_count * sizeof *records->contacts};
    cl_mem buffers[COUNT_OF(arrays)];
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        buffers[i] = test_create_buffer(device, arrays[i], bytes[i]);
    }
    assert_ok(device, b3solver_solve_contacts_bullet3(
                          device, params, records->body_count, buffers[0], buffers[1],
                          records->contact_count, buffers[2], records->static_index));
    solve_on_host(params, records);
    /* Nothing has waited for the solve: a caller's next command must come after it. */
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        assert_buffer_holds(device, buffers[i], arrays[i], bytes[i]);
        test_release_buffer(buffers[i]);
    }
    assert_ok(device, b3solver_wait(device, NULL));
}
