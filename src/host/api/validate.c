#include "api/validate.h"

#include "backend/buffer.h"
#include "support/float_mode.h"
#include "support/integers.h"

#include <inttypes.h>
#include <math.h>

#define KNOWN_FLAGS                                                                                \
    (B3SOLVER_FLAG_NO_SORT | B3SOLVER_FLAG_GLOBAL_BATCHES | B3SOLVER_FLAG_RESIDUAL |               \
     B3SOLVER_FLAG_CHECK | B3SOLVER_FLAG_MOVE_BODIES)

static void check_finite(runtime *rt, const char *name, float value)
{
    if (!isfinite(value))
        REFUSE(rt, "params->%s is %g, which is not finite", name, (double)value);
}

static void check_not_negative(runtime *rt, const char *name, float value)
{
    check_finite(rt, name, value);
    if (value < 0.0f)
        REFUSE(rt, "params->%s is %g, which is negative", name, (double)value);
}

/* The solver divides by these and multiplies them, so they keep well inside float's range. */
static void check_scale(runtime *rt, const char *name, float value)
{
    check_not_negative(rt, name, value);
    if (value != 0.0f && (value < 1e-12f || value > 1e12f))
        REFUSE(rt, "params->%s is %g, and must be 0 or from 1e-12 to 1e12", name, (double)value);
}

static void check_limit(runtime *rt, const char *name, uint64_t value, const char *limit_name,
                        uint32_t limit)
{
    if (value > limit)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT,
                      "%s is %" PRIu64 ", past the limit %s of %u", name, value, limit_name,
                      (unsigned)limit);
}

#define CHECK_LIMIT(rt, name, value, limit) check_limit(rt, name, value, #limit, limit)

static void check_params(runtime *rt, const b3solver_params *p)
{
    if (p->flags & ~KNOWN_FLAGS)
        REFUSE(rt, "params->flags has the unknown bits 0x%x", (unsigned)(p->flags & ~KNOWN_FLAGS));
    if (p->reserved != 0)
        REFUSE(rt, "params->reserved is not 0");
    if (p->substeps == 0)
        REFUSE(rt, "params->substeps is 0, and must be at least 1");
    CHECK_LIMIT(rt, "params->substeps", p->substeps, B3SOLVER_MAX_SUBSTEPS);
    CHECK_LIMIT(rt, "params->max_substeps", p->max_substeps, B3SOLVER_MAX_SUBSTEPS);
    if (p->max_substeps != 0 && p->max_substeps < p->substeps)
        REFUSE(rt, "params->max_substeps is %u, fewer than the %u of params->substeps",
               (unsigned)p->max_substeps, (unsigned)p->substeps);
    CHECK_LIMIT(rt, "params->iterations", p->iterations, B3SOLVER_MAX_ITERATIONS);
    check_scale(rt, "dt", p->dt);
    for (int axis = 0; axis < 3; axis++)
        check_finite(rt, "gravity", p->gravity[axis]);
    check_not_negative(rt, "contact_hertz", p->contact_hertz);
    check_not_negative(rt, "contact_damping_ratio", p->contact_damping_ratio);
    check_not_negative(rt, "joint_hertz", p->joint_hertz);
    check_not_negative(rt, "joint_damping_ratio", p->joint_damping_ratio);
    check_not_negative(rt, "max_push_speed", p->max_push_speed);
    check_not_negative(rt, "bounce_threshold", p->bounce_threshold);
    check_not_negative(rt, "rest_speed", p->rest_speed);
    check_not_negative(rt, "rest_time", p->rest_time);
    check_scale(rt, "cell_size", p->cell_size);
}

bool b3solver_validate_counts(runtime *rt, const solve_job *job)
{
    const uint32_t *counts = job->counts;
    CHECK_LIMIT(rt, "body_count", counts[PER_BODY], B3SOLVER_MAX_BODIES);
    CHECK_LIMIT(rt, "contact_count", counts[PER_CONTACT], B3SOLVER_MAX_CONTACTS);
    CHECK_LIMIT(rt, "contact_count + joint_count",
                (uint64_t)counts[PER_CONTACT] + counts[PER_JOINT], B3SOLVER_MAX_CONTACTS);
    CHECK_LIMIT(rt, "contact_count + joint_count + typed_joint_count",
                (uint64_t)counts[PER_CONTACT] + counts[PER_JOINT] + counts[PER_TYPED_JOINT],
                B3SOLVER_MAX_CONTACTS);
    CHECK_LIMIT(rt, "row_count", counts[PER_ROW], B3SOLVER_MAX_ROWS);
    return runtime_ok(rt);
}

static buffer_range range_of(const solve_job *job, caller_array array)
{
    uint64_t bytes = job_array_bytes(job, array);
    return job->on_device ? (buffer_range){job->device[array], job->offsets[array], bytes}
                          : (buffer_range){NULL, (uintptr_t)job->host[array], bytes};
}

static void check_array(runtime *rt, const solve_job *job, caller_array array)
{
    static const char *const count_names[PER_CALL + 1] = {"body_count",        "contact_count",
                                                          "joint_count",       "row_count",
                                                          "typed_joint_count", "its count"};
    const array_kind *kind = &b3solver_array_kinds[array];
    buffer_range own = range_of(job, array);
    if (!job_has(job, array)) {
        if (kind->required && (job->bullet3 ? kind->bullet3 : kind->native) && own.bytes > 0)
            REFUSE(rt, "%s is NULL, and %s is %u", kind->name, count_names[kind->per],
                   (unsigned)job_records(job, array));
        return;
    }
    bool written = is_written(job->params.flags, array);
    if (job->on_device)
        b3solver_check_range(rt, kind->name, own, min_u32(kind->record_bytes, sizeof(fquad)),
                             written);
    else if ((uintptr_t)job->host[array] % sizeof(uint32_t) != 0)
        REFUSE(rt, "%s is not aligned to 4 bytes", kind->name);
    for (caller_array other = 0; other < array; other++) {
        const array_kind *other_kind = &b3solver_array_kinds[other];
        if ((written || is_written(job->params.flags, other)) && job_has(job, other) &&
            ranges_overlap(own, range_of(job, other)))
            REFUSE(rt, "%s and %s overlap", other_kind->name, kind->name);
    }
}

bool b3solver_validate_job(runtime *rt, const solve_job *job)
{
    if (job->on_device && !b3solver_require_device(rt))
        return false;
    float_mode callers = enter_default_float_mode(); /* comparing a NaN could trap */
    check_params(rt, &job->params);
    restore_float_mode(&callers);
    b3solver_validate_counts(rt, job);
    if (job->static_index > 0 && (uint32_t)job->static_index >= job->counts[PER_BODY])
        REFUSE(rt, "static_index is %d, out of range for a body_count of %u",
               (int)job->static_index, (unsigned)job->counts[PER_BODY]);
    if (job->bullet3 && (job->params.flags & B3SOLVER_FLAG_MOVE_BODIES))
        REFUSE(rt, "params->flags has B3SOLVER_FLAG_MOVE_BODIES, and Bullet3 moves its own bodies");
    if (job->bullet3 && job->counts[PER_BODY] == 0 && job->counts[PER_CONTACT] > 0)
        REFUSE(rt, "body_count is 0, and contact_count is %u", (unsigned)job->counts[PER_CONTACT]);
    for (caller_array array = 0; array < ARRAY_COUNT && runtime_ok(rt); array++)
        check_array(rt, job, array);
    return runtime_ok(rt);
}
