#include "workload.h"

#include "console.h"
#include "opencl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct array_plan {
    workload_slot slot;
    bool restored;
    size_t bytes;
    const void *contents; /* NULL for zeros */
} array_plan;

bool bench_create_scene(const char *name, uint32_t size, uint32_t seed, uint32_t shuffle_seed,
                        b3solver_scene *scene)
{
    bench_progress("%s %u: generating", name, size);
    b3solver_status status = b3solver_scene_create(name, size, seed, shuffle_seed, scene);
    return status == B3SOLVER_OK ||
           bench_fail("cannot generate %s %u: %s", name, size, b3solver_status_name(status));
}

const char *bench_memory_name(bench_memory memory)
{
    static const char *const names[] = {"device", "staging", "malloc"};
    return names[memory];
}

static uint32_t room_for(const bench_workload *work)
{
    return work->capacity > 0 ? work->capacity : 1;
}

static bool place_on_device(bench_workload *work, const array_plan *plan, workload_array *array)
{
    cl_command_queue queue = b3solver_get_queue(work->solver);
    array->buffer = bench_create_buffer(queue, plan->bytes * room_for(work), NULL);
    if (array->buffer != NULL && plan->contents != NULL &&
        !bench_write_buffer(queue, array->buffer, plan->contents, plan->bytes)) {
        return false;
    }
    if (array->buffer != NULL && plan->restored) {
        array->saved_buffer = bench_create_buffer(queue, plan->bytes, NULL);
        return array->saved_buffer != NULL;
    }
    return array->buffer != NULL;
}

static bool place_on_host(bench_workload *work, const array_plan *plan, workload_array *array)
{
    size_t room = plan->bytes * room_for(work);
    if (work->memory == MEMORY_STAGING) {
        bench_solver_ok(work->solver, b3solver_alloc_staging(work->solver, room, &array->host));
    } else {
        array->host = bench_allocate(room, 1);
    }
    if (array->host == NULL) {
        return false;
    }
    memset(array->host, 0, room);
    if (plan->contents != NULL) {
        memcpy(array->host, plan->contents, plan->bytes);
    }
    array->saved_host = plan->restored ? bench_allocate(plan->bytes, 1) : NULL;
    return !plan->restored || array->saved_host != NULL;
}

static bool copy_saved(bench_workload *work, bool saving)
{
    cl_command_queue queue = b3solver_get_queue(work->solver);
    bool ok = true;
    for (workload_array *a = work->arrays; ok && a < work->arrays + SLOT_COUNT; a++) {
        if (a->saved_host != NULL) {
            memcpy(saving ? a->saved_host : a->host, saving ? a->host : a->saved_host, a->bytes);
        } else if (a->saved_buffer != NULL) {
            ok = bench_copy_buffer(queue, saving ? a->buffer : a->saved_buffer,
                                   saving ? a->saved_buffer : a->buffer, a->bytes);
        }
    }
    return ok && bench_finish(queue);
}

static bool place_all(bench_workload *work, const array_plan *plans, size_t count)
{
    bool ok = true;
    for (const array_plan *plan = plans; ok && plan < plans + count; plan++) {
        workload_array *array = &work->arrays[plan->slot];
        array->bytes = plan->bytes;
        if (plan->bytes > 0) {
            ok = work->memory == MEMORY_DEVICE ? place_on_device(work, plan, array)
                                               : place_on_host(work, plan, array);
        }
    }
    return ok && copy_saved(work, true);
}

static bool load_bullet3(bench_workload *work)
{
    b3solver_scene_bullet3 *r = &work->records;
    if (b3solver_scene_to_bullet3(work->scene, work->params.dt, r) != B3SOLVER_OK) {
        return bench_fail("out of memory for Bullet3's records");
    }
    const array_plan plans[] = {
        {SLOT_BODIES, true, r->body_count * sizeof *r->bodies, r->bodies},
        {SLOT_INERTIAS, false, r->body_count * sizeof *r->inertias, r->inertias},
        {SLOT_CONTACTS, work->restores_contacts, r->contact_count * sizeof *r->contacts,
         r->contacts},
    };
    return place_all(work, plans, sizeof plans / sizeof *plans);
}

static bool collide(bench_workload *work)
{
    return b3solver_scene_collide(work->scene, work->params.dt) ||
           bench_fail("the bodies have over %u manifolds", work->scene->contact_room);
}

