/* The public forms of the primitives: checks, and the memory that an in-place sort needs. */
#include <b3solver/primitives.h>

#include "api/solver.h"
#include "backend/primitives/primitives.h"
#include "backend/trace.h"

#include <string.h>

static uint64_t word_bytes(uint64_t count)
{
    return count * sizeof(uint32_t);
}

static void check_count(runtime *rt, const char *name, uint64_t count)
{
    if (count > B3SOLVER_MAX_ITEMS)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT, "%s is %llu, past B3SOLVER_MAX_ITEMS (%u)",
                      name, (unsigned long long)count, B3SOLVER_MAX_ITEMS);
}

static void check_array(runtime *rt, const char *name, const void *array, uint32_t count)
{
    if (!array && count > 0)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "%s is NULL", name);
}

static void check_output(runtime *rt, const char *name, cl_mem optional, uint32_t count)
{
    b3solver_check_mem(rt, name, optional, optional ? word_bytes(count) : 0, false, true);
}

/* Takes host arrays or cl_mem handles. */
static void check_distinct(runtime *rt, const char *names, const void *const *arrays, int count)
{
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            if (arrays[i] && arrays[i] == arrays[j])
                b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                              "%s must be different arrays", names);
        }
    }
}

/* Starts a call that takes `count` words; NULL if it cannot start. */
static runtime *enter(b3solver *solver, const char *stage, uint32_t count, cl_event *done)
{
    if (done)
        *done = NULL;
    if (enter_solver(solver) != B3SOLVER_OK)
        return NULL;
    solver->rt.stage = stage;
    check_count(&solver->rt, "count", count);
    return runtime_ok(&solver->rt) ? &solver->rt : NULL;
}

static b3solver_status refusal(const b3solver *solver)
{
    return solver ? solver->rt.errors.status : B3SOLVER_ERROR_INVALID_ARGUMENT;
}

/* ---- Sort ------------------------------------------------------------------------------------ */

/* Returns whether there is anything to do. */
static bool check_sort(runtime *rt, const void *keys, const void *values, sort_order order)
{
    check_array(rt, "keys", keys, order.count);
    check_distinct(rt, "keys and values", (const void *[]){keys, values}, 2);
    if (order.first_bit > 32 || order.bit_count > 32 - order.first_bit)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "first_bit %u and bit_count %u reach past a key's 32 bits",
                      (unsigned)order.first_bit, (unsigned)order.bit_count);
    return runtime_ok(rt) && order.count > 1 && order.bit_count > 0;
}

/* Returns the keys and values that hold the result: those given, or the solver's spares. */
static void sort_on_device(b3solver *solver, sort_order order, const device_buffer **keys,
                           const device_buffer **values)
{
    runtime *rt = &solver->rt;
    primitive_memory *memory = &solver->primitives;
    b3solver_grow_buffer(rt, &memory->keys[1], word_bytes(order.count));
    b3solver_grow_buffer(rt, &memory->values[1], *values ? word_bytes(order.count) : 0);
    const device_buffer *key_sides[2] = {*keys, &memory->keys[1]};
    const device_buffer *value_sides[2] = {*values, *values ? &memory->values[1] : NULL};
    uint32_t side = b3solver_device_sort(rt, order, key_sides, value_sides, &memory->scratch);
    *keys = key_sides[side];
    *values = value_sides[side];
}

static void sort_through_device(b3solver *solver, sort_order order, uint32_t *keys,
                                uint32_t *values)
{
    runtime *rt = &solver->rt;
    primitive_memory *memory = &solver->primitives;
    uint64_t bytes = word_bytes(order.count), value_bytes = values ? bytes : 0;
    b3solver_begin_commands(rt, 0, NULL);
    b3solver_grow_buffer(rt, &memory->keys[0], bytes);
    b3solver_grow_buffer(rt, &memory->values[0], value_bytes);
    b3solver_write_mem(rt, memory->keys[0].mem, 0, keys, bytes);
    b3solver_write_mem(rt, memory->values[0].mem, 0, values, value_bytes);
    const device_buffer *sorted = &memory->keys[0], *moved = values ? &memory->values[0] : NULL;
    sort_on_device(solver, order, &sorted, &moved);
    b3solver_read_mem(rt, keys, sorted->mem, 0, bytes);
    if (moved)
        b3solver_read_mem(rt, values, moved->mem, 0, bytes);
    b3solver_finish(rt);
}

