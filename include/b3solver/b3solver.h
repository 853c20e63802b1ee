/* b3solver: rigid-body contacts and joints, solved on any OpenCL device or on the host.
 *
 * The library keeps no global state, prints nothing and never exits. One solver serves one thread
 * at a time; different solvers may run in different threads at once.
 *
 * A struct that starts with `size` may grow at its end in later releases. Initialise it with its
 * _INIT macro, then set fields by name, and leave `reserved` at 0. An older library refuses a field
 * that it does not know unless that is 0, and writes 0 to one that is an output.
 *
 * A call keeps no pointer that it is given, except callbacks and their `user` pointers. */
#ifndef B3SOLVER_B3SOLVER_H
#define B3SOLVER_B3SOLVER_H

#include <b3solver/joints.h>
#include <b3solver/records.h>

#include <stddef.h>
#include <stdint.h>

#define B3SOLVER_VERSION_MAJOR 1
#define B3SOLVER_VERSION_MINOR 1
#define B3SOLVER_VERSION_PATCH 0

#if defined(_WIN32) && defined(B3SOLVER_BUILDING_SHARED)
#define B3SOLVER_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define B3SOLVER_API __attribute__((visibility("default")))
#else
#define B3SOLVER_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* OpenCL's handles, declared as OpenCL declares them. The choice of OpenCL header and of
 * CL_TARGET_OPENCL_VERSION stays with the caller, who may include it before or after this one. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_event *cl_event;
typedef struct _cl_mem *cl_mem;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef struct b3solver b3solver;

/* ---- Status ---------------------------------------------------------------------------------- */

/* Later releases may add values: treat an unknown one as a failure. */
typedef enum b3solver_status {
    B3SOLVER_OK = 0,
    /* The call was refused and the caller's data is untouched. */
    B3SOLVER_ERROR_INVALID_ARGUMENT = 1,
    /* The solve ran and its outputs are written, but some records were left out: see
     * b3solver_report. */
    B3SOLVER_ERROR_BAD_RECORDS = 2,
    /* The device asked for is missing, or the call needs a device and the solver has none. */
    B3SOLVER_ERROR_NO_DEVICE = 3,
    /* The kernels did not compile. The message ends with the build log. */
    B3SOLVER_ERROR_BUILD = 4,
    /* Host or device memory ran out. The message gives the size needed. */
    B3SOLVER_ERROR_OUT_OF_MEMORY = 5,
    /* A count is past one of the B3SOLVER_MAX_* limits, or past a limit of the device. */
    B3SOLVER_ERROR_LIMIT = 6,
    /* An OpenCL call failed. The solver can be used again. */
    B3SOLVER_ERROR_OPENCL = 7,
    /* The device or queue is gone. Every later call fails in this way: destroy the solver. */
    B3SOLVER_ERROR_LOST = 8,
    /* A check or a replay found a difference. The message names the first one. */
    B3SOLVER_ERROR_MISMATCH = 9,
    /* A file could not be read or written. */
    B3SOLVER_ERROR_IO = 10,
    /* Saved data is cut, altered, foreign, or from a newer release. */
    B3SOLVER_ERROR_FORMAT = 11,
    B3SOLVER_STATUS_FORCE_32_BITS = 0x7FFFFFFF
} b3solver_status;

/* The status's name, such as "B3SOLVER_ERROR_LIMIT". Never NULL. */
B3SOLVER_API const char *b3solver_status_name(b3solver_status status);

/* A sentence on the cause of the solver's latest failure, or "". Valid until the next call on that
 * solver. Never NULL. For a failed create, see b3solver_options.error. */
B3SOLVER_API const char *b3solver_last_error(const b3solver *solver);

/* The version of the library that is linked, such as "1.1.0". */
B3SOLVER_API const char *b3solver_version(void);

/* ---- Devices --------------------------------------------------------------------------------- */

#define B3SOLVER_DEVICE_HOST 0u /* the back end in C, which needs no OpenCL platform */
#define B3SOLVER_DEVICE_CPU 1u
#define B3SOLVER_DEVICE_INTEGRATED_GPU 2u
#define B3SOLVER_DEVICE_DISCRETE_GPU 3u
#define B3SOLVER_DEVICE_OTHER 4u