static bool load_native(bench_workload *work)
{
    const b3solver_scene *s = work->scene;
    bool collides = s->collider != NULL;
    if (collides && !collide(work)) {
        return false;
    }
    size_t manifolds = collides ? s->contact_room : s->contact_count;
    size_t oriented = s->orientations != NULL ? s->body_count : 0;
    size_t world_bytes = s->world_ids != NULL ? s->body_count * sizeof *s->world_ids : 0;
    const b3solver_counts counts = {s->body_count, s->contact_count,     s->joint_count,
                                    s->row_count,  s->typed_joint_count, {0}};
    const array_plan plans[] = {
        {SLOT_COUNTS, false, work->capacity > 0 ? sizeof counts : 0, &counts},
        {SLOT_BODIES, false, s->body_count * sizeof *s->bodies, s->bodies},
        {SLOT_VELOCITIES, true, s->body_count * sizeof *s->velocities, s->velocities},
        {SLOT_WORLD_IDS, false, world_bytes, s->world_ids},
        {SLOT_POSE_CHANGES, false, s->body_count * sizeof(b3solver_pose_change), NULL},
        {SLOT_CONTACTS, false, manifolds * sizeof *s->contacts, s->contacts},
        {SLOT_WARM_STARTS, true, collides ? 0 : manifolds * sizeof(b3solver_warm_start), NULL},
        {SLOT_JOINTS, false, s->joint_count * sizeof *s->joints, s->joints},
        {SLOT_ROWS, false, s->row_count * sizeof *s->rows, s->rows},
        {SLOT_ROW_WARM_STARTS, true, s->row_count * sizeof(b3solver_row_warm_start), NULL},
        {SLOT_ORIENTATIONS, false, oriented * sizeof *s->orientations, s->orientations},
        {SLOT_TYPED_JOINTS, false, s->typed_joint_count * sizeof *s->typed_joints, s->typed_joints},
        {SLOT_JOINT_STATES, true, s->typed_joint_count * sizeof(b3solver_joint_state), NULL},
    };
    work->heights = bench_allocate(s->body_count, sizeof *work->heights);
    return work->heights != NULL && place_all(work, plans, sizeof plans / sizeof *plans);
}

bool bench_load_workload(bench_workload *work, b3solver_scene *scene)
{
    work->scene = scene;
    return work->api == API_BULLET3 ? load_bullet3(work) : load_native(work);
}

void bench_release_workload(bench_workload *work)
{
    for (workload_array *array = work->arrays; array < work->arrays + SLOT_COUNT; array++) {
        if (work->memory != MEMORY_STAGING) {
            free(array->host);
        } else if (array->host != NULL) {
            b3solver_free_staging(work->solver, array->host);
        }
        free(array->saved_host);
        bench_release_buffer(array->buffer);
        bench_release_buffer(array->saved_buffer);
    }
    free(work->heights);
    b3solver_scene_bullet3_destroy(&work->records);
}

static bool read_array(const bench_workload *work, workload_slot slot, void *to)
{
    const workload_array *array = &work->arrays[slot];
    if (array->host != NULL) {
        memcpy(to, array->host, array->bytes);
        return true;
    }
    return bench_read_buffer(b3solver_get_queue(work->solver), array->buffer, to, array->bytes);
}

/* The caller frees it. NULL after a failure. */
static void *fetch(const bench_workload *work, workload_slot slot)
{
    void *copy = bench_allocate(work->arrays[slot].bytes, 1);
    if (copy != NULL && !read_array(work, slot, copy)) {
        free(copy);
        return NULL;
    }
    return copy;
}

static bool refill(bench_workload *work, workload_slot slot, const void *contents)
{
    const workload_array *array = &work->arrays[slot];
    size_t bytes = slot == SLOT_CONTACTS ? work->scene->contact_count * sizeof(b3solver_contact)
                                         : array->bytes;
    if (array->host != NULL) {
        memcpy(array->host, contents, bytes);
    }
    return array->buffer == NULL || bytes == 0 ||
           bench_write_buffer(b3solver_get_queue(work->solver), array->buffer, contents, bytes);
}

static bool move_scene(bench_workload *work, const b3solver_pose_change *changes)
{
    if (work->scene->collider == NULL) {
        b3solver_scene_follow(work->scene, changes, work->params.dt);
        double gap = b3solver_scene_joint_gap(work->scene);
        work->joint_gap = gap <= work->joint_gap ? work->joint_gap : gap;
        return true;
    }
    b3solver_scene_move(work->scene, changes, work->params.dt);
    return read_array(work, SLOT_VELOCITIES, work->scene->velocities) && collide(work);
}

bool bench_advance_workload(bench_workload *work)
{
    b3solver_pose_change *changes = fetch(work, SLOT_POSE_CHANGES);
    bool ok = changes != NULL && move_scene(work, changes);
    for (uint32_t i = 0; ok && i < work->scene->body_count; i++) {
        work->heights[i] += (double)changes[i].translation[1];
    }
    free(changes);
    return ok && refill(work, SLOT_BODIES, work->scene->bodies) &&
           refill(work, SLOT_ORIENTATIONS, work->scene->orientations) &&
           refill(work, SLOT_TYPED_JOINTS, work->scene->typed_joints) &&
           refill(work, SLOT_CONTACTS, work->scene->contacts) &&
           refill(work, SLOT_ROWS, work->scene->rows) && copy_saved(work, true);
}

