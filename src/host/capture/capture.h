/* A captured solve or launch: the image of its file, with its description and layout decoded. */
#ifndef B3SOLVER_CAPTURE_CAPTURE_H
#define B3SOLVER_CAPTURE_CAPTURE_H

#include "backend/runtime.h"
#include "pipeline/job.h"
#include "storage/container.h"

#include <b3solver/capture.h>

enum { MAX_SAVED_ARGUMENTS = 64, MAX_SAVED_CONSTANT_BYTES = 1024 };

/* Texts end in a zero byte. */
typedef struct saved_origin {
    char version[32];
    char device[256];
    char driver[128];
} saved_origin;

typedef struct saved_solve {
    uint32_t params[16]; /* b3solver_params up to `max_substeps`, with the size of these words */
    uint32_t counts[PER_TYPED_JOINT];
    uint32_t arrays; /* bit i is set if caller_array i is present */
    uint32_t bullet3;
    uint32_t on_device;
    int32_t static_index;
    uint32_t status;
    /* From the report. */
    uint32_t bad_bodies, bad_contacts, bad_joints;
    uint32_t first_bad_kind, first_bad_index, first_bad_cause;
    uint32_t max_substeps;
    /* From version 2 on. */
    uint32_t typed_joint_count;
    float rest_speed, rest_time;
    uint32_t reserved;
} saved_solve;

typedef enum saved_argument_kind {
    SAVED_BUFFER = 1,
    SAVED_CONSTANT = 2,
    SAVED_LOCAL = 3,
    SAVED_NULL = 4,
    SAVED_ALIAS = 5 /* the same buffer as an earlier argument */
} saved_argument_kind;

typedef struct saved_argument {
    uint32_t kind;
    uint32_t alias_of;
    uint64_t bytes;
} saved_argument;

typedef struct saved_launch {
    char kernel[64];
    uint32_t source_checksum; /* of the program that the kernel is part of */
    uint32_t source_bytes;
    uint32_t lanes, group_limit; /* that program's defines */
    uint32_t group_count, group_size;
    uint32_t argument_count;
    uint32_t reserved;
    saved_argument arguments[MAX_SAVED_ARGUMENTS];
} saved_launch;

/* Only the member of the union that the kind calls for is saved. */
typedef struct capture_description {
    saved_origin origin;
    union {
        saved_launch launch; /* first, so that an initialiser zeroes all */
        saved_solve solve;
    };
} capture_description;

_Static_assert(sizeof(saved_origin) == 416 && sizeof(saved_solve) == 144 &&
                   sizeof(saved_launch) == 1120,
               "saved layouts: a change needs a new CONTAINER_VERSION");
_Static_assert(1 + 2 * MAX_SAVED_ARGUMENTS <= MAX_SECTIONS, "an argument has two sections");

struct b3solver_capture {
    host_allocator allocator;
    capture_description description;
    container_layout layout;
    _Alignas(CONTAINER_ALIGNMENT) unsigned char image[];
};

/* A capture from `rt` with room for the sections that `description` calls for. Fill them and seal
 * it. NULL, with the call failed, if there is no memory. */
b3solver_capture *b3solver_new_capture(runtime *rt, container_kind kind,
                                       const capture_description *description);
void b3solver_seal_capture(b3solver_capture *capture);

/* The contents of a section, or NULL if there is none. As strchr does, it drops the const. */
void *b3solver_capture_section(const b3solver_capture *capture, section_role role, uint32_t id);

/* Fails the call with B3SOLVER_ERROR_MISMATCH at the first difference. */
b3solver_status b3solver_find_difference(diagnostics *errors, const b3solver_capture *golden,
                                         const b3solver_capture *other);

static inline b3solver_params params_of_saved(const saved_solve *solve)
{
    b3solver_params params;
    memcpy(&params, solve->params, sizeof solve->params);
    params.size = sizeof params;
    params.max_substeps = solve->max_substeps;
    params.rest_speed = solve->rest_speed;
    params.rest_time = solve->rest_time;
    return params;
}

static inline bool holds_solve(const b3solver_capture *capture)
{
    return capture->layout.header.kind == HOLDS_SOLVE;
}

static inline bool saved_solve_has(const saved_solve *solve, caller_array array)
{
    return (solve->arrays >> array & 1) != 0;
}

static inline uint32_t saved_count(const saved_solve *solve, job_count per)
{
    return per == PER_CALL          ? 1
           : per == PER_TYPED_JOINT ? solve->typed_joint_count
                                    : solve->counts[per];
}

static inline uint64_t saved_array_bytes(const saved_solve *solve, caller_array array)
{
    const array_kind *kind = &b3solver_array_kinds[array];
    return (uint64_t)saved_count(solve, kind->per) * kind->record_bytes;
}

/* Whether a solve that ended so wrote its outputs. */
static inline bool status_has_outputs(uint32_t status)
{
    return status == B3SOLVER_OK || status == B3SOLVER_ERROR_BAD_RECORDS;
}

#endif
