#include "pipeline/job.h"

#include "physics/contact_records.h"
#include "support/integers.h"

#include <b3solver/bullet3.h>

enum {
    READ = 1,
    WRITTEN = 2,
    REQUIRED = 4,
    CACHED = 8, /* Bullet3's calls get it from the cache */
    POSE = 16
};

#define KIND(name, record, per, uses, native)                                                      \
    {#name,          sizeof(record), per,    (uses)&READ,                                          \
     (uses)&WRITTEN, (uses)&POSE,    native, !(native) || (uses)&CACHED,                           \
     (uses)&REQUIRED},
#define NATIVE_KIND(id, field, name, record, per, uses) KIND(name, record, per, uses, true)
#define BULLET3_KIND(id, field, name, record, per, uses) KIND(name, record, per, uses, false)

const array_kind b3solver_array_kinds[ARRAY_COUNT] = {CALLER_ARRAYS(NATIVE_KIND, BULLET3_KIND)};

void b3solver_read_array(runtime *rt, const solve_job *job, caller_array array, void *to)
{
    uint64_t bytes = job_array_bytes(job, array);
    if (job->on_device)
        b3solver_read_any_mem(rt, to, job->device[array], job->offsets[array], bytes);
    else if (to != job->host[array])
        memcpy(to, job->host[array], (size_t)bytes);
}

void b3solver_trim_job(runtime *rt, solve_job *job)
{
    uint32_t given[sizeof(b3solver_counts) / sizeof(uint32_t)] = {0};
    if (!job_has(job, ARRAY_COUNTS))
        return;
    b3solver_read_array(rt, job, ARRAY_COUNTS, given);
    if (job->on_device)
        b3solver_finish(rt);
    for (job_count per = 0; per < COUNT_KINDS && runtime_ok(rt); per++)
        job->counts[per] = min_u32(job->counts[per], given[per]);
}

void b3solver_describe_arrays(const solve_job *job, solve_setup *setup)
{
    const uint32_t *counts = job->counts;
    setup->format = job->bullet3 ? FORMAT_BULLET3 : FORMAT_NATIVE;
    setup->capacity =
        (problem_size){.bodies = counts[PER_BODY],
                       .contacts = counts[PER_CONTACT],
                       .typed_joints = counts[PER_TYPED_JOINT],
                       .units = counts[PER_CONTACT] + counts[PER_JOINT] + counts[PER_TYPED_JOINT],
                       .rows = counts[PER_ROW]};
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        setup->offsets[array] = job_has(job, array) ? (u32)(job->offsets[array] / sizeof(u32)) : 0;
}

/* The kernels' figures for the records, in input/records.h. */
#define HAS_QUADS(record, quads)                                                                   \
    _Static_assert(sizeof(record) == (quads) * sizeof(fquad), "the size of " #record)
#define IS_AT_WORD(record, field, word)                                                            \
    _Static_assert(offsetof(record, field) == (word) * sizeof(u32), "the place of " #field)

HAS_QUADS(b3solver_body, NATIVE_BODY_QUADS);
HAS_QUADS(b3solver_motion, NATIVE_MOTION_QUADS);
HAS_QUADS(b3solver_contact, NATIVE_CONTACT_QUADS);
HAS_QUADS(b3solver_surface, NATIVE_SURFACE_QUADS);
HAS_QUADS(b3solver_material, NATIVE_MATERIAL_QUADS);
HAS_QUADS(contact_material, NATIVE_MATERIAL_QUADS);
HAS_QUADS(b3solver_body_status, 1);
HAS_QUADS(b3solver_warm_start, NATIVE_WARM_QUADS);
HAS_QUADS(b3solver_impulse, NATIVE_IMPULSE_QUADS);
HAS_QUADS(b3solver_row, NATIVE_ROW_QUADS);
HAS_QUADS(b3solver_bullet3_body, BULLET3_BODY_QUADS);
HAS_QUADS(b3solver_bullet3_inertia, BULLET3_INERTIA_QUADS);
HAS_QUADS(b3solver_bullet3_contact, BULLET3_CONTACT_QUADS);
HAS_QUADS(contact_warm, NATIVE_WARM_QUADS);
HAS_QUADS(contact_totals, NATIVE_IMPULSE_QUADS);
HAS_QUADS(row_input, NATIVE_ROW_QUADS);
HAS_QUADS(b3solver_orientation, NATIVE_ORIENTATION_QUADS);
HAS_QUADS(body_spin, NATIVE_ORIENTATION_QUADS);
HAS_QUADS(b3solver_typed_joint, NATIVE_TYPED_JOINT_QUADS);
HAS_QUADS(b3solver_joint_state, NATIVE_JOINT_STATE_QUADS);
_Static_assert(sizeof(b3solver_joint_axis) == sizeof(axis_input), "the size of an axis");
IS_AT_WORD(b3solver_typed_joint, axes, WORDS_OF(joint_input));
IS_AT_WORD(b3solver_joint_state, internal, 4 * NATIVE_JOINT_STATE_QUADS - KEPT_WORDS);
IS_AT_WORD(b3solver_joint_state, internal, WORDS_OF(joint_report));
IS_AT_WORD(b3solver_joint_state, broken, BROKEN_WORD);
IS_AT_WORD(b3solver_surface, reserved, SURFACE_USED_WORDS);
IS_AT_WORD(b3solver_material, reserved, MATERIAL_USED_WORDS);
#define IS_COUNT(field, per, word)                                                                 \
    IS_AT_WORD(b3solver_counts, field, per);                                                       \
    _Static_assert((per) == (word), "the word of " #field)
IS_COUNT(body_count, PER_BODY, COUNT_OF_BODIES);
IS_COUNT(contact_count, PER_CONTACT, COUNT_OF_CONTACTS);
IS_COUNT(joint_count, PER_JOINT, COUNT_OF_JOINTS);
IS_COUNT(row_count, PER_ROW, COUNT_OF_ROWS);
IS_COUNT(typed_joint_count, PER_TYPED_JOINT, COUNT_OF_TYPED_JOINTS);
#define SAME_FLAG(name) _Static_assert((name) == B3SOLVER_##name, "the kernels' copy of a flag")
SAME_FLAG(BODY_AT_REST);
SAME_FLAG(BODY_LEFT_OUT);
SAME_FLAG(BODY_BAD_LINK);
SAME_FLAG(BODY_BAD_WORLD);
SAME_FLAG(BODY_RESET);
IS_AT_WORD(b3solver_bullet3_body, linear_velocity, BULLET3_VELOCITY_WORD);
IS_AT_WORD(b3solver_bullet3_body, inverse_mass, BULLET3_INVERSE_MASS_WORD);