double bench_workload_sink(const bench_workload *work)
{
    double lowest = INFINITY;
    for (uint32_t i = 0; i < work->scene->body_count; i++) {
        if (work->scene->bodies[i].inverse_mass[1] > 0.0f && !(work->heights[i] >= lowest)) {
            lowest = work->heights[i];
        }
    }
    return -lowest;
}

static bool restore(void *work)
{
    return copy_saved(work, false);
}

static b3solver_status solve_bullet3(const bench_workload *work)
{
    const workload_array *a = work->arrays;
    const b3solver_scene_bullet3 *r = &work->records;
    if (work->memory == MEMORY_DEVICE) {
        return b3solver_solve_contacts_bullet3(
            work->solver, &work->params, r->body_count, a[SLOT_BODIES].buffer,
            a[SLOT_INERTIAS].buffer, r->contact_count, a[SLOT_CONTACTS].buffer, r->static_index);
    }
    return b3solver_solve_contacts_bullet3_host(
        work->solver, &work->params, r->body_count, a[SLOT_BODIES].host, a[SLOT_INERTIAS].host,
        r->contact_count, a[SLOT_CONTACTS].host, r->static_index);
}

/* Both kinds of problem name their fields alike. `where` is the member of each array to take. */
#define NATIVE_PROBLEM(type, work, where)                                                          \
    {                                                                                              \
        .size = sizeof(type), .body_count = (work)->scene->body_count * room_for(work),            \
        .contact_count = (work)->scene->contact_count * room_for(work),                            \
        .joint_count = (work)->scene->joint_count * room_for(work),                                \
        .row_count = (work)->scene->row_count * room_for(work),                                    \
        .bodies = (work)->arrays[SLOT_BODIES].where,                                               \
        .velocities = (work)->arrays[SLOT_VELOCITIES].where,                                       \
        .world_ids = (work)->arrays[SLOT_WORLD_IDS].where,                                         \
        .pose_changes = (work)->arrays[SLOT_POSE_CHANGES].where,                                   \
        .contacts = (work)->arrays[SLOT_CONTACTS].where,                                           \
        .warm_starts = (work)->arrays[SLOT_WARM_STARTS].where,                                     \
        .joints = (work)->arrays[SLOT_JOINTS].where, .rows = (work)->arrays[SLOT_ROWS].where,      \
        .row_warm_starts = (work)->arrays[SLOT_ROW_WARM_STARTS].where,                             \
        .orientations = (work)->arrays[SLOT_ORIENTATIONS].where,                                   \
        .typed_joints = (work)->arrays[SLOT_TYPED_JOINTS].where,                                   \
        .counts = (work)->arrays[SLOT_COUNTS].where,                                               \
        .joint_states = (work)->arrays[SLOT_JOINT_STATES].where,                                   \
        .typed_joint_count = (work)->scene->typed_joint_count * room_for(work),                    \
    }

static b3solver_status solve_native(const bench_workload *work)
{
    if (work->memory == MEMORY_DEVICE) {
        b3solver_device_problem problem = NATIVE_PROBLEM(b3solver_device_problem, work, buffer);
        return b3solver_enqueue_contacts(work->solver, &work->params, &problem, 0, NULL, NULL);
    }
    b3solver_problem problem = NATIVE_PROBLEM(b3solver_problem, work, host);
    return b3solver_solve_contacts(work->solver, &work->params, &problem);
}

static bool solve(void *user)
{
    const bench_workload *work = user;
    return bench_solver_ok(work->solver,
                           work->api == API_BULLET3 ? solve_bullet3(work) : solve_native(work));
}

bench_task bench_workload_task(bench_workload *work, const char *label)
{
    return (bench_task){.label = label,
                        .user = work,
                        .prepare = restore,
                        .run = solve,
                        .queue = b3solver_get_queue(work->solver)};
}

static b3solver_scene_result judge(const bench_workload *work, const void *solved)
{
    return work->api == API_BULLET3
               ? b3solver_scene_measure_bullet3(&work->records, solved, work->params.dt)
               : b3solver_scene_measure(work->scene, solved, work->params.dt);
}

bool bench_measure_workload(const bench_workload *work, b3solver_scene_result *result)
{
    void *solved = fetch(work, work->api == API_BULLET3 ? SLOT_BODIES : SLOT_VELOCITIES);
    if (solved == NULL) {
        return false;
    }
    *result = judge(work, solved);
    free(solved);
    return true;
}
