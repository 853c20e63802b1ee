/* The public calls that make manifolds of raw points. */
#include <b3solver/manifolds.h>

#include "api/solver.h"
#include "api/validate.h"
#include "backend/launcher.h"
#include "backend/primitives/primitives.h"
#include "backend/trace.h"
#include "manifolds/build.h"
#include "support/float_mode.h"
#include "support/integers.h"
#include "support/sized.h"

_Static_assert(sizeof(b3solver_raw_point) == sizeof(raw_point) &&
                   sizeof(raw_point) == RAW_POINT_QUADS * sizeof(fquad),
               "one layout");

enum { BODIES, POINTS_IN, POINT_COUNT, CONTACTS, CONTACT_COUNT, ARRAYS, FIRST_OUTPUT = CONTACTS };

static const char *const names[ARRAYS] = {"bodies", "points", "point_count", "contacts",
                                          "contact_count"};

static void check_ranges(runtime *rt, const manifold_build *counts, buffer_range ranges[ARRAYS],
                         bool on_device)
{
    if (counts->body_count > B3SOLVER_MAX_BODIES ||
        max_u32(counts->point_capacity, counts->contact_capacity) > B3SOLVER_MAX_CONTACTS)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT,
                      "there are more bodies than B3SOLVER_MAX_BODIES, or more points or manifolds "
                      "than B3SOLVER_MAX_CONTACTS");
    ranges[BODIES].bytes = (uint64_t)counts->body_count * sizeof(b3solver_body);
    ranges[POINTS_IN].bytes = (uint64_t)counts->point_capacity * sizeof(b3solver_raw_point);
    ranges[POINT_COUNT].bytes = ranges[POINT_COUNT].mem ? sizeof(uint32_t) : 0;
    ranges[CONTACTS].bytes = (uint64_t)counts->contact_capacity * sizeof(b3solver_contact);
    ranges[CONTACT_COUNT].bytes = sizeof(uint32_t);
    for (int i = 0; i < ARRAYS; i++) {
        buffer_range own = ranges[i];
        if (own.bytes == 0)
            ranges[i] = (buffer_range){0};
        else if (on_device)
            b3solver_check_range(rt, names[i], own, (uint32_t)min_u64(own.bytes, sizeof(fquad)),
                                 i >= FIRST_OUTPUT);
        else if (own.offset == 0 || own.offset % sizeof(uint32_t) != 0)
            REFUSE(rt, "%s is %s", names[i], own.offset == 0 ? "NULL" : "not aligned to 4 bytes");
        for (int j = 0; i >= FIRST_OUTPUT && own.bytes > 0 && j < i; j++)
            if (ranges_overlap(own, ranges[j]))
                REFUSE(rt, "%s and %s overlap", names[j], names[i]);
    }
}

b3solver_status b3solver_build_manifolds(b3solver *solver, const b3solver_body *bodies,
                                         uint32_t body_count, const b3solver_raw_point *points,
                                         uint32_t point_count, b3solver_contact *contacts,
                                         uint32_t contact_capacity, uint32_t *contact_count)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    runtime *rt = &solver->rt;
    manifold_build build = {.groups = 1,
                            .body_count = body_count,
                            .point_capacity = point_count,
                            .contact_capacity = contact_capacity,
                            .bodies = (const u32 *)bodies,
                            .points = (const u32 *)points,
                            .contacts = (u32 *)contacts,
                            .contact_count = contact_count};
    buffer_range ranges[ARRAYS] = {[BODIES].offset = (uintptr_t)bodies,
                                   [POINTS_IN].offset = (uintptr_t)points,
                                   [CONTACTS].offset = (uintptr_t)contacts,
                                   [CONTACT_COUNT].offset = (uintptr_t)contact_count};
    check_ranges(rt, &build, ranges, false);
    host_buffer *memory = &solver->primitives.host;
    if (!b3solver_grow_host_buffer(
            rt, memory, ((BUILD_WORK_WORDS + 1) * (uint64_t)point_count + 1) * sizeof(u32)))
        return rt->errors.status;
    build.places = memory->data;
    build.work = build.places + point_count + 1;
    float_mode callers = enter_default_float_mode();
    for (; build.part <= BUILD_WRITE; build.part++) {
        if (build.part == BUILD_WRITE)
            b3solver_host_scan(build.places, build.places, point_count + 1);
        build_part(&build);
    }
    restore_float_mode(&callers);
    if (build.places[point_count] > contact_capacity)
        b3solver_fail(&rt->errors, B3SOLVER_ERROR_LIMIT,
                      "the points make %u manifolds, and contact_capacity is %u",
                      (unsigned)build.places[point_count], (unsigned)contact_capacity);
    return rt->errors.status;
}

