/* usage: ode_world [SEED]
 *
 * A pile of mixed shapes, eight towers, a ragdoll and a car, with ODE's collision detection.
 * ode_glue.c joins that to the solver. It fails unless the towers stand, the pile and the ragdoll
 * come to rest, and the car drives. */
#include "ode_glue.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { PILE = 300, TOWERS = 8, STOREYS = 10, RAGDOLL_GROUP = 1, CAR_GROUP = 2 };
enum { LEAST_STEPS = 300, MOST_STEPS = 1800 };
#define DENSITY 500.0
#define CAR_SPEED 8.0f
#define WHEEL_RADIUS 0.35f
#define PEN_HALF_WIDTH 2.5

typedef struct span {
    uint32_t first, end;
} span;

static double between(double low, double high)
{
    return low + (high - low) * dRandReal();
}

/* ---- Shapes ---------------------------------------------------------------------------------- */

typedef struct pose {
    double x, y, z;
    double axis[3], angle;
} pose;

/* Bodies of one group, other than 0, pass through each other. Damping stands for the resistance
 * that stops real things rolling and rocking. */
static uint32_t place(glue *g, dGeomID shape, const dMass *mass, pose at, uint32_t group)
{
    dQuaternion q;
    dQFromAxisAndAngle(q, at.axis[0], at.axis[1], at.axis[2], at.angle);
    dGeomSetPosition(shape, at.x, at.y, at.z);
    dGeomSetQuaternion(shape, q);
    dGeomSetCategoryBits(shape, group ? group : 4);
    dGeomSetCollideBits(shape, ~(unsigned long)group);
    uint32_t body = glue_add_body(g, shape, mass);
    g->orientations[body].angular_damping = group == CAR_GROUP ? 0.0f : 2.0f;
    return body;
}

static uint32_t add_box(glue *g, pose at, double x, double y, double z, uint32_t group)
{
    dMass mass;
    dMassSetBox(&mass, DENSITY, x, y, z);
    return place(g, dCreateBox(g->space, x + 2 * SKIN, y + 2 * SKIN, z + 2 * SKIN), &mass, at,
                 group);
}

/* Along its own z. With no length it is a ball. */
static uint32_t add_capsule(glue *g, pose at, double radius, double length, uint32_t group)
{
    dMass mass;
    dMassSetCapsule(&mass, DENSITY, 3, radius, length);
    dGeomID shape = length > 0 ? dCreateCapsule(g->space, radius + SKIN, length)
                               : dCreateSphere(g->space, radius + SKIN);
    return place(g, shape, &mass, at, group);
}

static b3solver_frame frame_in(const glue *g, uint32_t body, b3solver_frame in_world)
{
    return b3solver_frame_in_body(in_world, g->bodies[body].position,
                                  g->orientations[body].rotation);
}

/* ---- The scenes ------------------------------------------------------------------------------ */

static span add_pile(glue *g)
{
    for (int side = 0; side < 4; side++) {
        double along = side % 2 ? PEN_HALF_WIDTH + 0.5 : -PEN_HALF_WIDTH - 0.5;
        dGeomID wall = dCreateBox(g->space, side < 2 ? 1 : 7, 12, side < 2 ? 7 : 1);
        dGeomSetPosition(wall, side < 2 ? along : 0, 5, side < 2 ? 0 : along);
    }
    span made = {g->body_count, g->body_count + PILE};
    for (int i = 0; i < PILE; i++) {
        int row = i / 6 % 6, layer = i / 36;
        pose at = {0.8 * (i % 6 - 2.5), 0.5 + 0.8 * layer, 0.8 * (row - 2.5), {0}, between(0, 3)};
        double sides[3];
        for (int axis = 0; axis < 3; axis++) {
            at.axis[axis] = between(-1, 1);
            sides[axis] = between(0.25, 0.45);
        }
        int kind = dRandInt(3);
        if (kind == 0)
            add_box(g, at, sides[0], sides[1], sides[2], 0);
        else
            add_capsule(g, at, kind == 1 ? sides[0] / 2 + 0.1 : sides[0] / 2, kind == 1 ? 0 : 0.3,
                        0);
    }
    return made;
}

/* Each cube is turned, so that ODE gives eight points where it meets the next. */
static span add_towers(glue *g)
{
    span made = {g->body_count, g->body_count + TOWERS * STOREYS};
    for (int tower = 0; tower < TOWERS; tower++)
        for (int storey = 0; storey < STOREYS; storey++)
            add_box(g, (pose){10 + 3 * tower, 0.5 + storey, 0, {0, 1, 0}, between(0, 1.57)}, 1, 1,
                    1, 0);
    return made;
}

