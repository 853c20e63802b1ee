/* A wide group holds a bucket of small islands for as long as it can, which changes no bit. */
#include "scenes/scenes.h"
#include "suites.h"
#include "sweep/team.h"

#include <stdlib.h>
#include <string.h>

/* What became of the buckets. */
typedef struct bucket_fates {
    uint32_t finished, handed_over, refused;
} bucket_fates;

static void count_fates(void *user, runtime *rt, const launch *work, bool after)
{
    if (!after ||
        (work->kernel != KERNEL_SOLVE_HELD_ISLANDS && work->kernel != KERNEL_SOLVE_HELD_JOINTS))
        return;
    bucket_fates *fates = user;
    const solve_setup *setup = work->arguments[0].data;
    cl_mem scratch = ((const device_buffer *)work->arguments[2 + WORK_SCRATCH].data)->mem;
    solve_status status;
    phase *phases = test_array(setup->island_buckets, sizeof *phases);
    b3solver_read_mem(rt, &status, scratch, 0, sizeof status);
    b3solver_read_mem(rt, phases, scratch, sizeof(fquad) * setup->scratch.bucket_phases,
                      setup->island_buckets * sizeof *phases);
    assert_int_equal(b3solver_finish(rt), B3SOLVER_OK);
    for (uint32_t i = 0; i < status.island_places / setup->bucket_places; i++) {
        fates->finished += phases[i].kind == PHASE_END;
        fates->handed_over += phases[i].kind == PHASE_BODIES;
        fates->refused += phases[i].kind == PHASE_START;
    }
    free(phases);
}

/* Small worlds that start with no impact. With odd seeds they fall, and land within the step. Each
 * seed has other parameters and outputs. */
static trial calm_worlds(uint32_t seed)
{
    enum { BODIES = 1200 };
    tangle shape = {.seed = 4 * seed, .bodies = BODIES, .contacts = 1500, .plain = true};
    shape.worlds = BODIES / (3u << seed % 4);
    shape.hubs = seed % 3 == 2;
    trial t = tangle_trial(shape);
    for (uint32_t body = 0; body < BODIES; body++) {
        for (int axis = 0; axis < 3; axis++) {
            VELOCITIES(&t)[body].linear[axis] *= 0.01f;
            VELOCITIES(&t)[body].angular[axis] *= 0.01f;
        }
    }
    for (uint32_t body = 1; seed % 2 == 1 && body < BODIES; body++)
        VELOCITIES(&t)[body].linear[1] -= 1.0f;
    for (b3solver_contact *c = CONTACTS(&t); c < CONTACTS(&t) + shape.contacts; c++) {
        bool is_grounded = c->body_a - 1 >= BODIES || c->body_b - 1 >= BODIES;
        for (uint32_t i = 0; i < B3SOLVER_MAX_POINTS; i++)
            c->points[i].separation =
                seed % 2 == 1 && is_grounded ? 0.01f : 0.2f * c->points[i].separation;
    }
    t.params.flags = B3SOLVER_FLAG_CHECK | B3SOLVER_FLAG_RESIDUAL;
    t.params.max_substeps = seed % 4 == 0 ? 4 : 20;
    t.params.iterations = 1 + seed % 5 / 4;
    if (seed % 3 == 1)
        drop_array(&t, ARRAY_IMPULSES);
    if (seed % 6 == 3)
        drop_array(&t, ARRAY_WARM_STARTS);
    if (seed % 6 == 5)
        drop_array(&t, ARRAY_POSE_CHANGES);
    return t;
}

/* Bridges whose links sway, so that their levers turn. With odd seeds some crates fall and land
 * within the step. The ground may move, and some bridges' levers are those of the step before. */
static trial swaying_bridges(uint32_t seed)
{
    enum { BRIDGE_BODIES = 20 };
    test_rng rng = {seed};
    trial t = trial_native("jointed", 12);
    drop_array(&t, ARRAY_SURFACES);
    if (seed % 4 >= 2) {
        trial before = trial_solved(&t);
        memcpy(t.host[ARRAY_ROW_WARM_STARTS], before.host[ARRAY_ROW_WARM_STARTS],
               (size_t)job_array_bytes(&t, ARRAY_ROW_WARM_STARTS) / 2);
        trial_free(&before);
    }
    for (uint32_t body = seed % 3 != 0; body < t.counts[PER_BODY]; body++)
        for (int axis = 0; axis < 3; axis++)
            VELOCITIES(&t)[body].angular[axis] = test_random_between(&rng, -0.05f, 0.05f);
    for (b3solver_contact *c = CONTACTS(&t); c < CONTACTS(&t) + t.counts[PER_CONTACT]; c++) {
        if (seed % 2 == 0 || c->body_a % (5 * BRIDGE_BODIES) != 2)
            continue;
        VELOCITIES(&t)[c->body_a].linear[1] = -1.0f;
        for (uint32_t i = 0; i < B3SOLVER_MAX_POINTS; i++)
            c->points[i].separation = 0.01f;
    }
    t.params.flags = B3SOLVER_FLAG_CHECK | B3SOLVER_FLAG_RESIDUAL;
    t.params.substeps = seed % 4 == 2 ? 18 : 4;
    t.params.iterations = 1 + seed % 5 / 4;
    t.params.joint_hertz = seed % 6 == 5 ? 30.0f : 0.0f;
    return t;
}

