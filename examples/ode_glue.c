/* All that lies between ODE's collision detection and the solver. */
#include "ode_glue.h"

#include <stdio.h>
#include <stdlib.h>

static void require(int condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "%s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void check(const glue *g, b3solver_status status)
{
    require(status == B3SOLVER_OK, b3solver_last_error(g->solver));
}

void glue_open(glue *g)
{
    char error[512];
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.error = error;
    options.error_size = sizeof error;
    require(b3solver_create(&options, &g->solver) == B3SOLVER_OK, error);
    check(g, b3solver_enable_cache(g->solver, 1));
    g->params = (b3solver_params)B3SOLVER_PARAMS_INIT;
    g->params.flags = B3SOLVER_FLAG_MOVE_BODIES;
}

uint32_t glue_add_body(glue *g, dGeomID shape, const dMass *mass)
{
    require(g->body_count < MAX_BODIES, "there are too many bodies");
    uint32_t i = g->body_count++;
    dQuaternion q; /* w comes first */
    dGeomGetQuaternion(shape, q);
    for (size_t axis = 0; axis < 4; axis++)
        g->orientations[i].rotation[axis] = (float)q[(axis + 1) % 4];
    for (size_t axis = 0; axis < 3; axis++) {
        g->bodies[i].position[axis] = (float)dGeomGetPosition(shape)[axis];
        g->bodies[i].inverse_mass[axis] = (float)(1 / mass->mass);
        g->orientations[i].inverse_inertia[axis] = (float)(1 / mass->I[5 * axis]);
    }
    g->shapes[i] = shape;
    dGeomSetData(shape, &g->shapes[i]);
    return i;
}

static uint32_t body_of(const glue *g, dGeomID shape)
{
    const dGeomID *place = dGeomGetData(shape);
    return place ? (uint32_t)(place - g->shapes) : B3SOLVER_NO_BODY;
}

static void add_points(glue *g, uint32_t a, uint32_t b, dGeomID first, dGeomID second)
{
    dContactGeom found[16];
    int count = dCollide(first, second, 16, found, sizeof *found);
    for (const dContactGeom *c = found; c < found + count; c++) {
        require(g->point_count < MAX_POINTS, "there are too many contact points");
        g->points[g->point_count++] = (b3solver_raw_point){
            .body_a = a,
            .body_b = b,
            .position = {(float)c->pos[0], (float)c->pos[1], (float)c->pos[2]},
            .separation = (float)(2 * SKIN - c->depth),
            .normal = {(float)c->normal[0], (float)c->normal[1], (float)c->normal[2]},
            .friction = 0.7f};
    }
}

/* ODE gives a capsule one point, on which it would rock. Balls at its ends give the others. */
static void add_ends(glue *g, uint32_t a, uint32_t b, dGeomID first, dGeomID second)
{
    for (int end = -1; end <= 1 && dGeomGetClass(first) == dCapsuleClass; end += 2) {
        dReal radius, length, at[4];
        dGeomCapsuleGetParams(first, &radius, &length);
        dGeomGetRelPointPos(first, 0, 0, end * length / 2, at);
        dGeomID ball = dCreateSphere(NULL, radius);
        dGeomSetPosition(ball, at[0], at[1], at[2]);
        add_points(g, a, b, ball, second);
        dGeomDestroy(ball);
    }
}

static void collide(void *user, dGeomID first, dGeomID second)
{
    glue *g = user;
    uint32_t a = body_of(g, first), b = body_of(g, second);
    if (a == b)
        return;
    add_points(g, a, b, first, second);
    add_ends(g, a, b, first, second);
    add_ends(g, b, a, second, first);
}

void glue_step(glue *g)
{
    b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
    g->point_count = 0;
    dSpaceCollide(g->space, g, collide);
    check(g,
          b3solver_build_manifolds(g->solver, g->bodies, g->body_count, g->points, g->point_count,
                                   g->contacts, MAX_POINTS, &problem.contact_count));
    problem.contacts = g->contacts;
    problem.body_count = g->body_count;
    problem.bodies = g->bodies;
    problem.orientations = g->orientations;
    problem.velocities = g->velocities;
    problem.body_statuses = g->statuses;
    problem.typed_joint_count = g->joint_count;
    problem.typed_joints = g->joints;
    problem.joint_states = g->joint_states;
    check(g, b3solver_solve_contacts(g->solver, &g->params, &problem));
    for (uint32_t i = 0; i < g->body_count; i++) {
        const float *p = g->bodies[i].position, *q = g->orientations[i].rotation;
        dGeomSetPosition(g->shapes[i], p[0], p[1], p[2]);
        dGeomSetQuaternion(g->shapes[i], (dQuaternion){q[3], q[0], q[1], q[2]});
    }
}
