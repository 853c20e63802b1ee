#include "tangle.h"

#include "api/solver.h"
#include "physics/joint_records.h"
#include "pipeline/plan.h"
#include "scenes/scenes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { LATTICE_SIDE = 10, ROWS_A_JOINT = 3 };

typedef struct weaver {
    tangle shape;
    test_rng rng;
    b3solver_scene scene;
} weaver;

static bool one_in(weaver *w, uint32_t count)
{
    return test_random_below(&w->rng, count) == 0;
}

static void draw_vector(weaver *w, float vector[3], float limit)
{
    for (int axis = 0; axis < 3; axis++)
        vector[axis] = test_random_between(&w->rng, -limit, limit);
}

static void place_body(weaver *w, uint32_t body, float position[3])
{
    static const float absurd[] = {-FLT_MAX, -1e20f, -1.0f, -0.0f, FLT_MIN, 3.0f, 1e9f, FLT_MAX};
    const uint32_t lattice[3] = {body % LATTICE_SIDE, body / LATTICE_SIDE % LATTICE_SIDE,
                                 body / (LATTICE_SIDE * LATTICE_SIDE)};
    for (int axis = 0; axis < 3; axis++) {
        const float choices[PLACING_COUNT] = {
            [PLACED_TRULY] = (float)lattice[axis] - 4.5f,
            [PLACED_AT_RANDOM] = test_random_between(&w->rng, -20.0f, 20.0f),
            [PLACED_EQUALLY] = 7.0f,
            [PLACED_ABSURDLY] = absurd[test_random(&w->rng) % COUNT_OF(absurd)],
        };
        position[axis] = choices[w->shape.placing];
    }
}

static void make_body(weaver *w, uint32_t index)
{
    b3solver_body *body = &w->scene.bodies[index];
    b3solver_scene_frame *frame = &w->scene.frames[index];
    bool fixed = index == 0 || (index > w->shape.hubs && one_in(w, 10));
    float inverse_mass = fixed ? 0.0f : test_random_between(&w->rng, 0.2f, 2.0f);
    place_body(w, index, body->position);
    frame->orientation[3] = 1.0f;
    for (int axis = 0; axis < 3; axis++) {
        body->inverse_mass[axis] = inverse_mass;
        body->inverse_inertia[axis] = frame->local_inverse_inertia[axis] =
            inverse_mass * test_random_between(&w->rng, 2.0f, 6.0f);
    }
    if (!fixed || (index > 0 && one_in(w, 2))) {
        draw_vector(w, w->scene.velocities[index].linear, 2.0f);
        draw_vector(w, w->scene.velocities[index].angular, 1.0f);
    }
}

static uint32_t world_size(tangle shape)
{
    uint32_t size = shape.bodies / (shape.worlds > 0 ? shape.worlds : 1);
    return size > 0 ? size : 1;
}

/* Never the body itself. */
static uint32_t draw_partner(weaver *w, uint32_t body)
{
    static const uint32_t steps[] = {1, LATTICE_SIDE, LATTICE_SIDE * LATTICE_SIDE};
    uint32_t size = world_size(w->shape), others = size - 1;
    uint32_t step = steps[test_random_below(&w->rng, COUNT_OF(steps))];
    if (one_in(w, 8) || step > others)
        step = 1 + test_random_below(&w->rng, others);
    if (w->shape.worlds > 1 && body > 0 && one_in(w, 8))
        return 0;
    return body / size * size + (body + step) % size;
}

static void choose_bodies(weaver *w, uint32_t index, b3solver_contact *contact)
{
    uint32_t hubs = w->shape.hubs;
    bool of_hub = index < hubs * HUB_CONTACTS;
    uint32_t a = of_hub ? 1 + index / HUB_CONTACTS : test_random_below(&w->rng, w->shape.bodies);
    uint32_t b = draw_partner(w, a);
    if (of_hub && one_in(w, 4))
        b = hubs > 1 && one_in(w, 2) ? 1 + a % hubs : 0;
    bool swapped = one_in(w, 2);
    contact->body_a = swapped ? b : a;
    contact->body_b = swapped ? a : b;
    contact->child_a = test_random_below(&w->rng, 3);
    if (!of_hub && index > 0 && one_in(w, 8))
        *contact = contact[-1];
}

static void make_contact(weaver *w, uint32_t index)
{
    b3solver_contact *contact = &w->scene.contacts[index];
    choose_bodies(w, index, contact);
    float *normal = contact->normal;
    draw_vector(w, normal, 0.5f);
    normal[1] = sqrtf(1.0f - normal[0] * normal[0] - normal[2] * normal[2]);
    contact->friction = test_random_between(&w->rng, 0.0f, 1.0f);
    contact->restitution = one_in(w, 4) && w->shape.seed % 4 == 1 ? 0.5f : 0.0f;
    contact->point_count = one_in(w, 50) ? 0 : 1 + test_random_below(&w->rng, B3SOLVER_MAX_POINTS);
    float gap = one_in(w, 4) ? 0.2f : 0.0f;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        draw_vector(w, contact->points[i].anchor_a, 0.5f);
        draw_vector(w, contact->points[i].anchor_b, 0.5f);
        contact->points[i].separation = gap + test_random_between(&w->rng, -0.02f, 0.01f);
    }
}