#define ARG_RANGE(range) ARG_MEM((range).mem), ARG_U32((range).offset / sizeof(uint32_t))

static void launch_parts(b3solver *solver, const manifold_build *counts,
                         const buffer_range ranges[ARRAYS])
{
    runtime *rt = &solver->rt;
    primitive_memory *memory = &solver->primitives;
    device_buffer *work = &memory->keys[0], *places = &memory->values[0];
    uint32_t items = counts->point_capacity + 1;
    b3solver_grow_buffer(rt, work, (uint64_t)items * BUILD_WORK_WORDS * sizeof(u32));
    b3solver_grow_buffer(rt, places, (uint64_t)items * sizeof(u32));
    const target on = b3solver_make_target(rt, false, NULL);
    uint32_t size = on.tuning->convert_group, groups = b3solver_groups_for(&on, items, size);
    for (uint32_t part = BUILD_CLEAR; part <= BUILD_WRITE; part++) {
        if (part == BUILD_WRITE)
            b3solver_device_scan(rt, places, places, items, NULL, 0, &memory->scratch);
        LAUNCH(rt, KERNEL_BUILD_MANIFOLDS, groups, size, ARG_U32(part), ARG_U32(counts->body_count),
               ARG_U32(counts->point_capacity), ARG_U32(counts->contact_capacity),
               ARG_RANGE(ranges[BODIES]), ARG_RANGE(ranges[POINTS_IN]),
               ARG_RANGE(ranges[POINT_COUNT]), ARG_RANGE(ranges[CONTACTS]),
               ARG_RANGE(ranges[CONTACT_COUNT]), ARG_BUFFER(work), ARG_BUFFER(places));
    }
}

b3solver_status b3solver_enqueue_manifolds(b3solver *solver, const b3solver_device_points *input,
                                           uint32_t wait_count, const cl_event *wait_list,
                                           cl_event *done)
{
    if (done)
        *done = NULL;
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    runtime *rt = &solver->rt;
    b3solver_device_points in;
    if (!b3solver_require_device(rt) ||
        b3solver_copy_in(&rt->errors, "input", &in, UNCHANGED(b3solver_device_points), input) !=
            B3SOLVER_OK)
        return rt->errors.status;
    const manifold_build counts = {.body_count = in.body_count,
                                   .point_capacity = in.point_capacity,
                                   .contact_capacity = in.contact_capacity};
    buffer_range ranges[ARRAYS] = {{in.bodies, in.bodies_offset, 0},
                                   {in.points, in.points_offset, 0},
                                   {in.point_count, in.point_count_offset, 0},
                                   {in.contacts, in.contacts_offset, 0},
                                   {in.contact_count, in.contact_count_offset, 0}};
    check_ranges(rt, &counts, ranges, true);
    if (!runtime_ok(rt))
        return rt->errors.status;
    b3solver_begin_commands(rt, wait_count, wait_list);
    rt->stage = "manifolds";
    launch_parts(solver, &counts, ranges);
    return b3solver_end_commands(rt, done);
}
