#include "trial.h"

#include "scenes/scenes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Exactly as large as its count says, so that sanitizers see any access past it. */
void trial_give_array(trial *t, caller_array array, const void *contents)
{
    size_t bytes = (size_t)job_array_bytes(t, array);
    t->host[array] = bytes > 0 ? test_array(bytes, 1) : NULL;
    if (t->host[array] && contents)
        memcpy(t->host[array], contents, bytes);
}

static trial native_trial(const b3solver_scene *scene)
{
    trial t = {
        .params = b3solver_scene_params(scene),
        .static_index = -1,
        .counts = {scene->body_count, scene->contact_count, scene->joint_count, scene->row_count,
                   scene->typed_joint_count},
    };
    const void *contents[ARRAY_COUNT] = {
        [ARRAY_BODIES] = scene->bodies,
        [ARRAY_VELOCITIES] = scene->velocities,
        [ARRAY_WORLD_IDS] = scene->world_ids,
        [ARRAY_CONTACTS] = scene->contacts,
        [ARRAY_JOINTS] = scene->joints,
        [ARRAY_ROWS] = scene->rows,
        [ARRAY_ORIENTATIONS] = scene->orientations,
        [ARRAY_TYPED_JOINTS] = scene->typed_joints,
    };
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (b3solver_array_kinds[array].native &&
            (array < ARRAY_ORIENTATIONS || array == ARRAY_JOINT_STATES || contents[array]))
            trial_give_array(&t, array, contents[array]);
    }
    return t;
}

static trial bullet3_trial(const b3solver_scene *scene)
{
    trial t = {.params = B3SOLVER_PARAMS_INIT, .bullet3 = true};
    t.params.iterations = 4;
    b3solver_scene_bullet3 records;
    assert_int_equal(b3solver_scene_to_bullet3(scene, t.params.dt, &records), B3SOLVER_OK);
    t.static_index = records.static_index;
    t.counts[PER_BODY] = records.body_count;
    t.counts[PER_CONTACT] = records.contact_count;
    trial_give_array(&t, ARRAY_BULLET3_BODIES, records.bodies);
    trial_give_array(&t, ARRAY_BULLET3_INERTIAS, records.inertias);
    trial_give_array(&t, ARRAY_BULLET3_CONTACTS, records.contacts);
    b3solver_scene_bullet3_destroy(&records);
    return t;
}

trial trial_take_scene(b3solver_scene *scene, bool bullet3)
{
    trial t = bullet3 ? bullet3_trial(scene) : native_trial(scene);
    b3solver_scene_destroy(scene);
    return t;
}

static trial named_trial(const char *name, uint32_t size, bool bullet3)
{
    b3solver_scene scene;
    assert_int_equal(b3solver_scene_create(name, size, 1, 7, &scene), B3SOLVER_OK);
    return trial_take_scene(&scene, bullet3);
}

trial trial_native(const char *name, uint32_t size)
{
    return named_trial(name, size, false);
}

trial trial_bullet3(const char *name, uint32_t size)
{
    return named_trial(name, size, true);
}

trial trial_islands(bool bullet3, uint32_t count)
{
    return bullet3 ? trial_bullet3("stacks", count) : trial_native("jointed", count);
}

trial trial_copy(const trial *original)
{
    trial t = *original;
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (original->host[array])
            trial_give_array(&t, array, original->host[array]);
    }
    return t;
}

void trial_free(trial *t)
{
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        free(t->host[array]);
        test_release_buffer(t->device[array]);
    }
    *t = (trial){0};
}

void *trial_record(const trial *t, caller_array array, uint32_t index)
{
    return (char *)t->host[array] + (size_t)index * b3solver_array_kinds[array].record_bytes;
}

#define SET_COUNTS(p, t)                                                                           \
    (p).body_count = (t)->counts[PER_BODY], (p).contact_count = (t)->counts[PER_CONTACT],          \
    (p).joint_count = (t)->counts[PER_JOINT], (p).row_count = (t)->counts[PER_ROW],                \
    (p).typed_joint_count = (t)->counts[PER_TYPED_JOINT]
#define SET_ARRAY(id, field, name, record, per, uses) problem.field = arrays[ARRAY_##id];

b3solver_problem trial_problem(const trial *t)
{
    b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
    void *const *arrays = t->host;
    SET_COUNTS(problem, t);
    CALLER_ARRAYS(SET_ARRAY, SKIP_ARRAY)
    return problem;
}

b3solver_device_problem trial_device_problem(const trial *t)
{
    b3solver_device_problem problem = B3SOLVER_DEVICE_PROBLEM_INIT;
    const cl_mem *arrays = t->device;
    SET_COUNTS(problem, t);
    CALLER_ARRAYS(SET_ARRAY, SKIP_ARRAY)
    return problem;
}

void trial_upload(b3solver *solver, trial *t)
{
    if (!b3solver_get_queue(solver))
        return;
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (t->host[array])
            t->device[array] =
                test_create_buffer(solver, t->host[array], (size_t)job_array_bytes(t, array));
    }
    t->on_device = true;
}

