/* Check mode passes on a sound device, and names the place where an unsound one goes wrong. */
#include "scenes/scenes.h"
#include "suites.h"
#include "sweep/joint_rows.h"

#include <stdio.h>

/* The least of a growing series of sizes that has this many manifolds. */
static trial scene_of_at_least(const char *name, bool bullet3, uint32_t units)
{
    for (uint32_t size = 1;; size += 1 + size / 4) {
        trial t = bullet3 ? trial_bullet3(name, size) : trial_native(name, size);
        if (t.counts[PER_CONTACT] + t.counts[PER_JOINT] + t.counts[PER_TYPED_JOINT] >= units)
            return t;
        trial_free(&t);
    }
}

static void every_scene_passes(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    uint32_t large = most_for_one_group(solver, PER_CONTACT) + 1;
    for (uint32_t i = 0; b3solver_scene_kind_at(i / 4); i++) {
        const b3solver_scene_kind *kind = b3solver_scene_kind_at(i / 4);
        bool bullet3 = i / 2 % 2;
        if (bullet3 && kind->native_only)
            continue;
        trial input = scene_of_at_least(kind->name, bullet3, i % 2 ? large : 100);
        input.params.substeps = 2;
        input.params.max_substeps = 20;
        input.params.flags = B3SOLVER_FLAG_CHECK | B3SOLVER_FLAG_RESIDUAL;
        expect_hosts_solution(solver, &input);
        trial_free(&input);
    }
}

/* With so many, several groups open crowds at once, and number them otherwise than the host. */
static void thousands_of_crowded_bodies_pass(void **state)
{
    enum { HUBS = 2200 };
    trial input = tangle_trial((tangle){.seed = 2,
                                        .bodies = HUBS + 1,
                                        .contacts = HUBS * HUB_CONTACTS,
                                        .hubs = HUBS,
                                        .bullet3 = true});
    input.params.iterations = 1;
    input.params.flags = B3SOLVER_FLAG_CHECK;
    assert_int_equal(expect_hosts_solution(((solver_pair *)*state)->device, &input).crowded_bodies,
                     HUBS);
    trial_free(&input);
}

/* Flips bits of one word of device memory, after a kernel that ends its stage. */
typedef struct fault {
    kernel_id kernel;
    const device_buffer *buffer; /* NULL for the order */
    uint32_t word, bits;
    const char *stage, *place;
} fault;

typedef struct saboteur {
    const b3solver *solver;
    const fault *fault;
} saboteur;

static void sabotage(void *user, runtime *rt, const launch *work, bool after)
{
    const saboteur *s = user;
    const fault *f = s->fault;
    if (!after || work->kernel != f->kernel)
        return;
    cl_mem mem = (f->buffer ? f->buffer : order_argument(s->solver, work))->mem;
    uint32_t word = 0;
    b3solver_read_mem(rt, &word, mem, f->word * sizeof word, sizeof word);
    b3solver_finish(rt);
    word ^= f->bits;
    b3solver_write_mem(rt, mem, f->word * sizeof word, &word, sizeof word);
    b3solver_finish(rt);
}

static void expect_fault_named(b3solver *solver, const trial *input, const fault *f)
{
    char words[128];
    snprintf(words, sizeof words, "stage \"%s\" differs at %s", f->stage, f->place);
    saboteur s = {solver, f};
    trial t = trial_copy(input);
    solver->rt.observer = sabotage;
    solver->rt.observer_user = &s;
    b3solver_status status = trial_call(solver, &t);
    solver->rt.observer = NULL;
    trial_free(&t);
    assert_refused(solver, status, B3SOLVER_ERROR_MISMATCH, words);
}