typedef struct b3solver_device_info {
    uint32_t size;
    uint32_t type; /* B3SOLVER_DEVICE_* */
    uint32_t compute_units;
    /* 1 if the device has denormals and correctly rounded fma, divide and square root, and so gives
     * the same bits as the host. */
    uint32_t exact;
    uint64_t memory_bytes;
    uint64_t max_allocation_bytes;
    cl_device_id id; /* NULL for the host */
    char name[256];
    char platform[128];
    char driver[128];
} b3solver_device_info;

#define B3SOLVER_DEVICE_INFO_INIT                                                                  \
    {                                                                                              \
        sizeof(b3solver_device_info), 0, 0, 0, 0, 0, NULL, "", "", ""                              \
    }

/* The number of OpenCL devices on all platforms. With no platform it is 0, which is no failure. */
B3SOLVER_API b3solver_status b3solver_count_devices(uint32_t *count);

/* Describes OpenCL device `index`. Fails with B3SOLVER_ERROR_NO_DEVICE past the last one. */
B3SOLVER_API b3solver_status b3solver_describe_device(uint32_t index, b3solver_device_info *info);

/* ---- Creating a solver ----------------------------------------------------------------------- */

/* `allocate` returns memory aligned as malloc's is, or NULL. Both are called only from within calls
 * on the solver. The OpenCL driver's own allocations do not pass through them. */
typedef void *b3solver_allocate_fn(void *user, size_t bytes);
typedef void b3solver_release_fn(void *user, void *memory);

#define B3SOLVER_LOG_ERROR 0u
#define B3SOLVER_LOG_WARNING 1u
#define B3SOLVER_LOG_INFO 2u
typedef void b3solver_log_fn(void *user, uint32_t level, const char *message);

/* A job system. It calls task(data, i) once for each i below `count`, and returns when all have
 * returned. They may run on any threads, the calling one included, in any order, and at once or one
 * after another. A task may spin until another that has started is further on. */
typedef void b3solver_task_fn(void *data, uint32_t index);
typedef void b3solver_run_tasks_fn(void *user, uint32_t count, b3solver_task_fn *task, void *data);

#define B3SOLVER_MAX_THREADS 1024u

/* How kernels are shaped. Results are the same under each. */
#define B3SOLVER_TUNING_AUTO 0u /* by the device's type */
#define B3SOLVER_TUNING_GPU 1u  /* cooperating work-groups, a manifold a work-item */
#define B3SOLVER_TUNING_CPU 2u  /* work-groups of one, 8 or 16 manifolds a vector */

typedef struct b3solver_options {
    uint32_t size;
    uint32_t tuning; /* B3SOLVER_TUNING_* */
    /* "gpu", "cpu", "host", a device's index, or a part of its name in any case. NULL or "" takes
     * the environment variable B3SOLVER_DEVICE, and without that the first of: a discrete GPU, any
     * GPU, a CPU device, the host; one that cannot work is passed over, and the log says why. A
     * device that is asked for and missing is an error. Where none is asked for, a small solve of
     * host arrays runs on the host, which is faster and gives the same bits. Not used by
     * b3solver_create_on_queue. */
    const char *device;
    /* If not NULL, receives the cause of a failed create, cut to `error_size` bytes. */
    char *error;
    size_t error_size;
    b3solver_log_fn *log; /* optional; receives every failure in full */
    void *log_user;
    b3solver_allocate_fn *allocate; /* both or neither; the default is malloc and free */
    b3solver_release_fn *release;
    void *allocator_user;
    uint64_t memory_limit;   /* most bytes of working memory; 0 for all that the device has */
    uint32_t max_group_size; /* largest work-group to launch; 0 for the tuned sizes */
    /* 1 gives the solver's own queue profiling, so that traces hold device times. */
    uint32_t profiling;
    /* Optional: a folder, made if it is missing, where compiled kernels are kept so that later
     * solvers start at once. Processes may share it, and its files may be deleted at any time.
     * They are code, so use a folder that only the user can write. One that cannot be used costs
     * only time and a warning in the log. The path is UTF-8, on Windows too. */
    const char *program_folder;
    /* Threads for solving on the host, which change no bit of a result. They are those of
     * `run_tasks`, which then needs a count; or else OpenMP's, where 0 takes all that it has; or,
     * in a build without OpenMP, only the calling thread. A small problem uses fewer. */
    b3solver_run_tasks_fn *run_tasks;
    void *tasks_user;
    uint32_t thread_count;
    uint32_t reserved;
} b3solver_options;

