/* b3solver under ODE's collision detection. Bodies are numbered in the order in which they come. */
#ifndef ODE_GLUE_H
#define ODE_GLUE_H

#include <b3solver/manifolds.h>

#include <ode/ode.h>

enum { MAX_BODIES = 1024, MAX_JOINTS = 64, MAX_POINTS = 16384 };

/* ODE reports only what overlaps. So make every shape larger by this on each side: the solver then
 * hears of a contact while there is still a gap. */
#define SKIN 0.02

/* Start from zeros. */
typedef struct glue {
    b3solver *solver;
    b3solver_params params;
    dSpaceID space; /* the caller's */
    uint32_t body_count, joint_count, point_count;
    dGeomID shapes[MAX_BODIES];
    b3solver_body bodies[MAX_BODIES];
    b3solver_orientation orientations[MAX_BODIES];
    b3solver_motion velocities[MAX_BODIES];
    b3solver_body_status statuses[MAX_BODIES];
    b3solver_typed_joint joints[MAX_JOINTS];
    b3solver_joint_state joint_states[MAX_JOINTS];
    b3solver_raw_point points[MAX_POINTS];
    b3solver_contact contacts[MAX_POINTS];
} glue;

/* These end the program if they fail. The caller destroys `solver`. */
void glue_open(glue *g);
void glue_step(glue *g);

/* The shape is in `space`, where the body starts, and `mass` is about its centre and own axes. A
 * shape that is given no body is fixed. */
uint32_t glue_add_body(glue *g, dGeomID shape, const dMass *mass);

#endif
