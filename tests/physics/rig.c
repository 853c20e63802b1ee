#include "rig.h"

#include <stdlib.h>

rig rig_create(void **state, uint32_t capacity)
{
    rig r = {.solver = *state, .params = B3SOLVER_PARAMS_INIT, .capacity = capacity};
    r.params.gravity[1] = (float)-G;
    r.bodies = test_array(capacity, sizeof *r.bodies);
    r.velocities = test_array(capacity, sizeof *r.velocities);
    r.accelerations = test_array(capacity, sizeof *r.accelerations);
    r.changes = test_array(capacity, sizeof *r.changes);
    r.travels = test_array(capacity, sizeof *r.travels);
    r.contacts = test_array(capacity, sizeof *r.contacts);
    r.surfaces = test_array(capacity, sizeof *r.surfaces);
    r.warm_starts = test_array(capacity, sizeof *r.warm_starts);
    r.impulses = test_array(capacity, sizeof *r.impulses);
    r.joints = test_array(capacity, sizeof *r.joints);
    r.rows = test_array(capacity, sizeof *r.rows);
    r.row_warm_starts = test_array(capacity, sizeof *r.row_warm_starts);
    r.row_impulses = test_array(capacity, sizeof *r.row_impulses);
    return r;
}

void rig_destroy(rig *r)
{
    void *arrays[] = {r->bodies,   r->velocities,      r->accelerations, r->changes,  r->travels,
                      r->contacts, r->surfaces,        r->warm_starts,   r->impulses, r->joints,
                      r->rows,     r->row_warm_starts, r->row_impulses};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static uint32_t add_body(rig *r, vector position, double mass, vector gyration_squared)
{
    assert_true(r->body_count < r->capacity);
    b3solver_body *body = &r->bodies[r->body_count];
    double inverse = mass > 0 ? 1 / mass : 0;
    vec_store(body->position, position);
    vec_store(body->inverse_mass, vec(inverse, inverse, inverse));
    vec_store(body->inverse_inertia, vec(inverse / gyration_squared.x, inverse / gyration_squared.y,
                                         inverse / gyration_squared.z));
    return r->body_count++;
}

uint32_t add_box(rig *r, vector position, vector sides, double mass)
{
    double x = sides.x * sides.x / 12, y = sides.y * sides.y / 12, z = sides.z * sides.z / 12;
    return add_body(r, position, mass, vec(y + z, x + z, x + y));
}

uint32_t add_cube(rig *r, vector position)
{
    return add_box(r, position, vec(1, 1, 1), 1);
}

uint32_t add_ball(rig *r, vector position, double radius, double mass)
{
    return add_body(r, position, mass, vec_scale(vec(1, 1, 1), 0.4 * radius * radius));
}

static void append_point(rig *r, b3solver_contact *contact, vector anchor)
{
    b3solver_point *point = &contact->points[contact->point_count++];
    vec_store(point->anchor_a, anchor);
    if (contact->body_b != GROUND) {
        vector apart = vec_sub(vec_load(r->bodies[contact->body_a].position),
                               vec_load(r->bodies[contact->body_b].position));
        vec_store(point->anchor_b, vec_add(apart, anchor));
    }
}

static b3solver_contact *add_contact(rig *r, uint32_t a, uint32_t b, vector normal)
{
    assert_true(r->contact_count < r->capacity);
    b3solver_contact *contact = &r->contacts[r->contact_count];
    *contact = (b3solver_contact){
        .body_a = a, .body_b = b, .child_a = r->contact_count++, .friction = 0.5f};
    vec_store(contact->normal, normal);
    return contact;
}

uint32_t add_point(rig *r, uint32_t a, uint32_t b, vector normal, double reach)
{
    append_point(r, add_contact(r, a, b, normal), vec_scale(normal, -reach));
    return r->contact_count - 1;
}

uint32_t add_face(rig *r, uint32_t a, uint32_t b, double reach, vector along, vector across)
{
    vector normal = vec_cross(across, along);
    normal = vec_scale(normal, 1 / vec_length(normal));
    b3solver_contact *contact = add_contact(r, a, b, normal);
    for (int i = 0; i < 4; i++) {
        vector corner =
            vec_add(vec_scale(along, i & 1 ? 1 : -1), vec_scale(across, i & 2 ? 1 : -1));
        append_point(r, contact, vec_add(vec_scale(normal, -reach), corner));
    }
    return r->contact_count - 1;
}

uint32_t add_base(rig *r, uint32_t a, uint32_t b)
{
    return add_face(r, a, b, 0.5, vec(0.5, 0, 0), vec(0, 0, 0.5));
}

void add_stack(rig *r, vector foot, uint32_t count)
{
    uint32_t below = GROUND;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t cube = add_cube(r, vec_add(foot, vec(0, i + 0.5, 0)));
        add_base(r, cube, below);
        below = cube;
    }
}