static void sort_on_host(b3solver *solver, sort_order order, uint32_t *keys, uint32_t *values)
{
    runtime *rt = &solver->rt;
    size_t bytes = (size_t)word_bytes(order.count);
    host_buffer *memory = &solver->primitives.host;
    if (!b3solver_grow_host_buffer(rt, memory, word_bytes(order.count) * (values ? 2 : 1)))
        return;
    uint64_t start = b3solver_begin_stage(rt, rt->stage);
    uint32_t *spare = memory->data;
    uint32_t *key_sides[2] = {keys, spare};
    uint32_t *value_sides[2] = {values, values ? spare + order.count : NULL};
    if (b3solver_host_sort(order, key_sides, value_sides) == 1) {
        memcpy(keys, key_sides[1], bytes);
        if (values)
            memcpy(values, value_sides[1], bytes);
    }
    b3solver_end_stage(rt, start);
}

b3solver_status b3solver_sort(b3solver *solver, uint32_t *keys, uint32_t *values, uint32_t count,
                              uint32_t first_bit, uint32_t bit_count)
{
    const sort_order order = {count, first_bit, bit_count, false};
    runtime *rt = enter(solver, "sort", count, NULL);
    if (!rt || !check_sort(rt, keys, values, order) || !keys)
        return refusal(solver);
    if (rt->queue)
        sort_through_device(solver, order, keys, values);
    else
        sort_on_host(solver, order, keys, values);
    return rt->errors.status;
}

b3solver_status b3solver_enqueue_sort(b3solver *solver, cl_mem keys, cl_mem values, uint32_t count,
                                      uint32_t first_bit, uint32_t bit_count, uint32_t wait_count,
                                      const cl_event *wait_list, cl_event *done)
{
    const sort_order order = {count, first_bit, bit_count, false};
    runtime *rt = enter(solver, "sort", count, done);
    if (!rt)
        return refusal(solver);
    uint64_t bytes = word_bytes(count);
    b3solver_check_mem(rt, "keys", keys, bytes, true, true);
    b3solver_check_mem(rt, "values", values, values ? bytes : 0, true, true);
    bool needed = check_sort(rt, keys, values, order);
    b3solver_begin_commands(rt, wait_count, wait_list);
    if (needed) {
        const device_buffer *sorted = BORROWED(keys), *moved = values ? BORROWED(values) : NULL;
        sort_on_device(solver, order, &sorted, &moved);
        if (sorted->mem != keys)
            b3solver_copy_mem(rt, keys, 0, sorted->mem, 0, bytes);
        if (moved && moved->mem != values)
            b3solver_copy_mem(rt, values, 0, moved->mem, 0, bytes);
    }
    return b3solver_end_commands(rt, done);
}

/* ---- Scan ------------------------------------------------------------------------------------ */

static bool check_scan(runtime *rt, const void *input, const void *output, uint32_t count,
                       const void *total)
{
    check_array(rt, "input", input, count);
    check_array(rt, "output", output, count);
    check_distinct(rt, "input and total", (const void *[]){input, total}, 2);
    check_distinct(rt, "output and total", (const void *[]){output, total}, 2);
    return runtime_ok(rt);
}

b3solver_status b3solver_scan(b3solver *solver, const uint32_t *input, uint32_t *output,
                              uint32_t count, uint32_t *total)
{
    runtime *rt = enter(solver, "scan", count, NULL);
    if (!rt || !check_scan(rt, input, output, count, total))
        return refusal(solver);
    uint64_t start = b3solver_begin_stage(rt, rt->stage);
    uint32_t sum = b3solver_host_scan(input, output, count);
    if (total)
        *total = sum;
    b3solver_end_stage(rt, start);
    return B3SOLVER_OK;
}