#define B3SOLVER_OPTIONS_INIT                                                                      \
    {                                                                                              \
        sizeof(b3solver_options), B3SOLVER_TUNING_AUTO, NULL, NULL, 0, NULL, NULL, NULL, NULL,     \
            NULL, 0, 0, 0, NULL, NULL, NULL, 0, 0                                                  \
    }

/* Creates a solver with a context and queue of its own. `options` may be NULL. On failure *out is
 * NULL and nothing is left allocated. */
B3SOLVER_API b3solver_status b3solver_create(const b3solver_options *options, b3solver **out);

/* Creates a solver on the caller's queue, in order or out of order, and retains it. */
B3SOLVER_API b3solver_status b3solver_create_on_queue(cl_command_queue queue,
                                                      const b3solver_options *options,
                                                      b3solver **out);

/* Waits for the solver's enqueued work and releases all that it owns. NULL is harmless. */
B3SOLVER_API void b3solver_destroy(b3solver *solver);

B3SOLVER_API b3solver_status b3solver_get_device(const b3solver *solver,
                                                 b3solver_device_info *info);

/* The solver's queue, not retained for the caller; NULL on the host back end. Its context is where
 * device buffers must be created. */
B3SOLVER_API cl_command_queue b3solver_get_queue(const b3solver *solver);

/* 1 once the solver has failed with B3SOLVER_ERROR_LOST, else 0. */
B3SOLVER_API int b3solver_is_lost(const b3solver *solver);

/* ---- Parameters ------------------------------------------------------------------------------ */

#define B3SOLVER_MAX_BODIES 0x4000000u   /* 67,108,864 */
#define B3SOLVER_MAX_CONTACTS 0x4000000u /* manifolds and joints together */
#define B3SOLVER_MAX_ROWS 0x4000000u
#define B3SOLVER_MAX_SUBSTEPS 1024u
#define B3SOLVER_DEFAULT_MAX_SUBSTEPS 128u
#define B3SOLVER_MAX_ITERATIONS 65536u

/* Solve manifolds in the order given. Results still repeat, but depend on that order, and
 * duplicates are solved rather than found. */
#define B3SOLVER_FLAG_NO_SORT 0x1u
/* Batch all manifolds in one level, a launch a batch, rather than cell by cell. */
#define B3SOLVER_FLAG_GLOBAL_BATCHES 0x2u
/* Measure b3solver_report.residual, which b3solver_wait returns. It costs about one more sweep, and
 * changes no other output. */
#define B3SOLVER_FLAG_RESIDUAL 0x4u
/* Run the host version of every stage beside the device's, and fail with B3SOLVER_ERROR_MISMATCH
 * at the first stage and record that differ. Slow, and makes any call wait for the device. */
#define B3SOLVER_FLAG_CHECK 0x8u
/* Apply the pose changes in place. The problem's `bodies` and any `orientations` are then written,
 * although they are declared const: positions, rotations, and the inverse inertia of a body that
 * has no principal one and no locked axis. Not for the entry points of bullet3.h. */
#define B3SOLVER_FLAG_MOVE_BODIES 0x10u

/* Every float must be finite and, but for gravity, not negative; `dt` and `cell_size` must be 0 or
 * from 1e-12 to 1e12. Anything else is refused, as are unknown flags. */