static void make_joint(weaver *w, uint32_t index)
{
    b3solver_joint *joint = &w->scene.joints[index];
    bool of_hub = w->shape.hubs > 0 && one_in(w, 4);
    joint->body_a = of_hub ? 1 : test_random_below(&w->rng, w->shape.bodies);
    joint->body_b = one_in(w, 6) ? B3SOLVER_NO_BODY : draw_partner(w, joint->body_a);
    joint->first_row = index * ROWS_A_JOINT;
    joint->row_count = 1 + test_random_below(&w->rng, ROWS_A_JOINT);
    for (uint32_t i = 0; i < joint->row_count; i++) {
        b3solver_row *row = &w->scene.rows[joint->first_row + i];
        draw_vector(w, row->linear_a, 1.0f);
        draw_vector(w, row->angular_a, 0.5f);
        draw_vector(w, row->linear_b, 1.0f);
        draw_vector(w, row->angular_b, 0.5f);
        row->position_error = test_random_between(&w->rng, -0.01f, 0.01f);
        row->lower_impulse = one_in(w, 3) ? 0.0f : -INFINITY;
        row->upper_impulse = INFINITY;
    }
}

static void draw_rotation(weaver *w, float q[4], float limit)
{
    draw_vector(w, q, limit);
    q[3] = sqrtf(1.0f - q[0] * q[0] - q[1] * q[1] - q[2] * q[2]);
}

static float sometimes(weaver *w, float most)
{
    return one_in(w, 2) ? test_random_between(&w->rng, 0.0f, most) : 0.0f;
}

static void make_typed_joint(weaver *w, b3solver_typed_joint *joint)
{
    bool of_hub = w->shape.hubs > 0 && one_in(w, 4);
    joint->body_a = of_hub ? 1 : test_random_below(&w->rng, w->shape.bodies);
    joint->body_b = one_in(w, 6) ? B3SOLVER_NO_BODY : draw_partner(w, joint->body_a);
    joint->geometry = test_random_below(&w->rng, B3SOLVER_GEOMETRY_GEAR + 1);
    draw_vector(w, joint->frame_a.position, 1.0f);
    draw_vector(w, joint->frame_b.position, 1.0f);
    draw_rotation(w, joint->frame_a.rotation, 0.5f);
    draw_rotation(w, joint->frame_b.rotation, 0.5f);
    if (joint->geometry == B3SOLVER_GEOMETRY_SWING_TWIST && one_in(w, 2))
        joint->cone[0] = 2.0f * (joint->cone[1] = 0.4f);
    joint->break_force = sometimes(w, 300.0f);
    joint->gear_ratio = -1.5f;
    for (b3solver_joint_axis *axis = joint->axes; axis < joint->axes + B3SOLVER_AXIS_COUNT;
         axis++) {
        axis->lower = one_in(w, 3) ? -INFINITY : -sometimes(w, 1.0f);
        axis->upper = sometimes(w, 1.0f);
        axis->bounce = w->shape.seed % 4 == 1 ? sometimes(w, 1.0f) : 0.0f;
        axis->friction = sometimes(w, 5.0f);
        axis->target_velocity = sometimes(w, 2.0f);
        axis->stiffness = sometimes(w, 500.0f);
        axis->damping = sometimes(w, 20.0f);
        axis->max_force = sometimes(w, 50.0f);
    }
}

static void add_typed_joints(weaver *w)
{
    b3solver_scene *scene = &w->scene;
    scene->typed_joint_count = w->shape.typed_joints;
    scene->typed_joints = test_array(scene->typed_joint_count, sizeof *scene->typed_joints);
    scene->orientations = test_array(scene->body_count, sizeof *scene->orientations);
    for (uint32_t i = 0; i < scene->body_count; i++) {
        b3solver_orientation *own = &scene->orientations[i];
        draw_rotation(w, own->rotation, 0.5f);
        for (int axis = 0; axis < 3 && i % 4 != 0; axis++)
            own->inverse_inertia[axis] = scene->frames[i].local_inverse_inertia[axis];
        own->angular_damping = sometimes(w, 2.0f);
    }
    for (uint32_t i = 0; i < scene->typed_joint_count; i++)
        make_typed_joint(w, &scene->typed_joints[i]);
}

static void add_extras(weaver *w, trial *t)
{
    b3solver_motion *accelerations = t->host[ARRAY_ACCELERATIONS];
    for (uint32_t i = 0; i < w->shape.bodies; i++)
        draw_vector(w, accelerations[i].angular, 1.0f);
    for (uint32_t i = 0; i < w->shape.contacts; i++) {
        draw_vector(w, SURFACES(t)[i].velocity, 0.2f);
        SURFACES(t)[i].spin_friction = SURFACES(t)[i].rolling_friction = one_in(w, 2) ? 0.05f : 0;
    }
    for (uint32_t i = 0; i < w->shape.bodies; i++)
        *(uint32_t *)trial_record(t, ARRAY_WORLD_IDS, i) = i / world_size(w->shape);
    if (w->shape.worlds == 0)
        drop_array(t, ARRAY_WORLD_IDS);
    if (w->shape.plain)
        drop_array(t, ARRAY_SURFACES);
}

