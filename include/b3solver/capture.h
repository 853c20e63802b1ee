/* Saves a whole solve, or one kernel launch, and runs it again on any device.
 *
 *     b3solver_capture_next_solve(solver);
 *     b3solver_solve_contacts(solver, &params, &problem);
 *     if (b3solver_take_capture(solver, &capture) == B3SOLVER_OK)
 *         b3solver_save_capture(solver, capture, "step.b3c");
 *     b3solver_free_capture(capture);
 *
 * With no change to a program, the environment variable B3SOLVER_CAPTURE names a file to save a
 * solve to, and B3SOLVER_CAPTURE_AT chooses the solve: see docs/capture.md, which also has the file
 * format.
 *
 * A call that is being captured waits for the device, and so for the events in its wait list. A
 * capture that fails changes neither the solve's result nor its status. */
#ifndef B3SOLVER_CAPTURE_H
#define B3SOLVER_CAPTURE_H

#include <b3solver/b3solver.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A solve or a launch, in host memory. It never changes, so threads and solvers may share it. Its
 * memory comes from the allocator of the solver that made or loaded it. It may outlive that solver,
 * but not the allocator. */
typedef struct b3solver_capture b3solver_capture;

/* ---- Capturing ------------------------------------------------------------------------------- */

/* Captures the next solve whose arguments are accepted, through whichever entry point. Replaces an
 * earlier request, and drops a capture that was not taken. */
B3SOLVER_API b3solver_status b3solver_capture_next_solve(b3solver *solver);

/* The same for one launch of `kernel`, named as in b3solver_launch_info, after passing over `skip`
 * launches of it. A NULL `kernel` counts every launch. The host back end has no launches and fails
 * with B3SOLVER_ERROR_NO_DEVICE. */
B3SOLVER_API b3solver_status b3solver_capture_next_launch(b3solver *solver, const char *kernel,
                                                          uint32_t skip);

/* Ends the request and hands over its capture, which the caller frees. Otherwise *out is NULL and
 * the status is that with which capturing failed, or B3SOLVER_ERROR_INVALID_ARGUMENT if no such
 * solve or launch has happened. */
B3SOLVER_API b3solver_status b3solver_take_capture(b3solver *solver, b3solver_capture **out);

/* NULL is harmless. */
B3SOLVER_API void b3solver_free_capture(b3solver_capture *capture);

/* ---- Saving and loading ---------------------------------------------------------------------- */

/* Writes a new file beside `path` and then renames it, so that a write which fails or is killed
 * leaves the old file whole. Paths are UTF-8, on Windows too. */
B3SOLVER_API b3solver_status b3solver_save_capture(b3solver *solver,
                                                   const b3solver_capture *capture,
                                                   const char *path);

/* A cut, altered, foreign, newer or inconsistent file fails with B3SOLVER_ERROR_FORMAT before
 * memory is allocated for it. On failure *out is NULL. */
B3SOLVER_API b3solver_status b3solver_load_capture(b3solver *solver, const char *path,
                                                   b3solver_capture **out);

/* The same from a file's bytes, which are copied and need no alignment. */
B3SOLVER_API b3solver_status b3solver_decode_capture(b3solver *solver, const void *data,
                                                     size_t bytes, b3solver_capture **out);

/* ---- Looking inside -------------------------------------------------------------------------- */

#define B3SOLVER_CAPTURE_SOLVE 1u
#define B3SOLVER_CAPTURE_LAUNCH 2u