typedef struct b3solver_params {
    uint32_t size;
    uint32_t flags; /* B3SOLVER_FLAG_* */
    /* The step, s. At 0, velocities and warm starts stay as they are and other outputs say that
     * nothing moved. */
    float dt;
    /* The least substeps, 1 or more. Each island of touching or jointed bodies takes as many as its
     * loads need, up to `max_substeps`. */
    uint32_t substeps;
    /* Sweeps there and back, both before and after the bodies move in a substep. 0 chooses: 1 with
     * several substeps, 4 with one. */
    uint32_t iterations;
    /* m/s^2, added to each body's own acceleration along the axes where it has inverse mass. */
    float gravity[3];
    /* Contacts and rigid rows are as stiff as the substeps allow, unless one of these makes them
     * springs. A damping ratio of 0 chooses; one without a frequency gets a sixth of the least
     * substeps' rate for contacts, and a quarter for rows. */
    float contact_hertz;
    float contact_damping_ratio;
    float joint_hertz;
    float joint_damping_ratio;
    /* m/s at which overlap resolves, at most. Bodies that cannot turn are taken to reach as far as
     * this goes in 1/6 s. */
    float max_push_speed;
    float bounce_threshold; /* m/s; slower impacts do not bounce */
    /* Side of the cells that group the work, m: best at 4 to 6 times the distance between touching
     * bodies. It changes the order of solving, and so the bits. 0 chooses it from the data at each
     * solve, and puts a small problem in one huge cell: see b3solver_report.cell_size. */
    float cell_size;
    uint32_t reserved;
    /* Bounds the cost of a step; equal to `substeps`, it fixes the count. 0 chooses
     * B3SOLVER_DEFAULT_MAX_SUBSTEPS or `substeps`, whichever is more; but one substep with
     * `contact_hertz` at 0 stays one, which is plain projected Gauss-Seidel. */
    uint32_t max_substeps;
    /* For b3solver_body_status: a body is still while no part of it is faster than `rest_speed`,
     * and an island is at rest after `rest_time` of that. 0 chooses 0.05 m/s, and 0.5 s. */
    float rest_speed, rest_time;
} b3solver_params;

#define B3SOLVER_PARAMS_INIT                                                                       \
    {                                                                                              \
        sizeof(b3solver_params), 0, 1.0f / 60.0f, 4, 0, {0.0f, 0.0f, 0.0f}, 0.0f, 0.0f, 0.0f,      \
            0.0f, 3.0f, 1.0f, 0.0f, 0, 0, 0.0f, 0.0f                                               \
    }

/* ---- Solving --------------------------------------------------------------------------------- */

/* One step's input and output, in host arrays. All are the caller's, are indexed in the caller's
 * order, and are aligned to 4 bytes. One that is written must overlap no other. An optional array
 * may be NULL, as may one whose count is 0. Unless the cache is on, the solver remembers nothing of
 * them: a solve is a pure function of params and problem. */
typedef struct b3solver_problem {
    uint32_t size;
    uint32_t body_count;
    uint32_t contact_count;
    uint32_t joint_count;
    uint32_t row_count;
    uint32_t reserved;

    /* One a body. */
    const b3solver_body *bodies;
    b3solver_motion *velocities;          /* in and out */
    const b3solver_motion *accelerations; /* optional; from forces and torques */
    /* Optional. Bodies with different ids are kept in different cells, so worlds may share
     * coordinates. With a fixed cell_size and each world's bodies consecutive, a world's bits
     * depend neither on the other worlds nor on its place among them. */
    const uint32_t *world_ids;
    b3solver_pose_change *pose_changes; /* optional, out */

    /* One a manifold. */
    const b3solver_contact *contacts;
    const b3solver_surface *surfaces; /* optional */
    b3solver_warm_start *warm_starts; /* optional, in and out */
    b3solver_impulse *impulses;       /* optional, out */

    const b3solver_joint *joints;

    /* One a row. */
    const b3solver_row *rows;
    b3solver_row_warm_start *row_warm_starts; /* optional, in and out */
    float *row_impulses;                      /* optional, out: over the whole step */

    /* Optional, one a body. Without it every body's own axes are the world's. */
    const b3solver_orientation *orientations;

    /* One a typed joint: see joints.h. */
    const b3solver_typed_joint *typed_joints;
    b3solver_joint_state *joint_states; /* optional, in and out */
    uint32_t typed_joint_count;
    uint32_t reserved2;

    /* Optional, one a body: names for the cache that last while indices change. Those of a world
     * differ from each other and from B3SOLVER_NO_BODY. Without it they are the indices. */
    const uint32_t *body_ids;
    b3solver_body_status *body_statuses; /* optional, in and out, one a body */
    const b3solver_material *materials;  /* optional, one a manifold */
    /* Optional, one record. The counts above are then capacities, and these say how many records
     * are in use. The bits are those of a call with these counts. Records past a capacity are
     * reported as left out, with B3SOLVER_CAUSE_CAPACITY. */
    const b3solver_counts *counts;
} b3solver_problem;

#define B3SOLVER_PROBLEM_INIT                                                                      \
    {                                                                                              \
        sizeof(b3solver_problem), 0, 0, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,   \
            NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL           \
    }

/* Where each array starts in its buffer, in bytes: a multiple of 16, or of 4 for an array of single
 * words, and less than 16 GiB. Arrays may share a buffer. */