static bucket_fates expect_held_solutions(void **state, trial (*make)(uint32_t), bool has_joints)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    if (!b3solver_can_hold_islands(&solver->rt, has_joints))
        skip();
    bucket_fates fates = {0};
    test_seeds seeds = test_choose_seeds(6);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        trial input = make(seed);
        solver->pipeline.outcome.any_known = false;
        solver->rt.observer = count_fates;
        solver->rt.observer_user = &fates;
        expect_hosts_solution(solver, &input);
        solver->rt.observer = NULL;
        trial_free(&input);
    }
    print_message("buckets: %u finished, %u handed over, %u refused\n", fates.finished,
                  fates.handed_over, fates.refused);
    return fates;
}

static void held_islands_have_the_hosts_bits(void **state)
{
    bucket_fates fates = expect_held_solutions(state, calm_worlds, false);
    assert_true(fates.finished > 0 && fates.handed_over > 0 && fates.refused > 0);
}

static void so_have_held_joints(void **state)
{
    bucket_fates fates = expect_held_solutions(state, swaying_bridges, true);
    assert_true(fates.finished > 0 && fates.handed_over > 0);
}

/* The first bridge's joints have each of their rows many times over. */
static trial overfull_bridges(uint32_t seed)
{
    enum { CHANGED = 10, ROWS = 24 };
    b3solver_scene scene;
    assert_int_equal(b3solver_scene_create("jointed", 12, 1, seed, &scene), B3SOLVER_OK);
    b3solver_row *rows = test_array(scene.row_count + CHANGED * ROWS, sizeof *rows);
    memcpy(rows, scene.rows, scene.row_count * sizeof *rows);
    for (b3solver_joint *joint = scene.joints; joint < scene.joints + CHANGED; joint++) {
        for (uint32_t i = 0; i < ROWS; i++)
            rows[scene.row_count + i] = rows[joint->first_row + i % joint->row_count];
        joint->first_row = scene.row_count;
        joint->row_count = ROWS;
        scene.row_count += ROWS;
    }
    free(scene.rows);
    scene.rows = rows;
    trial t = trial_take_scene(&scene, false);
    drop_array(&t, ARRAY_SURFACES);
    return t;
}

static void joints_whose_rows_do_not_fit_are_not_held(void **state)
{
    bucket_fates fates = expect_held_solutions(state, overfull_bridges, true);
    assert_true(fates.finished > 0 && fates.refused > 0);
}

/* A solve that follows one with impacts would wait for the held buckets and then for the rest. */
static void a_few_islands_are_not_held_while_they_have_impacts(void **state)
{
    b3solver *solver = ((solver_pair *)*state)->device;
    if (!b3solver_can_hold_islands(&solver->rt, true))
        skip();
    trial calm = swaying_bridges(4), struck = swaying_bridges(1);
    solver->pipeline.outcome.any_known = false;
    expect_hosts_solution(solver, &calm);
    uint32_t held = expect_hosts_solution(solver, &struck).launches;
    assert_int_equal(expect_hosts_solution(solver, &calm).launches, held - 1);
    assert_int_equal(expect_hosts_solution(solver, &calm).launches, held);
    trial_free(&calm);
    trial_free(&struck);
}

int run_held_tests(solver_pair *pair)
{
    const struct CMUnitTest held[] = {
        cmocka_unit_test_prestate(held_islands_have_the_hosts_bits, pair),
        cmocka_unit_test_prestate(so_have_held_joints, pair),
        cmocka_unit_test_prestate(joints_whose_rows_do_not_fit_are_not_held, pair),
        cmocka_unit_test_prestate(a_few_islands_are_not_held_while_they_have_impacts, pair),
    };
    return cmocka_run_group_tests(held, NULL, NULL);
}
