/* A small problem that is built by hand and stepped through the public API.
 *
 * Unless a test says otherwise: y is up, g = 10, dt = 1/60, friction 0.5, no restitution, no gap.
 * Normals and anchors stay as they were made, and separations follow the bodies. */
#ifndef B3SOLVER_TESTS_RIG_H
#define B3SOLVER_TESTS_RIG_H

#include "scenes/vector.h"
#include "support.h"

#define GROUND B3SOLVER_NO_BODY
#define G 10.0
#define DT (1.0 / 60.0)
#define WEIGHT_IMPULSE (G * DT) /* of 1 kg */
#define PI 3.14159265358979323846
#define UP vec(0, 1, 0)
#define NO_SPIN vec(0, 0, 0)

/* The tolerances follow from the defaults in docs/physics.md. */
#define SUBSTEP (DT / 4)
/* The most that a contact of a unit cube gives, and the overlap that it is left besides. */
#define GIVE (0.004 * 0.5)
#define SLOP (0.0002 * 0.5)
/* The share of an error that a step pushes out. */
#define PUSH_SHARE 0.185
/* For a result of size 1 that is exact but for a few hundred float operations. */
#define ROUNDING 2e-5

typedef struct rig {
    b3solver *solver;
    b3solver_params params;
    uint32_t body_count, contact_count, joint_count, row_count, capacity;
    bool has_surfaces, has_materials;
    bool through_bullet3; /* as a Bullet3 program would step it, with the cache if that is on */
    b3solver_body *bodies;
    b3solver_motion *velocities, *accelerations;
    b3solver_pose_change *changes;
    vector *travels; /* of each body, over all steps */
    b3solver_contact *contacts;
    b3solver_surface *surfaces;
    b3solver_material *materials;
    b3solver_warm_start *warm_starts;
    b3solver_impulse *impulses;
    b3solver_joint *joints;
    b3solver_row *rows;
    b3solver_row_warm_start *row_warm_starts;
    float *row_impulses;
} rig;

/* `state` holds the solver. `capacity` is the most records of any one kind. */
rig rig_create(void **state, uint32_t capacity);
void rig_destroy(rig *r);

/* Each returns the new record's index. A mass of 0 makes a kinematic body. */
uint32_t add_box(rig *r, vector position, vector sides, double mass);
uint32_t add_cube(rig *r, vector position); /* side 1, mass 1 */
uint32_t add_ball(rig *r, vector position, double radius, double mass);

/* One point, `reach` from A's centre against the normal. */
uint32_t add_point(rig *r, uint32_t a, uint32_t b, vector normal, double reach);
/* Four points around that one, at plus and minus `along` and `across`. */
uint32_t add_face(rig *r, uint32_t a, uint32_t b, double reach, vector along, vector across);
/* The four bottom corners of unit cube `a`. */
uint32_t add_base(rig *r, uint32_t a, uint32_t b);
/* `count` cubes on the ground, bottom first; manifold i is under cube i. */
void add_stack(rig *r, vector foot, uint32_t count);
/* Likewise, of diameter 1 and mass 1, over the origin. */
void add_column_of_balls(rig *r, uint32_t count);
/* A joint of one rigid, unbounded row on the centres' relative motion along `axis`. */
uint32_t add_link(rig *r, uint32_t a, uint32_t b, vector axis);

/* A joint of rigid, unbounded rows: three that pin the bodies together at `place`, and with `turns`
 * three more that hold their rotation. Returns the first row. */
uint32_t add_pin(rig *r, uint32_t a, uint32_t b, vector place, bool turns);

void set_gap(rig *r, uint32_t contact, double gap);
/* Makes A into B and B into A, in a manifold that has not been solved yet. */
void swap_bodies(rig *r, uint32_t contact);
void set_velocity(rig *r, uint32_t body, vector linear, vector angular);

b3solver_problem rig_problem(const rig *r);
/* Fails the test unless every solve succeeds. */
void rig_step(rig *r, int steps);

vector linear_of(const rig *r, uint32_t body);
vector angular_of(const rig *r, uint32_t body);
/* The manifold's normal impulse over the latest step. */
double impulse_of(const rig *r, uint32_t contact);

/* Of the bodies that have mass, whose inertia is diagonal. */
typedef struct totals {
    double kinetic, potential; /* the latter of gravity alone */
    vector momentum, spin;     /* the latter about the origin */
} totals;

totals totals_of(const rig *r);
double fastest_speed(const rig *r);
/* The latest solve's. */
b3solver_report report_of(const rig *r);

/* A horizontal unit vector. */
vector heading(double degrees);

/* These fail on a NaN too. */
#define assert_near(value, expected, tolerance)                                                    \
    expect_near(value, expected, tolerance, #value, __FILE__, __LINE__)
#define assert_vector(value, expected, tolerance)                                                  \
    expect_near(vec_length(vec_sub(value, expected)), 0, tolerance, "the error of " #value,        \
                __FILE__, __LINE__)
#define assert_still(r, body, tolerance)                                                           \
    expect_near(vec_length(linear_of(r, body)) + vec_length(angular_of(r, body)), 0, tolerance,    \
                "the speed of " #body, __FILE__, __LINE__)

void expect_near(double value, double expected, double tolerance, const char *what,
                 const char *file, int line);

/* Each runs one file's tests on `solver`, and returns how many failed. */
int run_impact_tests(b3solver *solver);
int run_friction_tests(b3solver *solver);
int run_material_tests(b3solver *solver);
int run_load_tests(b3solver *solver);
int run_crowd_tests(b3solver *solver);
int run_body_tests(b3solver *solver);
int run_joint_tests(b3solver *solver);
int run_convergence_tests(b3solver *solver);
int run_energy_tests(b3solver *solver);
int run_substep_tests(b3solver *solver);
int run_heap_tests(b3solver *solver);

#define CASE(test) cmocka_unit_test_prestate(test, solver)

#endif