/* It stands with its arms down, and is pushed over. */
static span add_ragdoll(glue *g)
{
    static const struct {
        uint32_t parent;
        float x, top, bottom, radius; /* its joint is at the end that is nearer to the parent */
        bool is_hinge;
    } limbs[] = {
        {0, 0, 1.1f, 0.9f, 0.14f, false},      {0, 0, 1.45f, 1.1f, 0.15f, false},
        {1, 0, 1.75f, 1.45f, 0.1f, false},     {1, 0.24f, 1.42f, 1.12f, 0.05f, false},
        {3, 0.24f, 1.12f, 0.8f, 0.04f, true},  {1, -0.24f, 1.42f, 1.12f, 0.05f, false},
        {5, -0.24f, 1.12f, 0.8f, 0.04f, true}, {0, 0.1f, 0.9f, 0.5f, 0.08f, false},
        {7, 0.1f, 0.5f, 0.06f, 0.06f, true},   {0, -0.1f, 0.9f, 0.5f, 0.08f, false},
        {9, -0.1f, 0.5f, 0.06f, 0.06f, true},
    };
    span made = {g->body_count, g->body_count + sizeof limbs / sizeof *limbs};
    for (uint32_t i = 0; made.first + i < made.end; i++) {
        float x = limbs[i].x - 10, top = limbs[i].top, bottom = limbs[i].bottom;
        uint32_t a = made.first + limbs[i].parent;
        uint32_t b = add_capsule(g, (pose){x, (top + bottom) / 2, 0, {1, 0, 0}, 1.5708},
                                 limbs[i].radius, top - bottom, RAGDOLL_GROUP);
        g->velocities[b].linear[2] = top;
        if (i == 0)
            continue;
        b3solver_frame at = b3solver_frame_at(x, i <= 2 ? bottom : top, 0);
        if (!limbs[i].is_hinge)
            at.rotation[2] = at.rotation[3] = sqrtf(0.5f); /* x along the limb */
        b3solver_typed_joint *joint = &g->joints[g->joint_count++];
        *joint = b3solver_cone_twist_joint(a, frame_in(g, a, at), b, frame_in(g, b, at),
                                           limbs[i].is_hinge ? 0 : 0.8f, 0.4f);
        if (limbs[i].is_hinge)
            b3solver_limit_axis(joint, B3SOLVER_AXIS_ABOUT_X, 0, 2);
        joint->axes[B3SOLVER_AXIS_ABOUT_X].friction = 0.5f;
    }
    return made;
}

/* It drives along z. Returns the chassis. */
static uint32_t add_car(glue *g)
{
    uint32_t chassis = add_box(g, (pose){.x = -20, .y = 0.7}, 1.6, 0.4, 3.6, CAR_GROUP);
    for (int i = 0; i < 4; i++) {
        b3solver_frame hub =
            b3solver_frame_at(i % 2 ? -19.1f : -20.9f, WHEEL_RADIUS, i < 2 ? 1.3f : -1.3f);
        uint32_t wheel =
            add_capsule(g, (pose){.x = hub.position[0], .y = WHEEL_RADIUS, .z = hub.position[2]},
                        WHEEL_RADIUS, 0, CAR_GROUP);
        b3solver_typed_joint *joint = &g->joints[g->joint_count++];
        *joint = b3solver_wheel_joint(chassis, frame_in(g, chassis, hub), wheel,
                                      frame_in(g, wheel, hub), 40000, 4000);
        joint->axes[B3SOLVER_AXIS_ABOUT_X].target_velocity =
            CAR_SPEED / (WHEEL_RADIUS + (float)SKIN); /* where ODE puts the point */
        joint->axes[B3SOLVER_AXIS_ABOUT_X].max_force = 400;
    }
    return chassis;
}

/* ---- The run --------------------------------------------------------------------------------- */

static uint32_t count_restless(const glue *g, span bodies)
{
    uint32_t count = 0;
    for (uint32_t i = bodies.first; i < bodies.end; i++)
        count += !(g->statuses[i].flags & B3SOLVER_BODY_AT_REST);
    return count;
}

static uint32_t count_escaped(const glue *g, span pile)
{
    uint32_t count = 0;
    for (const b3solver_body *body = g->bodies + pile.first; body < g->bodies + pile.end; body++)
        count += fmaxf(fabsf(body->position[0]), fabsf(body->position[2])) > PEN_HALF_WIDTH ||
                 body->position[1] < 0.1f;
    return count;
}

/* How far any tower's top is from where it was built. */
static double worst_tower(const glue *g, span towers)
{
    double worst = 0;
    for (uint32_t tower = 0; tower < TOWERS; tower++) {
        const float *top = g->bodies[towers.first + (tower + 1) * STOREYS - 1].position;
        worst = fmax(worst,
                     hypot(hypot(top[0] - (10.0 + 3 * tower), top[2]), top[1] - (STOREYS - 0.5)));
    }
    return worst;
}

int main(int argc, char **argv)
{
    static glue g;
    dInitODE();
    glue_open(&g);
    g.space = dHashSpaceCreate(NULL);
    g.params.gravity[1] = -9.81f;
    g.params.rest_speed = 0.1f; /* ODE's points jump about where edges are nearly parallel */
    dRandSetSeed(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
    dCreatePlane(g.space, 0, 1, 0, SKIN);
    span pile = add_pile(&g), towers = add_towers(&g), ragdoll = add_ragdoll(&g);
    uint32_t car = add_car(&g), restless = 1;
    int steps = 0;
    for (; steps < LEAST_STEPS || (restless > 0 && steps < MOST_STEPS); steps++) {
        glue_step(&g);
        restless =
            count_restless(&g, pile) + count_restless(&g, towers) + count_restless(&g, ragdoll);
    }

    double lean = worst_tower(&g, towers), speed = g.velocities[car].linear[2];
    double aside = fabs(g.bodies[car].position[0] + 20.0), way = g.bodies[car].position[2];
    uint32_t escaped = count_escaped(&g, pile);
    printf("After %.1f s, %u bodies are not at rest and %u have left the pile.\n",
           steps * (double)g.params.dt, (unsigned)restless, (unsigned)escaped);
    printf("The towers' tops are within %.1f mm of their places.\n", lean * 1e3);
    printf("The car goes at %.2f m/s, and is %.2f m off its line after %.0f m.\n", speed, aside,
           way);
    b3solver_destroy(g.solver);
    dSpaceDestroy(g.space);
    dCloseODE();
    bool drives = fabs(speed - CAR_SPEED) < 0.1 && aside < 0.01 * way;
    return restless == 0 && escaped == 0 && lean < 0.02 && drives ? EXIT_SUCCESS : EXIT_FAILURE;
}
