#include "rig.h"
#include "scenes/scenes.h"

#include <b3solver/bullet3.h>

#include <stdlib.h>
#include <string.h>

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
    r.materials = test_array(capacity, sizeof *r.materials);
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
                      r->rows,     r->row_warm_starts, r->row_impulses,  r->materials};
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

void add_column_of_balls(rig *r, uint32_t count)
{
    for (uint32_t i = 0, below = GROUND; i < count; i++) {
        uint32_t ball = add_ball(r, vec(0, i + 0.5, 0), 0.5, 1);
        add_point(r, ball, below, UP, 0.5);
        below = ball;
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

uint32_t add_pin(rig *r, uint32_t a, uint32_t b, vector place, bool turns)
{
    uint32_t first = r->row_count, count = turns ? 6 : 3;
    vector arm_a = vec_sub(place, vec_load(r->bodies[a].position));
    vector arm_b = b == GROUND ? NO_SPIN : vec_sub(place, vec_load(r->bodies[b].position));
    for (uint32_t i = 0; i < count; i++) {
        vector axis = vec_axis(i % 3);
        b3solver_row *row = &r->rows[add_link(r, a, b, i < 3 ? axis : NO_SPIN)];
        vec_store(row->angular_a, i < 3 ? vec_cross(arm_a, axis) : axis);
        vec_store(row->angular_b, vec_scale(i < 3 ? vec_cross(arm_b, axis) : axis, -1));
    }
    r->joint_count -= count - 1;
    r->joints[r->joint_count - 1].row_count = count;
    return first;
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
    problem.materials = r->has_materials ? r->materials : NULL;
    problem.warm_starts = r->warm_starts;
    problem.impulses = r->impulses;
    problem.joints = r->joints;
    problem.rows = r->rows;
    problem.row_warm_starts = r->row_warm_starts;
    problem.row_impulses = r->row_impulses;
    return problem;
}

static b3solver_bullet3_contact bullet3_contact_of(const rig *r, const b3solver_contact *contact)
{
    b3solver_bullet3_contact made = {
        .restitution = (uint16_t)(contact->restitution * 65535),
        .friction = (uint16_t)(fminf(contact->friction, 1) * 65535),
        .body_a = (int32_t)contact->body_a,
        .body_b = (int32_t)(contact->body_b == GROUND ? r->body_count : contact->body_b),
        .child_a = (int32_t)contact->child_a};
    memcpy(made.normal, contact->normal, sizeof contact->normal);
    made.normal[3] = (float)contact->point_count;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        vec_store(made.points[i], vec_add(vec_load(r->bodies[contact->body_a].position),
                                          vec_load(contact->points[i].anchor_a)));
        made.points[i][3] = contact->points[i].separation;
    }
    return made;
}

/* The ground is one more body, after the rig's. */
static void step_through_bullet3(rig *r)
{
    b3solver_bullet3_body *bodies = test_array(r->body_count + 1, sizeof *bodies);
    b3solver_bullet3_inertia *inertias = test_array(r->body_count + 1, sizeof *inertias);
    b3solver_bullet3_contact *contacts = test_array(r->contact_count, sizeof *contacts);
    double dt = r->params.dt;
    for (uint32_t i = 0; i < r->body_count; i++) {
        vec_store(bodies[i].position, vec_load(r->bodies[i].position));
        bodies[i].orientation[3] = 1;
        bodies[i].inverse_mass = r->bodies[i].inverse_mass[0];
        vector pull = vec_add(vec_load(r->params.gravity), vec_load(r->accelerations[i].linear));
        vec_store(bodies[i].linear_velocity, vec_add(linear_of(r, i), vec_scale(pull, dt)));
        vec_store(bodies[i].angular_velocity, angular_of(r, i));
        for (int axis = 0; axis < 3; axis++)
            inertias[i].local_inverse[axis][axis] = r->bodies[i].inverse_inertia[axis];
    }
    for (uint32_t i = 0; i < r->contact_count; i++)
        contacts[i] = bullet3_contact_of(r, &r->contacts[i]);
    assert_ok(r->solver,
              b3solver_solve_contacts_bullet3_host(r->solver, &r->params, r->body_count + 1, bodies,
                                                   inertias, r->contact_count, contacts, -1));
    for (uint32_t i = 0; i < r->body_count; i++) {
        set_velocity(r, i, vec_load(bodies[i].linear_velocity),
                     vec_load(bodies[i].angular_velocity));
        vec_store(r->changes[i].translation, vec_scale(linear_of(r, i), dt));
        double half_angle = vec_length(angular_of(r, i)) * dt / 2;
        vec_store(r->changes[i].rotation,
                  vec_scale(angular_of(r, i),
                            half_angle > 0 ? sin(half_angle) / half_angle * dt / 2 : 0));
        r->changes[i].rotation[3] = (float)cos(half_angle);
    }
    free(bodies);
    free(inertias);
    free(contacts);
}

void rig_step(rig *r, int steps)
{
    b3solver_problem problem = rig_problem(r);
    b3solver_scene scene = {.contact_count = r->contact_count,
                            .joint_count = r->joint_count,
                            .contacts = r->contacts,
                            .joints = r->joints,
                            .rows = r->rows};
    for (int step = 0; step < steps; step++) {
        if (r->through_bullet3)
            step_through_bullet3(r);
        else
            assert_ok(r->solver, b3solver_solve_contacts(r->solver, &r->params, &problem));
        for (uint32_t i = 0; i < r->body_count; i++)
            r->travels[i] = vec_add(r->travels[i], vec_load(r->changes[i].translation));
        b3solver_scene_follow(&scene, r->changes, r->params.dt);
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

totals totals_of(const rig *r)
{
    totals sum = {0, 0, NO_SPIN, NO_SPIN};
    for (uint32_t i = 0; i < r->body_count; i++) {
        const b3solver_body *body = &r->bodies[i];
        if (body->inverse_mass[0] == 0)
            continue;
        double mass = 1 / (double)body->inverse_mass[0];
        vector v = linear_of(r, i), w = angular_of(r, i), p = vec_scale(v, mass);
        vector spin = vec(w.x / body->inverse_inertia[0], w.y / body->inverse_inertia[1],
                          w.z / body->inverse_inertia[2]);
        sum.kinetic += (vec_dot(v, p) + vec_dot(w, spin)) / 2;
        sum.potential -= mass * vec_dot(vec_load(r->params.gravity), r->travels[i]);
        sum.momentum = vec_add(sum.momentum, p);
        sum.spin = vec_add(sum.spin, vec_add(spin, vec_cross(vec_load(body->position), p)));
    }
    return sum;
}

double fastest_speed(const rig *r)
{
    double fastest = 0;
    for (uint32_t i = 0; i < r->body_count; i++)
        if (!(vec_length(linear_of(r, i)) <= fastest))
            fastest = vec_length(linear_of(r, i));
    return fastest;
}

b3solver_report report_of(const rig *r)
{
    b3solver_report report = B3SOLVER_REPORT_INIT;
    assert_ok(r->solver, b3solver_wait(r->solver, &report));
    return report;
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
