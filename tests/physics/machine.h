/* A small engine for mechanisms: bodies that move and turn, typed joints, and balls on the ground.
 *
 * y is up, g = 10 and dt = 1/60. Bodies are numbered as they are added. */
#ifndef B3SOLVER_TESTS_MACHINE_H
#define B3SOLVER_TESTS_MACHINE_H

#include "rig.h"

#define ALONG vec(1, 0, 0)
#define ACROSS vec(0, 0, 1)
#define ORIGIN vec(0, 0, 0)

enum { MOST_PARTS = 64 };

typedef struct machine {
    b3solver *solver;
    b3solver_params params;
    uint32_t body_count, joint_count;
    vector places[MOST_PARTS];
    double radii[MOST_PARTS]; /* of the balls that meet the ground at y = 0; otherwise 0 */
    b3solver_body bodies[MOST_PARTS];
    b3solver_orientation orientations[MOST_PARTS];
    b3solver_motion velocities[MOST_PARTS], accelerations[MOST_PARTS];
    b3solver_warm_start warm_starts[MOST_PARTS];
    b3solver_typed_joint joints[MOST_PARTS];
    b3solver_joint_state states[MOST_PARTS];
    /* With this, ball joints and hinges are given as general rows, with no orientations. */
    bool as_rows;
    b3solver_row_warm_start row_warm_starts[5 * MOST_PARTS];
} machine;

/* The caller frees it. `state` holds the solver. */
machine *machine_create(void **state, double gravity);

/* A mass of 0 makes a kinematic body. */
uint32_t add_bar(machine *m, vector centre, vector sides, double mass);
uint32_t add_bob(machine *m, vector centre, double radius, double mass);
uint32_t add_wheel(machine *m, vector centre, double radius, double mass);
void turn_part(machine *m, uint32_t body, vector axis, double angle);

/* The body's frame that now lies at `place`, with its x along `axis`. */
b3solver_frame frame_of(const machine *m, uint32_t body, vector place, vector axis);

typedef b3solver_typed_joint joint_maker(uint32_t, b3solver_frame, uint32_t, b3solver_frame);
b3solver_typed_joint *add_joint(machine *m, b3solver_typed_joint joint);
b3solver_typed_joint *join(machine *m, joint_maker *make, uint32_t a, uint32_t b, vector place,
                           vector axis);

/* Sets a body moving as if it turned about `centre`. */
void set_turning(machine *m, uint32_t body, vector centre, vector angular);

/* The machine's arrays, without contacts. */
b3solver_problem machine_problem(machine *m);
void machine_step(machine *m, int steps);

typedef double machine_measure(const machine *m);
/* Steps, and returns the greatest measure after any step, or NaN if one was. */
double greatest(machine *m, int steps, machine_measure *measure);

vector velocity_of_part(const machine *m, uint32_t body);
vector spin_of_part(const machine *m, uint32_t body);
/* Where one of the body's own directions points. */
vector direction_of(const machine *m, uint32_t body, vector own);
vector angular_momentum(const machine *m);

machine_measure kinetic_energy, whole_energy, top_speed;
/* Between the frames of the joints whose three lengths are locked. */
machine_measure widest_gap;

int run_typed_joint_tests(b3solver *solver);
int run_mechanism_tests(b3solver *solver);
int run_tree_tests(b3solver *solver);
int run_vehicle_tests(b3solver *solver);
int run_spin_tests(b3solver *solver);
int run_random_machine_tests(b3solver *solver);

#endif