static void a_flipped_bit_is_traced_to_its_stage_and_record(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    test_need_device(solver);
    trial input = trial_native("jointed", 2);
    input.params.flags = B3SOLVER_FLAG_CHECK;
    const solve_plan plan = b3solver_plan_job(&solver->rt, &input, NULL);
    const scratch_sections at = plan.setup.scratch;
    const work_memory *work = solver->pipeline.work;
    const device_buffer *scratch = &work[WORK_SCRATCH].device;
    uint32_t body_7 = 4 * (at.motions + 7 * BODY_QUADS), row_3 = 4 * (at.rows + 4 * ROW_QUADS - 1);
    bool counted = plan.setup.flags & SETUP_COUNTS_KEYS;
    kernel_id grouping = counted ? KERNEL_CLOSE_KEYS : KERNEL_FIND_BOUNDS;
    const device_buffer *grouped = &work[counted ? WORK_ORDER : WORK_SPARE_ORDER].device;
    const fault faults[] = {
        {KERNEL_LOAD_BODIES, scratch, body_7 + 3, 1, "load", "body 7, word 3"},
        {KERNEL_LOAD_BODIES, scratch, 4 * at.kinds + 7, KIND_FIXED, "load", "the kind of body 7,"},
        {KERNEL_LINK_UNITS, &work[WORK_POOL].device, 4 * plan.setup.pool.links + 2 * 9, 1, "link",
         "the bodies of unit 9,"},
        {KERNEL_SIZE_ISLANDS, &work[WORK_POOL].device, 4 * plan.setup.pool.roots + 7, 1, "islands",
         "the island of body 7,"},
        {KERNEL_INDEX_UNITS, scratch, body_7 + 1, 1, "cells", "body 7, word 1"},
        {KERNEL_INDEX_UNITS, &work[WORK_KEYS].device, 9, MAX_BATCHES, "global",
         "the grid of unit 9,"},
        {grouping, &work[WORK_STARTS].device, 5, 1, "group", "the start of key 5,"},
        {grouping, grouped, 5, 1, "group", "slot "},
        {KERNEL_BATCH_BUCKETS, NULL, 5, 1u << ENTRY_BATCH_SHIFT, "batch", "slot 5,"},
        {KERNEL_BATCH_BUCKETS, &work[WORK_SPARE_KEYS].device, 5, 1, "batch", "body B of slot 5,"},
        {KERNEL_CONVERT_UNITS, scratch, row_3, 1, "convert", "row 3,"},
        {KERNEL_BEGIN_BODIES, scratch, body_7 + 1, 1, "begin", "body 7, word 1"},
        {KERNEL_SOLVE_STEP, scratch, body_7 + 5, 1, "solve", "body 7, word 5"},
        {KERNEL_STORE_RESULTS, &solver->copies[ARRAY_VELOCITIES], 8 * 7 + 1, 1, "store",
         "velocities 7, word 1"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (plan.one_group || faults[i].kernel != KERNEL_SOLVE_STEP)
            expect_fault_named(solver, &input, &faults[i]);
    trial no_joints = trial_native("bricks", 2);
    no_joints.params.flags = B3SOLVER_FLAG_CHECK;
    expect_fault_named(
        solver, &no_joints,
        &(fault){KERNEL_CONVERT_UNITS, &work[WORK_POOL].device, 0, 1, "convert", "contact "});
    trial_free(&no_joints);
    trial chain = trial_native("chains", 1);
    chain.params.flags = B3SOLVER_FLAG_CHECK;
    uint32_t first_joint =
        4 * b3solver_plan_job(&solver->rt, &chain, NULL).setup.scratch.typed_joints;
    expect_fault_named(
        solver, &chain,
        &(fault){KERNEL_CONVERT_UNITS, scratch, first_joint, 1, "convert", "typed joint "});
    trial_free(&chain);
    expect_hosts_solution(solver, &input);
    trial_free(&input);
}

int run_check_tests(solver_pair *pair)
{
    const struct CMUnitTest check[] = {
        cmocka_unit_test_prestate(every_scene_passes, pair),
        cmocka_unit_test_prestate(thousands_of_crowded_bodies_pass, pair),
        cmocka_unit_test_prestate(a_flipped_bit_is_traced_to_its_stage_and_record, pair),
    };
    return cmocka_run_group_tests(check, NULL, NULL);
}
