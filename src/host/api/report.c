/* Tells the caller what became of the latest solve. */
#include "api/report.h"

#include "support/sized.h"

#define SAME_CAUSE(name)                                                                           \
    _Static_assert(CAUSE_##name == B3SOLVER_CAUSE_##name, "the kernels' copy of a cause")
SAME_CAUSE(NOT_FINITE);
SAME_CAUSE(NEGATIVE_MASS);
SAME_CAUSE(BODY_INDEX);
SAME_CAUSE(SAME_BODY);
SAME_CAUSE(BAD_BODY);
SAME_CAUSE(POINT_COUNT);
SAME_CAUSE(NORMAL);
SAME_CAUSE(MATERIAL);
SAME_CAUSE(DUPLICATE);
SAME_CAUSE(ROW_RANGE);
SAME_CAUSE(ROW_VALUE);
SAME_CAUSE(OVERFLOW);
SAME_CAUSE(ROTATION);
SAME_CAUSE(LIMITS);
SAME_CAUSE(VALUE);

static const char *const cause_texts[] = {
    [B3SOLVER_CAUSE_CAPACITY] = "lies past the capacity that the problem's count gives",
    [CAUSE_NOT_FINITE] = "holds a value that is not finite (NaN or infinity)",
    [CAUSE_NEGATIVE_MASS] = "has a negative inverse mass or inertia",
    [CAUSE_BODY_INDEX] = "has a body index out of range",
    [CAUSE_SAME_BODY] = "has the same body at both ends",
    [CAUSE_BAD_BODY] = "has a body that was left out",
    [CAUSE_POINT_COUNT] = "has a point count outside 0 to 4",
    [CAUSE_NORMAL] = "has a normal that is zero or far from unit length",
    [CAUSE_MATERIAL] =
        ("has negative friction, restitution outside 0 to 1, a material's value out of range, "
         "or a reserved word that is not 0"),
    [CAUSE_DUPLICATE] = "is a duplicate of an earlier one",
    [CAUSE_ROW_RANGE] = "has rows that are out of range, too many, or shared with another joint",
    [CAUSE_ROW_VALUE] = ("has a row with crossed bounds, negative softness, unknown flags or a "
                         "reserved word that is not 0"),
    [CAUSE_OVERFLOW] = "overflowed: its result is not finite",
    [CAUSE_ROTATION] = "has a rotation that is not a unit quaternion",
    [CAUSE_LIMITS] = ("has a lower limit above its upper one, or a cone with one side not above 0 "
                      "or in a geometry that has no swing"),
    [CAUSE_VALUE] =
        ("has a negative damping, stiffness, friction or force, a bounce outside 0 to "
         "1, too many substeps, an unknown geometry or flag, or a reserved word that is not 0"),
};

static void report_faults(const fault_list *faults, b3solver_report *report)
{
    report->bad_bodies = faults->counts[BAD_BODIES];
    report->bad_contacts = faults->counts[BAD_CONTACTS];
    report->bad_joints = faults->counts[BAD_JOINTS] + faults->counts[BAD_TYPED_JOINTS];
    for (int kind = BAD_KINDS - 1; kind >= BAD_BODIES; kind--) {
        if (faults->counts[kind] == 0)
            continue;
        uint32_t cause = ~faults->first[kind] & KIND_CAUSE;
        report->first_bad_kind = B3SOLVER_RECORD_BODY + (uint32_t)kind;
        report->first_bad_index = ~faults->first[kind] >> CAUSE_BITS;
        report->first_bad_cause = cause != 0 ? cause : B3SOLVER_CAUSE_CAPACITY;
    }
}

static b3solver_report report_of(const b3solver *solver, bool with_earlier)
{
    const solve_outcome *outcome = &solver->pipeline.outcome;
    const solve_status *status = &outcome->known;
    b3solver_report report = B3SOLVER_REPORT_INIT;
    report.memory_bytes = b3solver_memory_held(&solver->rt);
    if (outcome->failure != B3SOLVER_OK || outcome->reads[outcome->latest])
        return report;
    report.bad_earlier = with_earlier && !status->faults.any && status->earlier_faults.any;
    report_faults(report.bad_earlier ? &status->earlier_faults : &status->faults, &report);
    report.hurried = status->faults.hurried | (with_earlier && status->earlier_faults.hurried);
    report.residual = bits_float(status->residual_bits);
    report.cell_size = status->cell_size;
    report.global_count = status->global_count;
    for (uint32_t batch = 0, end = 0; batch < MAX_BATCHES; end = status->global_ends[batch++])
        report.global_batches += status->global_ends[batch] > end;
    report.crowded_bodies = status->crowd_count;
    report.substeps = status->most_substeps;
    report.capped_islands = status->capped_islands;
    report.launches = outcome->launches;
    return report;
}

static b3solver_status conclude(b3solver *solver, bool with_earlier)
{
    static const char *const kinds[] = {"", "body", "contact", "joint", "typed joint", "row"};
    runtime *rt = &solver->rt;
    solve_outcome *outcome = &solver->pipeline.outcome;
    if (outcome->failure != B3SOLVER_OK)
        b3solver_fail(&rt->errors, outcome->failure, "the latest solve failed with %s",
                      b3solver_status_name(outcome->failure));
    else
        b3solver_await_outcome(outcome, rt);
    if (!runtime_ok(rt))
        return b3solver_finish(rt); /* which tells a lost device from a passing failure */
    b3solver_report report = report_of(solver, with_earlier);
    if (report.hurried)
        b3solver_log(&rt->errors, B3SOLVER_LOG_WARNING,
                     "an enqueued step's impacts were cut short for the display's watchdog, so "
                     "its result is not that of other devices");
    if (report.first_bad_kind != B3SOLVER_RECORD_NONE)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_BAD_RECORDS,
                      "%s%s %u %s; left out in all: %u bodies, %u contacts, %u joints",
                      report.bad_earlier ? "in an earlier solve, " : "",
                      kinds[report.first_bad_kind], (unsigned)report.first_bad_index,
                      cause_texts[report.first_bad_cause], (unsigned)report.bad_bodies,
                      (unsigned)report.bad_contacts, (unsigned)report.bad_joints);
    return rt->errors.status;
}

static b3solver_status wait_and_report(b3solver *solver, b3solver_report *report, bool with_earlier)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    status = conclude(solver, with_earlier);
    b3solver_report made = report_of(solver, with_earlier);
    b3solver_status copied = report ? b3solver_copy_out(&solver->rt.errors, "report", report, &made,
                                                        GROWN(b3solver_report, substeps))
                                    : B3SOLVER_OK;
    return status != B3SOLVER_OK ? status : copied;
}

b3solver_status b3solver_wait_for_latest(b3solver *solver, b3solver_report *report)
{
    return wait_and_report(solver, report, false);
}

b3solver_status b3solver_wait(b3solver *solver, b3solver_report *report)
{
    b3solver_status status = wait_and_report(solver, report, true);
    if (status == B3SOLVER_OK || status == B3SOLVER_ERROR_BAD_RECORDS)
        solver->pipeline.outcome.unreported = false;
    return status;
}