uint32_t add_link(rig *r, uint32_t a, uint32_t b, vector axis)
{
    assert_true(r->row_count < r->capacity);
    b3solver_row *row = &r->rows[r->row_count];
    *row = (b3solver_row){.lower_impulse = -INFINITY, .upper_impulse = INFINITY};
    vec_store(row->linear_a, axis);
    vec_store(row->linear_b, vec_scale(axis, -1));
    r->joints[r->joint_count++] = (b3solver_joint){a, b, r->row_count, 1};
    return r->row_count++;
}

void set_gap(rig *r, uint32_t contact, double gap)
{
    for (int i = 0; i < B3SOLVER_MAX_POINTS; i++)
        r->contacts[contact].points[i].separation = (float)gap;
}

void swap_bodies(rig *r, uint32_t contact)
{
    b3solver_contact *to = &r->contacts[contact], from = *to;
    to->body_a = from.body_b;
    to->body_b = from.body_a;
    vec_store(to->normal, vec_scale(vec_load(from.normal), -1));
    for (int i = 0; i < B3SOLVER_MAX_POINTS; i++) {
        vec_store(to->points[i].anchor_a, vec_load(from.points[i].anchor_b));
        vec_store(to->points[i].anchor_b, vec_load(from.points[i].anchor_a));
    }
}

void set_velocity(rig *r, uint32_t body, vector linear, vector angular)
{
    vec_store(r->velocities[body].linear, linear);
    vec_store(r->velocities[body].angular, angular);
}

b3solver_problem rig_problem(const rig *r)
{
    b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
    problem.body_count = r->body_count;
    problem.contact_count = r->contact_count;
    problem.joint_count = r->joint_count;
    problem.row_count = r->row_count;
    problem.bodies = r->bodies;
    problem.velocities = r->velocities;
    problem.accelerations = r->accelerations;
    problem.pose_changes = r->changes;
    problem.contacts = r->contacts;
    problem.surfaces = r->has_surfaces ? r->surfaces : NULL;
    problem.warm_starts = r->warm_starts;
    problem.impulses = r->impulses;
    problem.joints = r->joints;
    problem.rows = r->rows;
    problem.row_warm_starts = r->row_warm_starts;
    problem.row_impulses = r->row_impulses;
    return problem;
}

/* How far the latest step took a body along a Jacobian, to first order in its rotation. */
static double progress(const rig *r, uint32_t body, vector linear, vector angular)
{
    if (body == GROUND)
        return 0;
    const b3solver_pose_change *change = &r->changes[body];
    return vec_dot(linear, vec_load(change->translation)) +
           2 * vec_dot(angular, vec_load(change->rotation));
}

static void follow_contact(const rig *r, b3solver_contact *contact)
{
    vector n = vec_load(contact->normal);
    for (uint32_t i = 0; i < contact->point_count; i++) {
        b3solver_point *point = &contact->points[i];
        point->separation +=
            (float)(progress(r, contact->body_a, n, vec_cross(vec_load(point->anchor_a), n)) -
                    progress(r, contact->body_b, n, vec_cross(vec_load(point->anchor_b), n)));
    }
}

static void follow_joint(const rig *r, const b3solver_joint *joint)
{
    b3solver_row *row = &r->rows[joint->first_row];
    row->position_error +=
        (float)(progress(r, joint->body_a, vec_load(row->linear_a), vec_load(row->angular_a)) +
                progress(r, joint->body_b, vec_load(row->linear_b), vec_load(row->angular_b)) -
                row->target_velocity * r->params.dt);
}

void rig_step(rig *r, int steps)
{
    b3solver_problem problem = rig_problem(r);
    for (int step = 0; step < steps; step++) {
        assert_ok(r->solver, b3solver_solve_contacts(r->solver, &r->params, &problem));
        for (uint32_t i = 0; i < r->body_count; i++)
            r->travels[i] = vec_add(r->travels[i], vec_load(r->changes[i].translation));
        for (uint32_t i = 0; i < r->contact_count; i++)
            follow_contact(r, &r->contacts[i]);
        for (uint32_t i = 0; i < r->joint_count; i++)
            follow_joint(r, &r->joints[i]);
    }
}

vector linear_of(const rig *r, uint32_t body)
{
    return vec_load(r->velocities[body].linear);
}

vector angular_of(const rig *r, uint32_t body)
{
    return vec_load(r->velocities[body].angular);
}

double impulse_of(const rig *r, uint32_t contact)
{
    const float *normal = r->impulses[contact].normal;
    return (double)normal[0] + normal[1] + normal[2] + normal[3];
}

vector heading(double degrees)
{
    return vec(cos(degrees * PI / 180), 0, sin(degrees * PI / 180));
}

void expect_near(double value, double expected, double tolerance, const char *what,
                 const char *file, int line)
{
    if (fabs(value - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not %.9g within %.3g\n", what, value, expected, tolerance);
    _fail(file, line);
}