typedef struct b3solver_offsets {
    uint32_t size;
    uint32_t reserved;
    uint64_t bodies, velocities, accelerations, world_ids, pose_changes;
    uint64_t contacts, surfaces, warm_starts, impulses;
    uint64_t joints, rows, row_warm_starts, row_impulses;
    uint64_t orientations, typed_joints, joint_states;
    uint64_t body_ids, body_statuses, materials, counts;
} b3solver_offsets;

#define B3SOLVER_OFFSETS_INIT                                                                      \
    {                                                                                              \
        sizeof(b3solver_offsets), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0    \
    }

/* The same problem in buffers of the solver's context. Inputs may be read-only. Outputs must be
 * read-write, since kernels add to them. */
typedef struct b3solver_device_problem {
    uint32_t size;
    uint32_t body_count;
    uint32_t contact_count;
    uint32_t joint_count;
    uint32_t row_count;
    uint32_t reserved;
    cl_mem bodies;
    cl_mem velocities;
    cl_mem accelerations;
    cl_mem world_ids;
    cl_mem pose_changes;
    cl_mem contacts;
    cl_mem surfaces;
    cl_mem warm_starts;
    cl_mem impulses;
    cl_mem joints;
    cl_mem rows;
    cl_mem row_warm_starts;
    cl_mem row_impulses;
    cl_mem orientations;
    cl_mem typed_joints;
    cl_mem joint_states;
    uint32_t typed_joint_count;
    uint32_t reserved2;
    cl_mem body_ids;
    cl_mem body_statuses;
    cl_mem materials;
    cl_mem counts;
    const b3solver_offsets *offsets; /* NULL if every array starts its buffer */
} b3solver_device_problem;

#define B3SOLVER_DEVICE_PROBLEM_INIT                                                               \
    {                                                                                              \
        sizeof(b3solver_device_problem), 0, 0, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL,  \
            NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL,    \
            NULL                                                                                   \
    }

/* Solves one step and returns when the outputs are written. `params` may be NULL for the defaults.
 *
 * Bad arguments are refused with nothing written. Bad records (see B3SOLVER_CAUSE_*) are left out,
 * the rest is solved, and the call returns B3SOLVER_ERROR_BAD_RECORDS. A body that is left out
 * keeps its velocity, does not move, and takes its manifolds and joints out with it. A manifold or
 * joint that is left out gets zero impulses and a zero warm start. */
B3SOLVER_API b3solver_status b3solver_solve_contacts(b3solver *solver,
                                                     const b3solver_params *params,
                                                     const b3solver_problem *problem);

/* Enqueues one step after the events in `wait_list`, and flushes the queue. It does not wait for
 * the device. If `done` is not NULL it receives an event, which the caller releases, that completes
 * when the outputs are written; if the call fails it receives NULL. The structs may be reused as
 * soon as the call returns, the buffers' contents only after that event. Bad records are treated as
 * above and reported by b3solver_wait. The host back end fails with B3SOLVER_ERROR_NO_DEVICE. */
B3SOLVER_API b3solver_status b3solver_enqueue_contacts(b3solver *solver,
                                                       const b3solver_params *params,
                                                       const b3solver_device_problem *problem,
                                                       uint32_t wait_count,
                                                       const cl_event *wait_list, cl_event *done);

#define B3SOLVER_RECORD_NONE 0u
#define B3SOLVER_RECORD_BODY 1u
#define B3SOLVER_RECORD_CONTACT 2u
#define B3SOLVER_RECORD_JOINT 3u
#define B3SOLVER_RECORD_TYPED_JOINT 4u
#define B3SOLVER_RECORD_ROW 5u /* only with B3SOLVER_CAUSE_CAPACITY */

