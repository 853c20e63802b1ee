/* Shows callers what a capture holds, and compares two. */
#include "api/solver.h"
#include "capture/capture.h"
#include "support/sized.h"

#include <inttypes.h>
#include <string.h>

static uint32_t count_items(const b3solver_capture *capture)
{
    if (!holds_solve(capture))
        return capture->description.launch.argument_count;
    uint32_t count = 0;
    for (caller_array array = 0; array < ARRAY_COUNT; array++)
        count += saved_solve_has(&capture->description.solve, array);
    return count;
}

b3solver_status b3solver_describe_capture(const b3solver_capture *capture,
                                          b3solver_capture_info *info)
{
    if (!capture)
        return B3SOLVER_ERROR_INVALID_ARGUMENT;
    const capture_description *description = &capture->description;
    b3solver_capture_info ours = {
        .size = sizeof ours,
        .kind = holds_solve(capture) ? B3SOLVER_CAPTURE_SOLVE : B3SOLVER_CAPTURE_LAUNCH,
        .data = capture->image,
        .bytes = (size_t)capture->layout.header.total_bytes,
        .version = description->origin.version,
        .device = description->origin.device,
        .driver = description->origin.driver,
        .item_count = count_items(capture),
        .kernel = "",
    };
    if (holds_solve(capture)) {
        const saved_solve *solve = &description->solve;
        ours.bullet3 = solve->bullet3;
        ours.on_device = solve->on_device;
        ours.status = (b3solver_status)solve->status;
        ours.body_count = solve->counts[PER_BODY];
        ours.contact_count = solve->counts[PER_CONTACT];
        ours.joint_count = solve->counts[PER_JOINT];
        ours.row_count = solve->counts[PER_ROW];
        ours.typed_joint_count = solve->typed_joint_count;
        ours.static_index = solve->static_index;
    } else {
        ours.kernel = description->launch.kernel;
        ours.group_count = description->launch.group_count;
        ours.group_size = description->launch.group_size;
    }
    return b3solver_copy_out(NULL, "info", info, &ours,
                             GROWN(b3solver_capture_info, typed_joint_count));
}

b3solver_status b3solver_get_capture_params(const b3solver_capture *capture,
                                            b3solver_params *params)
{
    if (!capture || !holds_solve(capture))
        return B3SOLVER_ERROR_INVALID_ARGUMENT;
    b3solver_params saved = params_of_saved(&capture->description.solve);
    return b3solver_copy_out(NULL, "params", params, &saved, GROWN(b3solver_params, max_substeps));
}

static b3solver_capture_item array_item(const b3solver_capture *capture, uint32_t index)
{
    const saved_solve *solve = &capture->description.solve;
    caller_array array = 0;
    while (!saved_solve_has(solve, array) || index-- > 0)
        array++;
    bool outputs = status_has_outputs(solve->status);
    return (b3solver_capture_item){
        .size = sizeof(b3solver_capture_item),
        .record_bytes = b3solver_array_kinds[array].record_bytes,
        .name = b3solver_array_kinds[array].name,
        .bytes = (size_t)saved_array_bytes(solve, array),
        .before = b3solver_capture_section(capture, ROLE_BEFORE, array),
        .after = outputs ? b3solver_capture_section(capture, ROLE_AFTER, array) : NULL,
    };
}

static b3solver_capture_item argument_item(const b3solver_capture *capture, uint32_t index)
{
    const saved_argument *arguments = capture->description.launch.arguments;
    if (arguments[index].kind == SAVED_ALIAS)
        index = arguments[index].alias_of;
    uint32_t kind = arguments[index].kind;
    return (b3solver_capture_item){
        .size = sizeof(b3solver_capture_item),
        .record_bytes = 1,
        .name = kind == SAVED_CONSTANT ? "constant"
                : kind == SAVED_LOCAL  ? "local"
                                       : "buffer",
        .bytes = (size_t)arguments[index].bytes,
        .before = b3solver_capture_section(capture, ROLE_BEFORE, index),
        .after = b3solver_capture_section(capture, ROLE_AFTER, index),
    };
}

static b3solver_capture_item get_item(const b3solver_capture *capture, uint32_t index)
{
    return holds_solve(capture) ? array_item(capture, index) : argument_item(capture, index);
}

b3solver_status b3solver_get_capture_item(const b3solver_capture *capture, uint32_t index,
                                          b3solver_capture_item *item)
{
    if (!capture || index >= count_items(capture))
        return B3SOLVER_ERROR_INVALID_ARGUMENT;
    b3solver_capture_item ours = get_item(capture, index);
    return b3solver_copy_out(NULL, "item", item, &ours, UNCHANGED(b3solver_capture_item));
}

/* ---- Comparing ------------------------------------------------------------------------------- */

