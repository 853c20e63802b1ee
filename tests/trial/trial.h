/* A problem that owns its arrays and can go through any entry point, so that one test
 * serves all. */
#ifndef B3SOLVER_TESTS_TRIAL_H
#define B3SOLVER_TESTS_TRIAL_H

#include "pipeline/job.h"
#include "support.h"

#include <b3solver/bullet3.h>

/* `host` always holds the arrays. While `on_device` is set, `device` holds copies. */
typedef solve_job trial;

#define BODIES(t) ((b3solver_body *)(t)->host[ARRAY_BODIES])
#define VELOCITIES(t) ((b3solver_motion *)(t)->host[ARRAY_VELOCITIES])
#define CONTACTS(t) ((b3solver_contact *)(t)->host[ARRAY_CONTACTS])
#define SURFACES(t) ((b3solver_surface *)(t)->host[ARRAY_SURFACES])
#define JOINTS(t) ((b3solver_joint *)(t)->host[ARRAY_JOINTS])
#define ROWS(t) ((b3solver_row *)(t)->host[ARRAY_ROWS])
#define ORIENTATIONS(t) ((b3solver_orientation *)(t)->host[ARRAY_ORIENTATIONS])
#define TYPED_JOINTS(t) ((b3solver_typed_joint *)(t)->host[ARRAY_TYPED_JOINTS])
#define JOINT_STATES(t) ((b3solver_joint_state *)(t)->host[ARRAY_JOINT_STATES])
#define STATUSES(t) ((b3solver_body_status *)(t)->host[ARRAY_BODY_STATUSES])
#define MATERIALS(t) ((b3solver_material *)(t)->host[ARRAY_MATERIALS])
#define BULLET3_BODIES(t) ((b3solver_bullet3_body *)(t)->host[ARRAY_BULLET3_BODIES])
#define BULLET3_CONTACTS(t) ((b3solver_bullet3_contact *)(t)->host[ARRAY_BULLET3_CONTACTS])

/* One of the bench's scenes, shuffled, with every optional array of the native entry points. */
trial trial_native(const char *name, uint32_t size);
trial trial_bullet3(const char *name, uint32_t size);

/* The same from any scene, which this destroys. */
struct b3solver_scene;
trial trial_take_scene(struct b3solver_scene *scene, bool bullet3);

/* A small problem of separate islands on one ground, which is body 0. The native one has joints. */
trial trial_islands(bool bullet3, uint32_t count);

trial trial_copy(const trial *original);
void trial_free(trial *t);

/* With zeros if `contents` is NULL. */
void trial_give_array(trial *t, caller_array array, const void *contents);

void *trial_record(const trial *t, caller_array array, uint32_t index);

b3solver_problem trial_problem(const trial *t);
b3solver_device_problem trial_device_problem(const trial *t);

/* Move the trial into buffers and back. On the host back end they do nothing. */
void trial_upload(b3solver *solver, trial *t);
void trial_download(b3solver *solver, trial *t);

/* Calls the entry point that suits the trial and where its arrays are, and nothing else. */
b3solver_status trial_call(b3solver *solver, const trial *t);

/* Solves in buffers or in host arrays, waits, and returns the outcome. `report` may be NULL. */
b3solver_status trial_solve(b3solver *solver, trial *t, bool in_buffers, b3solver_report *report);

/* A solved copy, from the host back end. */
trial trial_solved(const trial *input);

/* Fails the test, naming the record, unless all arrays have the same bits. */
#define assert_trials_equal(a, b) trial_expect_equal(a, b, __FILE__, __LINE__)
void trial_expect_equal(const trial *a, const trial *b, const char *file, int line);

/* Numbers the four entry points, for loops. */
enum { ENTRY_POINTS = 4 };
#define IS_BULLET3(entry) ((entry) >= 2)
#define IN_BUFFERS(entry) ((entry) % 2 == 1)

/* A cmocka group's state: a solver on the device under test, and one on the host back end. */
typedef struct solver_pair {
    b3solver *device, *host;
} solver_pair;

int trial_setup_pair(void **state);
int trial_teardown_pair(void **state);

/* A new queue in the solver's context. Skips the test if the device has no such queues. */
cl_command_queue trial_out_of_order_queue(const b3solver *solver);

/* An allocator that counts, and can refuse. It must outlast the solver. */
typedef struct counted_memory {
    uint64_t calls, live;
    uint64_t refuse_call; /* counted from 1; 0 for none */
    size_t refuse_above;  /* bytes; 0 for no limit */
    bool refused;
} counted_memory;

void trial_count_memory(b3solver_options *options, counted_memory *memory);

/* A log that keeps all that it is sent, until it is full. */
typedef struct kept_log {
    char text[16384];
} kept_log;

void trial_keep_log(b3solver_options *options, kept_log *log);

#endif