b3solver_status b3solver_enqueue_scan(b3solver *solver, cl_mem input, cl_mem output, uint32_t count,
                                      cl_mem total, uint32_t wait_count, const cl_event *wait_list,
                                      cl_event *done)
{
    runtime *rt = enter(solver, "scan", count, done);
    if (!rt)
        return refusal(solver);
    b3solver_check_mem(rt, "input", input, word_bytes(count), true, false);
    check_output(rt, "output", output, count);
    check_output(rt, "total", total, 1);
    check_scan(rt, input, output, count, total);
    b3solver_begin_commands(rt, wait_count, wait_list);
    b3solver_device_scan(rt, BORROWED(input), BORROWED(output), count, BORROWED(total), 0,
                         &solver->primitives.scratch);
    return b3solver_end_commands(rt, done);
}

/* ---- Bound search ---------------------------------------------------------------------------- */

/* `arrays` holds the keys and the three outputs. */
static bool check_bounds(runtime *rt, const void *const arrays[4], uint32_t count,
                         uint32_t key_count)
{
    check_count(rt, "key_count", key_count);
    check_array(rt, "keys", arrays[0], count);
    check_distinct(rt, "keys, lower, upper and counts", arrays, 4);
    return runtime_ok(rt);
}

b3solver_status b3solver_find_bounds(b3solver *solver, const uint32_t *keys, uint32_t count,
                                     uint32_t key_count, uint32_t *lower, uint32_t *upper,
                                     uint32_t *counts)
{
    runtime *rt = enter(solver, "bounds", count, NULL);
    if (!rt || !check_bounds(rt, (const void *[]){keys, lower, upper, counts}, count, key_count))
        return refusal(solver);
    uint64_t start = b3solver_begin_stage(rt, rt->stage);
    b3solver_host_bounds(keys, count, key_count, lower, upper, counts);
    b3solver_end_stage(rt, start);
    return B3SOLVER_OK;
}

b3solver_status b3solver_enqueue_find_bounds(b3solver *solver, cl_mem keys, uint32_t count,
                                             uint32_t key_count, cl_mem lower, cl_mem upper,
                                             cl_mem counts, uint32_t wait_count,
                                             const cl_event *wait_list, cl_event *done)
{
    runtime *rt = enter(solver, "bounds", count, done);
    if (!rt || !check_bounds(rt, (const void *[]){keys, lower, upper, counts}, count, key_count))
        return refusal(solver);
    b3solver_check_mem(rt, "keys", keys, word_bytes(count), true, false);
    check_output(rt, "lower", lower, key_count);
    check_output(rt, "upper", upper, key_count);
    check_output(rt, "counts", counts, key_count);
    b3solver_begin_commands(rt, wait_count, wait_list);
    b3solver_device_bounds(rt, BORROWED(keys), count, key_count, BORROWED(lower), BORROWED(upper),
                           BORROWED(counts));
    return b3solver_end_commands(rt, done);
}

/* ---- Fill ------------------------------------------------------------------------------------ */

static bool check_fill(runtime *rt, const void *words, uint32_t first, uint32_t count)
{
    check_count(rt, "first + count", (uint64_t)first + count);
    check_array(rt, "words", words, count);
    return runtime_ok(rt);
}

b3solver_status b3solver_fill(b3solver *solver, uint32_t *words, uint32_t first, uint32_t count,
                              uint32_t value)
{
    runtime *rt = enter(solver, "fill", count, NULL);
    if (!rt || !check_fill(rt, words, first, count))
        return refusal(solver);
    uint64_t start = b3solver_begin_stage(rt, rt->stage);
    b3solver_host_fill(words, first, count, value);
    b3solver_end_stage(rt, start);
    return B3SOLVER_OK;
}

b3solver_status b3solver_enqueue_fill(b3solver *solver, cl_mem words, uint32_t first,
                                      uint32_t count, uint32_t value, uint32_t wait_count,
                                      const cl_event *wait_list, cl_event *done)
{
    runtime *rt = enter(solver, "fill", count, done);
    if (!rt || !check_fill(rt, words, first, count))
        return refusal(solver);
    check_output(rt, "words", words, count > 0 ? first + count : 0);
    b3solver_begin_commands(rt, wait_count, wait_list);
    b3solver_device_fill(rt, BORROWED(words), first, count, value);
    return b3solver_end_commands(rt, done);
}