/* Why a record was left out. Later releases may add causes and kinds of record. */
#define B3SOLVER_CAUSE_NONE 0u
#define B3SOLVER_CAUSE_NOT_FINITE 1u    /* a NaN or infinity, in it or in its side arrays */
#define B3SOLVER_CAUSE_NEGATIVE_MASS 2u /* inverse mass, or inertia not positive semi-definite */
#define B3SOLVER_CAUSE_BODY_INDEX 3u    /* a body index out of range */
#define B3SOLVER_CAUSE_SAME_BODY 4u     /* a body against itself */
#define B3SOLVER_CAUSE_BAD_BODY 5u      /* one of its bodies was left out */
#define B3SOLVER_CAUSE_POINT_COUNT 6u   /* outside 0 to 4 */
#define B3SOLVER_CAUSE_NORMAL 7u        /* shorter than 0.5 or longer than 2 */
#define B3SOLVER_CAUSE_MATERIAL 8u      /* a value of it, its surface or material out of range */
#define B3SOLVER_CAUSE_DUPLICATE 9u     /* the same in every used field as an earlier manifold */
#define B3SOLVER_CAUSE_ROW_RANGE 10u    /* rows out of range, too many, or shared between joints */
#define B3SOLVER_CAUSE_ROW_VALUE 11u    /* bounds, softness, flags or `reserved` out of range */
#define B3SOLVER_CAUSE_OVERFLOW 12u     /* finite input gave a body a result that is not finite */
#define B3SOLVER_CAUSE_ROTATION 13u     /* a quaternion whose length is not within 1% of 1 */
#define B3SOLVER_CAUSE_LIMITS 14u       /* crossed limits, or a cone that cannot be */
#define B3SOLVER_CAUSE_VALUE 15u /* another field of a typed joint or orientation out of range */
#define B3SOLVER_CAUSE_CAPACITY                                                                    \
    16u /* b3solver_counts has more records than the problem has room for */

/* What happened in the latest solve. */
typedef struct b3solver_report {
    uint32_t size;
    uint32_t bad_bodies; /* how many of each were left out */
    uint32_t bad_contacts;
    uint32_t bad_joints; /* typed or of rows */
    /* The first record left out, in the order of the kinds and then by index. */
    uint32_t first_bad_kind; /* B3SOLVER_RECORD_* */
    uint32_t first_bad_index;
    uint32_t first_bad_cause; /* B3SOLVER_CAUSE_* */
    /* With B3SOLVER_FLAG_RESIDUAL, the greatest speed at which a contact point still closes faster
     * than its gap allows, m/s; joints are not measured. Otherwise 0. */
    float residual;
    /* The one used, m. Where it was left to the solver, a problem small enough for one work-group
     * (now up to 1,280 manifolds and joints) reports 1e9. */
    float cell_size;
    uint32_t global_count;   /* manifolds and joints that fitted no cell */
    uint32_t global_batches; /* the batches that those needed */
    uint32_t crowded_bodies; /* bodies with so many contacts that their mass was split */
    uint32_t launches;       /* kernels enqueued */
    uint32_t reserved;
    uint64_t memory_bytes; /* working memory now held, on the device or on the host back end */
    uint32_t substeps;     /* the most that any island took; 0 from a Bullet3 entry point */
    /* Those whose loads needed more than `max_substeps`, and so give more. */
    uint32_t capped_islands;
    /* 1 if the latest solve left nothing out, and the bad records are those of an earlier one. */
    uint32_t bad_earlier;
    /* 1 if a solve that was enqueued since the last wait had to cut impacts short, so that a
     * display's watchdog would not reset the GPU. Its bits then differ from other devices'. */
    uint32_t hurried;
} b3solver_report;

#define B3SOLVER_REPORT_INIT                                                                       \
    {                                                                                              \
        sizeof(b3solver_report), 0, 0, 0, 0, 0, 0, 0.0f, 0.0f, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0        \
    }

/* Waits for the latest solve, if it is still running, and returns its status: B3SOLVER_OK,
 * B3SOLVER_ERROR_BAD_RECORDS or a failure of the device. If that solve was clean, it reports the
 * first with bad records that was enqueued since the last wait. `report` may be NULL. */
B3SOLVER_API b3solver_status b3solver_wait(b3solver *solver, b3solver_report *report);

/* ---- Warm-start cache ------------------------------------------------------------------------ */

/* With the cache on, a solve that is given no `warm_starts` starts from the forces of the last such
 * solve. The cache lies on the solver's device and makes no call wait.
 *
 * A manifold inherits from the old one with the same world, body ids and children, in either order,
 * and a normal within 25 degrees. Each point inherits from the nearest old one, and new points
 * share the force of those that are gone. The order of the manifolds does not matter. A pair that
 * misses a solve starts cold, as do more than 64 manifolds with the same bodies and children.
 *
 * `enabled` is 1 or 0. The cache is off at first; turning it off empties it and frees its memory,
 * about 250 bytes a manifold. While it is on, a capacity includes it. */