static void enrich(weaver *w, trial *t)
{
    t->params.flags |= B3SOLVER_FLAG_MOVE_BODIES;
    t->params.rest_speed = 3.0f;
    t->params.rest_time = t->params.dt;
    trial_give_array(t, ARRAY_BODY_STATUSES, NULL);
    trial_give_array(t, ARRAY_MATERIALS, NULL);
    for (b3solver_material *m = MATERIALS(t); m < MATERIALS(t) + w->shape.contacts; m++) {
        draw_vector(w, m->friction_direction, sometimes(w, 1.0f));
        m->friction_along = sometimes(w, 1.0f);
        m->stiffness = sometimes(w, 1e5f);
        m->damping = sometimes(w, 100.0f);
        m->mass_scale_a = one_in(w, 8) ? INFINITY : 0.0f;
        m->mass_scale_b = one_in(w, 8) ? 3.0f : 0.0f;
        m->max_impulse = sometimes(w, 1.0f);
    }
}

static void warm_up(trial *t)
{
    static const caller_array carried[] = {ARRAY_WARM_STARTS, ARRAY_ROW_WARM_STARTS,
                                           ARRAY_JOINT_STATES};
    trial quick = *t; /* one substep has no sweeps for impacts, which are most of a tangle's time */
    quick.params.substeps = quick.params.max_substeps = 1;
    trial before = trial_solved(&quick);
    for (size_t i = 0; i < COUNT_OF(carried); i++) {
        drop_array(t, carried[i]);
        t->host[carried[i]] = before.host[carried[i]];
        before.host[carried[i]] = NULL;
    }
    trial_free(&before);
}

trial tangle_trial(tangle shape)
{
    uint32_t joints = shape.bullet3 ? 0 : shape.joints;
    weaver w = {.shape = shape, .rng = {shape.seed}};
    w.scene = (b3solver_scene){
        .body_count = shape.bodies,
        .contact_count = shape.contacts,
        .joint_count = joints,
        .row_count = joints * ROWS_A_JOINT,
        .gravity = {0.0f, -9.8f, 0.0f},
        .bodies = test_array(shape.bodies, sizeof(b3solver_body)),
        .frames = test_array(shape.bodies, sizeof(b3solver_scene_frame)),
        .velocities = test_array(shape.bodies, sizeof(b3solver_motion)),
        .contacts = test_array(shape.contacts, sizeof(b3solver_contact)),
        .joints = test_array(joints, sizeof(b3solver_joint)),
        .rows = test_array(joints, ROWS_A_JOINT * sizeof(b3solver_row)),
    };
    for (uint32_t i = 0; i < shape.bodies; i++)
        make_body(&w, i);
    for (uint32_t i = 0; i < shape.contacts; i++)
        make_contact(&w, i);
    for (uint32_t i = 0; i < joints; i++)
        make_joint(&w, i);
    if (shape.typed_joints > 0)
        add_typed_joints(&w);

    trial t = trial_take_scene(&w.scene, shape.bullet3);
    if (!shape.bullet3) {
        t.params.substeps = 2;
        t.params.max_substeps = 4;
        add_extras(&w, &t);
        if (shape.rich)
            enrich(&w, &t);
        warm_up(&t);
    }
    return t;
}

void drop_array(trial *t, caller_array array)
{
    free(t->host[array]);
    t->host[array] = NULL;
}

uint32_t count_tree_joints(const trial *t)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < t->counts[PER_TYPED_JOINT]; i++)
        count += JOINT_STATES(t)[i].internal[KEPT_PACE] < 0;
    return count;
}

uint32_t most_for_one_group(const b3solver *solver, job_count kind)
{
    solve_job job = {.params = B3SOLVER_PARAMS_INIT};
    while (b3solver_plan_job(&solver->rt, &job, NULL).one_group)
        job.counts[kind]++;
    return job.counts[kind] > 0 ? job.counts[kind] - 1 : ONE_CELL_UNITS;
}

b3solver_report expect_solution(b3solver *solver, const trial *input, const trial *expected,
                                bool in_buffers)
{
    b3solver_report report = B3SOLVER_REPORT_INIT;
    trial t = trial_copy(input);
    assert_ok(solver, trial_solve(solver, &t, in_buffers, &report));
    assert_trials_equal(&t, expected);
    trial_free(&t);
    return report;
}

b3solver_report expect_hosts_solution(b3solver *solver, const trial *input)
{
    trial expected = trial_solved(input);
    b3solver_report report = expect_solution(solver, input, &expected, false);
    trial_free(&expected);
    return report;
}