void trial_download(b3solver *solver, trial *t)
{
    if (t->on_device) /* the queue may be out of order */
        assert_int_equal(clFinish(b3solver_get_queue(solver)), CL_SUCCESS);
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (t->device[array])
            test_read_buffer(solver, t->device[array], t->host[array],
                             (size_t)job_array_bytes(t, array));
        test_release_buffer(t->device[array]);
        t->device[array] = NULL;
    }
    t->on_device = false;
}

b3solver_status trial_call(b3solver *solver, const trial *t)
{
    uint32_t bodies = t->counts[PER_BODY], contacts = t->counts[PER_CONTACT];
    if (t->bullet3 && t->on_device)
        return b3solver_solve_contacts_bullet3(solver, &t->params, bodies,
                                               t->device[ARRAY_BULLET3_BODIES],
                                               t->device[ARRAY_BULLET3_INERTIAS], contacts,
                                               t->device[ARRAY_BULLET3_CONTACTS], t->static_index);
    if (t->bullet3)
        return b3solver_solve_contacts_bullet3_host(solver, &t->params, bodies, BULLET3_BODIES(t),
                                                    t->host[ARRAY_BULLET3_INERTIAS], contacts,
                                                    BULLET3_CONTACTS(t), t->static_index);
    if (t->on_device) {
        b3solver_device_problem problem = trial_device_problem(t);
        return b3solver_enqueue_contacts(solver, &t->params, &problem, 0, NULL, NULL);
    }
    b3solver_problem problem = trial_problem(t);
    return b3solver_solve_contacts(solver, &t->params, &problem);
}

b3solver_status trial_solve(b3solver *solver, trial *t, bool in_buffers, b3solver_report *report)
{
    if (in_buffers)
        trial_upload(solver, t);
    b3solver_status status = trial_call(solver, t);
    if (status == B3SOLVER_OK || status == B3SOLVER_ERROR_BAD_RECORDS) {
        b3solver_status later = b3solver_wait(solver, report);
        assert_int_equal(status, t->on_device ? B3SOLVER_OK : later);
        status = later;
    }
    trial_download(solver, t);
    return status;
}

trial trial_solved(const trial *input)
{
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = "host";
    b3solver *solver = NULL;
    assert_int_equal(b3solver_create(&options, &solver), B3SOLVER_OK);
    trial t = trial_copy(input);
    assert_ok(solver, trial_call(solver, &t));
    b3solver_destroy(solver);
    return t;
}

void trial_expect_equal(const trial *a, const trial *b, const char *file, int line)
{
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        const array_kind *kind = &b3solver_array_kinds[array];
        for (uint32_t i = 0; a->host[array] && i < job_records(a, array); i++) {
            if (memcmp(trial_record(a, array, i), trial_record(b, array, i), kind->record_bytes) !=
                0) {
                print_error("%s[%u] differs\n", kind->name, (unsigned)i);
                _fail(file, line);
            }
        }
    }
}

int trial_setup_pair(void **state)
{
    solver_pair *pair = test_array(1, sizeof *pair);
    *state = pair;
    b3solver_options options = test_options();
    if (test_is_small() && options.max_group_size == 0)
        options.max_group_size = 8; /* a simulator pays for idle work-items too */
    pair->device = test_create_solver(&options);
    pair->host = test_create_host_solver();
    return 0;
}

int trial_teardown_pair(void **state)
{
    solver_pair *pair = *state;
    b3solver_destroy(pair->device);
    b3solver_destroy(pair->host);
    free(pair);
    return 0;
}

cl_command_queue trial_out_of_order_queue(const b3solver *solver)
{
    b3solver_device_info info = B3SOLVER_DEVICE_INFO_INIT;
    assert_ok(solver, b3solver_get_device(solver, &info));
    cl_command_queue queue = clCreateCommandQueue(test_context(solver), info.id,
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!queue)
        skip();
    return queue;
}

static void *counted_allocate(void *user, size_t bytes)
{
    counted_memory *memory = user;
    if (++memory->calls == memory->refuse_call ||
        (memory->refuse_above != 0 && bytes > memory->refuse_above)) {
        memory->refused = true;
        return NULL;
    }
    void *block = malloc(bytes);
    memory->live += block != NULL;
    /* So that nothing can rely on fresh memory being zero. */
    return block ? memset(block, 0xCD, bytes) : NULL;
}

static void counted_release(void *user, void *block)
{
    counted_memory *memory = user;
    memory->live -= block != NULL;
    free(block);
}

void trial_count_memory(b3solver_options *options, counted_memory *memory)
{
    options->allocate = counted_allocate;
    options->release = counted_release;
    options->allocator_user = memory;
}

static void append_to_log(void *user, uint32_t level, const char *message)
{
    kept_log *log = user;
    size_t used = strlen(log->text);
    snprintf(log->text + used, sizeof log->text - used, "%u: %s\n", (unsigned)level, message);
}

void trial_keep_log(b3solver_options *options, kept_log *log)
{
    log->text[0] = '\0';
    options->log = append_to_log;
    options->log_user = log;
}