#define MISMATCH(...) b3solver_fail(errors, B3SOLVER_ERROR_MISMATCH, __VA_ARGS__)

static void compare_solves(diagnostics *errors, const saved_solve *golden, const saved_solve *other)
{
    if (golden->bullet3 != other->bullet3 || golden->static_index != other->static_index)
        MISMATCH("the solves differ in their entry point or static index");
    if (memcmp(golden->counts, other->counts, sizeof golden->counts) != 0 ||
        golden->arrays != other->arrays)
        MISMATCH("the solves differ in their counts or in which arrays they have");
    if (memcmp(golden->params, other->params, sizeof golden->params) != 0 ||
        golden->max_substeps != other->max_substeps ||
        float_bits(golden->rest_speed) != float_bits(other->rest_speed) ||
        float_bits(golden->rest_time) != float_bits(other->rest_time))
        MISMATCH("the solves differ in their params");
}

static void compare_launches(diagnostics *errors, const saved_launch *golden,
                             const saved_launch *other)
{
    if (strcmp(golden->kernel, other->kernel) != 0)
        MISMATCH("the launches are of different kernels, %s and %s", golden->kernel, other->kernel);
    if (golden->group_count != other->group_count || golden->group_size != other->group_size ||
        golden->lanes != other->lanes || golden->argument_count != other->argument_count)
        MISMATCH("the launches of %s differ in their sizes or tuning", golden->kernel);
    for (uint32_t i = 0; i < golden->argument_count; i++) {
        if (memcmp(&golden->arguments[i], &other->arguments[i], sizeof(saved_argument)) != 0)
            MISMATCH("argument %" PRIu32 " of %s differs in its kind or size", i, golden->kernel);
    }
}

static void compare_endings(diagnostics *errors, const saved_solve *golden,
                            const saved_solve *other)
{
    if (golden->status != other->status)
        MISMATCH("the solve ended with %s, and the captured one with %s",
                 b3solver_status_name((b3solver_status)other->status),
                 b3solver_status_name((b3solver_status)golden->status));
    if (golden->bad_bodies != other->bad_bodies || golden->bad_contacts != other->bad_contacts ||
        golden->bad_joints != other->bad_joints ||
        golden->first_bad_kind != other->first_bad_kind ||
        golden->first_bad_index != other->first_bad_index ||
        golden->first_bad_cause != other->first_bad_cause)
        MISMATCH("the solve left out other records than the captured one");
}

/* The two captures have the same items. */
static void compare_item(diagnostics *errors, const b3solver_capture *golden,
                         const b3solver_capture *other, uint32_t index, bool after)
{
    b3solver_capture_item item = get_item(golden, index), other_item = get_item(other, index);
    const unsigned char *expected = after ? item.after : item.before;
    const unsigned char *found = after ? other_item.after : other_item.before;
    if (!expected || !found || memcmp(expected, found, item.bytes) == 0)
        return;
    size_t at = 0;
    while (expected[at] == found[at])
        at++;
    const char *when = after ? "after" : "before";
    if (holds_solve(golden))
        MISMATCH("%s[%zu] differs at byte %zu %s the solve: 0x%02X, where the capture has 0x%02X",
                 item.name, at / item.record_bytes, at % item.record_bytes, when, found[at],
                 expected[at]);
    else
        MISMATCH("argument %" PRIu32 " of %s differs at byte %zu %s the launch: 0x%02X, where the "
                 "capture has 0x%02X",
                 index, golden->description.launch.kernel, at, when, found[at], expected[at]);
}

static void compare_items(diagnostics *errors, const b3solver_capture *golden,
                          const b3solver_capture *other, bool after)
{
    for (uint32_t i = 0; errors->status == B3SOLVER_OK && i < count_items(golden); i++)
        compare_item(errors, golden, other, i, after);
}

b3solver_status b3solver_find_difference(diagnostics *errors, const b3solver_capture *golden,
                                         const b3solver_capture *other)
{
    if (holds_solve(golden) != holds_solve(other))
        return MISMATCH("one capture is of a solve and the other of a launch");
    if (holds_solve(golden))
        compare_solves(errors, &golden->description.solve, &other->description.solve);
    else
        compare_launches(errors, &golden->description.launch, &other->description.launch);
    compare_items(errors, golden, other, false);
    if (holds_solve(golden))
        compare_endings(errors, &golden->description.solve, &other->description.solve);
    compare_items(errors, golden, other, true);
    return errors->status;
}

b3solver_status b3solver_compare_captures(b3solver *solver, const b3solver_capture *golden,
                                          const b3solver_capture *other)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    if (!golden || !other)
        return b3solver_fail(&solver->rt.errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "%s is NULL",
                             golden ? "other" : "golden");
    return b3solver_find_difference(&solver->rt.errors, golden, other);
}