/* Pointers last as long as the capture. Fields of the other kind of capture are 0 or "". */
typedef struct b3solver_capture_info {
    uint32_t size;
    uint32_t kind;    /* B3SOLVER_CAPTURE_* */
    const void *data; /* the bytes of its file */
    size_t bytes;
    const char *version; /* of the library that made it */
    const char *device;  /* that it ran on */
    const char *driver;
    uint32_t item_count; /* see b3solver_get_capture_item */

    /* A solve. */
    uint32_t bullet3;   /* 1 if it came through a Bullet3 entry point */
    uint32_t on_device; /* 1 if its arrays were device buffers */
    /* How it ended. Unless B3SOLVER_OK or B3SOLVER_ERROR_BAD_RECORDS, no outputs were saved. */
    b3solver_status status;
    uint32_t body_count;
    uint32_t contact_count;
    uint32_t joint_count;
    uint32_t row_count;
    int32_t static_index;
    uint32_t reserved;

    /* A launch. */
    const char *kernel;
    uint32_t group_count;
    uint32_t group_size;

    /* A solve, again. */
    uint32_t typed_joint_count;
    uint32_t reserved2;
} b3solver_capture_info;

#define B3SOLVER_CAPTURE_INFO_INIT                                                                 \
    {                                                                                              \
        sizeof(b3solver_capture_info), 0, NULL, 0, NULL, NULL, NULL, 0, 0, 0, B3SOLVER_OK, 0, 0,   \
            0, 0, 0, 0, NULL, 0, 0, 0, 0                                                           \
    }

B3SOLVER_API b3solver_status b3solver_describe_capture(const b3solver_capture *capture,
                                                       b3solver_capture_info *info);

/* The parameters of a captured solve. `params` must be initialised, for its size. */
B3SOLVER_API b3solver_status b3solver_get_capture_params(const b3solver_capture *capture,
                                                         b3solver_params *params);

/* One array of a solve, or one argument of a launch. */
typedef struct b3solver_capture_item {
    uint32_t size;
    uint32_t record_bytes; /* 1 for a launch's arguments */
    /* A field of b3solver_problem or a parameter of b3solver_solve_contacts_bullet3, such as
     * "velocities"; for a launch "buffer" or "constant". */
    const char *name;
    size_t bytes;
    const void *before; /* NULL for an array that is only written */
    const void *after;  /* NULL for one that is only read, and for a constant */
} b3solver_capture_item;

#define B3SOLVER_CAPTURE_ITEM_INIT                                                                 \
    {                                                                                              \
        sizeof(b3solver_capture_item), 0, NULL, 0, NULL, NULL                                      \
    }

/* `index` is below item_count. For a launch it is the argument's position. */
B3SOLVER_API b3solver_status b3solver_get_capture_item(const b3solver_capture *capture,
                                                       uint32_t index, b3solver_capture_item *item);

/* ---- Replaying ------------------------------------------------------------------------------- */

/* Where the arrays of a replayed solve lie. The host back end always takes host arrays. */
#define B3SOLVER_REPLAY_AS_CAPTURED 0u
#define B3SOLVER_REPLAY_HOST_ARRAYS 1u
#define B3SOLVER_REPLAY_DEVICE_BUFFERS 2u

/* Runs the capture once from its saved inputs, waits, and compares the result with the saved one.
 * It returns B3SOLVER_OK if they agree bit for bit, bad records included, and otherwise
 * B3SOLVER_ERROR_MISMATCH with a message that names the first array and record, or argument and
 * byte, that differ. After a solve, b3solver_wait gives its report.
 *
 * With either status, two optional outputs are written. `elapsed_ns` is the time from the start of
 * the solve or launch to its end, without setting up the inputs or comparing. `outcome` is a new
 * capture, which the caller frees, of what happened this time.
 *
 * A launch runs only on the kernel source that it was captured from, and fails with
 * B3SOLVER_ERROR_FORMAT on any other. Kernels trust their arguments: replay a launch only from a
 * source that you would take a program from. A solve is safe whatever it holds. */
B3SOLVER_API b3solver_status b3solver_replay(b3solver *solver, const b3solver_capture *capture,
                                             uint32_t placement, uint64_t *elapsed_ns,
                                             b3solver_capture **outcome);

/* Compares two captures, inputs first, and reports the first difference as b3solver_replay does.
 * Where and by which release they were made is not compared. */
B3SOLVER_API b3solver_status b3solver_compare_captures(b3solver *solver,
                                                       const b3solver_capture *golden,
                                                       const b3solver_capture *other);

#ifdef __cplusplus
}
#endif

#endif