B3SOLVER_API b3solver_status b3solver_enable_cache(b3solver *solver, int enabled);

/* These forget all forces, or those of one world. A kernel does so with B3SOLVER_BODY_RESET. */
B3SOLVER_API b3solver_status b3solver_clear_cache(b3solver *solver);
B3SOLVER_API b3solver_status b3solver_clear_cached_world(b3solver *solver, uint32_t world_id);

/* Sets *bytes to the size of the saved cache. Unless `data` is NULL, it also saves the cache there,
 * refusing if `capacity` is less than that. It waits for the device. The form is checksummed,
 * versioned and the same on every device, so it may be written to a file. */
B3SOLVER_API b3solver_status b3solver_save_cache(b3solver *solver, void *data, size_t capacity,
                                                 size_t *bytes);

/* Turns the cache on, with saved contents: later solves have the bits that they had after the save.
 * `bytes` is the size that the save gave. It waits for the device. Damaged data fails with
 * B3SOLVER_ERROR_FORMAT and leaves the cache as it was. */
B3SOLVER_API b3solver_status b3solver_restore_cache(b3solver *solver, const void *data,
                                                    size_t bytes);

/* ---- Memory ---------------------------------------------------------------------------------- */

#define B3SOLVER_USE_HOST_ARRAYS 0x1u /* b3solver_solve_contacts, which copies the problem */
#define B3SOLVER_USE_SURFACES 0x2u
#define B3SOLVER_USE_IMPULSES 0x4u
#define B3SOLVER_USE_BULLET3 0x8u /* the entry points of bullet3.h rather than the native ones */
#define B3SOLVER_USE_ORIENTATIONS 0x10u
#define B3SOLVER_USE_MATERIALS 0x20u
#define B3SOLVER_USE_BODY_STATUSES 0x40u /* or B3SOLVER_FLAG_MOVE_BODIES */

/* The largest problem to be solved. */
typedef struct b3solver_capacity {
    uint32_t size;
    uint32_t uses; /* B3SOLVER_USE_* */
    uint32_t body_count;
    uint32_t contact_count;
    uint32_t joint_count;
    uint32_t row_count;
    uint32_t typed_joint_count;
} b3solver_capacity;

#define B3SOLVER_CAPACITY_INIT                                                                     \
    {                                                                                              \
        sizeof(b3solver_capacity), 0, 0, 0, 0, 0, 0                                                \
    }

/* The working memory that this solver needs for such a problem. Allocates nothing. */
B3SOLVER_API b3solver_status b3solver_query_memory(b3solver *solver,
                                                   const b3solver_capacity *capacity,
                                                   uint64_t *bytes);

/* Allocates it now, so that no solve within the capacity allocates, and builds the kernels for a
 * problem that has all of it. Without this, both happen on demand. Memory never shrinks. */
B3SOLVER_API b3solver_status b3solver_reserve(b3solver *solver, const b3solver_capacity *capacity);

/* Host memory that the device copies at full speed. Fill it directly and use it, or parts of it, as
 * the arrays of a b3solver_problem. It is aligned to 16 bytes and lasts until it is freed or the
 * solver is destroyed. */
B3SOLVER_API b3solver_status b3solver_alloc_staging(b3solver *solver, size_t bytes, void **memory);

/* NULL is harmless. Memory that did not come from this solver is refused. */
B3SOLVER_API b3solver_status b3solver_free_staging(b3solver *solver, void *memory);

/* ---- Tracing --------------------------------------------------------------------------------- */

/* One kernel launch, or one stage of the host back end. The library owns it, and may add fields at
 * its end. Its strings last as long as the library is loaded. */
typedef struct b3solver_launch_info {
    const char *stage;
    const char *kernel;
    uint64_t start_ns; /* from an arbitrary origin */
    uint64_t end_ns;
    uint32_t group_count;
    uint32_t group_size;
} b3solver_launch_info;

typedef void b3solver_trace_fn(void *user, const b3solver_launch_info *launch);

/* Reports every launch to `trace`, in order, before the call that made it returns; NULL stops. A
 * traced call waits for the device. Times are the device's where the queue has profiling; otherwise
 * the host waits for each launch and times that. `trace` must not call the solver. */
B3SOLVER_API b3solver_status b3solver_set_trace(b3solver *solver, b3solver_trace_fn *trace,
                                                void *user);

#ifdef __cplusplus
}
#endif

#endif
