/* All the memory that a kernel works on, and how a kernel is declared. */
#ifndef B3SOLVER_WORK_VIEW_H
#define B3SOLVER_WORK_VIEW_H

#include "input/units.h"
#include "lanes/group.h"
#include "work/layout.h"

/* The solver's own buffers. A row is (ID, field).
 *
 * `keys` to `spare_order` are the four sides of the radix sort. `keys` has each unit's key until
 * the units are grouped; after that the four hold the slots' heads. `starts` has each key's first
 * slot. `faults` is a fault_list that lasts from solve to solve.
 */
/* clang-format off */
#define WORK_BUFFERS(ROW)                                                                          \
    ROW(SCRATCH, scratch) ROW(POOL, pool) ROW(KEYS, keys) ROW(SPARE_KEYS, spare_keys)              \
    ROW(ORDER, order) ROW(SPARE_ORDER, spare_order) ROW(STARTS, starts) ROW(FAULTS, faults)        \
    ROW(CACHE_ENTRIES, cache_entries) ROW(CACHE_INDEX, cache_index)
/* clang-format on */

typedef struct solve_view {
    const solve_setup *setup;
    u32 group, groups; /* of the launch */
    u32 value;         /* the launch's own: each kernel says what it is */
    /* Copies from the setup. A kernel that serves only some calls makes them constant, and the
     * compiler then sheds the code for the rest. */
    u32 flags, integrator;
    bool has_impacts, is_plain_step;
    bool parts_kinds; /* see window_items */
    bool relays;      /* see sweep/relay.h */
#define WORK_FIELD(id, field) GLOBAL u32 *field;
    WORK_BUFFERS(WORK_FIELD)
    caller_view caller;
} solve_view;

/* KERNEL(name) starts the definition of a kernel for both back ends. Its body has `view`, and
 * `shared`, the group's local memory. kernel_list.h must name it. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define KERNEL(name) MATH void name##_body(solve_view *view, LOCAL void *shared MAYBE_UNUSED)

#define SCRATCH(view, type, name)                                                                  \
    ((GLOBAL type *)((view)->scratch + 4 * (size_t)(view)->setup->scratch.name))
#define POOL(view, type, name)                                                                     \
    ((GLOBAL type *)((view)->pool + 4 * (size_t)(view)->setup->pool.name))
/* NOLINTEND(bugprone-macro-parentheses) */
#define STATUS(view) ((GLOBAL solve_status *)(view)->scratch)

MATH bool has_flag(const solve_view *view, u32 flag)
{
    return (view->flags & flag) != 0;
}

/* How many records there are. Only kernels may know that. */
MATH problem_size counts_of(const solve_view *view)
{
    return counts_within(&view->caller, view->setup->capacity);
}

MATH bool moves_bodies(const solve_view *view)
{
    return view->integrator == INTEGRATE_SUBSTEPS;
}

/* For a kernel that serves only calls with no surfaces, joints, orientations or soft contacts. */
MATH void assume_plain(solve_view *view)
{
    view->flags &= ~SETUP_NOT_PLAIN;
    view->caller.surfaces = view->caller.orientations = view->caller.joint_states = 0;
    view->caller.materials = 0;
}

/* For one that serves only the Bullet3 entry points, with no cache. */
MATH void assume_cold_bullet3(solve_view *view)
{
    assume_plain(view);
    view->flags &= ~(SETUP_DRIFT | SETUP_TOTALS);
    view->integrator = INTEGRATE_VELOCITIES;
    view->caller.format = FORMAT_BULLET3;
    view->caller.warm_starts = view->caller.impulses = view->caller.row_impulses = 0;
    view->caller.counts = 0;
}

MATH unit_name name_of(const solve_view *view, u32 unit)
{
    problem_size count = counts_of(view);
    return name_of_unit(&count, unit);
}

MATH bool is_owned(u32 link)
{
    return (link & LINK_NOT_OWNED) == 0;
}

/* The link to the body of zeros that stands for the world. */
MATH u32 world_link(const solve_view *view)
{
    return view->setup->capacity.bodies | LINK_FIXED;
}

MATH slot_range slots_of_keys(const solve_view *view, u32 key, u32 end_key)
{
    slot_range range = {view->starts[key], view->starts[end_key]};
    return range;
}

/* Counted from the start of its world's run of bodies, which no other world can change. */
MATH u32 index_in_world(const solve_view *view, u32 link)
{
    if (link & LINK_FIXED)
        return NONE;
    u32 body = link & LINK_BODY;
    u32 low = 0;
    for (u32 high = view->caller.world_ids ? body : 0; low < high;) {
        u32 middle = (low + high) / 2;
        if (body_world(&view->caller, middle) == body_world(&view->caller, body))
            high = middle;
        else
            low = middle + 1;
    }
    return body - low;
}

MATH GLOBAL island *island_of(const solve_view *view, u32 reference)
{
    return SCRATCH(view, island, islands) + (reference & LINK_BODY);
}

MATH GLOBAL turn_count *turning_of(const solve_view *view, u32 link)
{
    return SCRATCH(view, turn_count, turnings) + (link & LINK_BODY);
}

/* How many buckets of small islands are in use. */
MATH u32 island_bucket_count(const solve_view *view)
{
    u32 each = view->setup->bucket_places;
    return (STATUS(view)->island_places + each - 1) / each;
}

#endif
