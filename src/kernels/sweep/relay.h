/* Sweeps all the grids in one phase, as a relay: a manifold waits only for its own two bodies.
 *
 * Each slot has a work-item, which loads its record and prepares its visit while it waits. The
 * bodies' velocities then arrive in its inboxes from the slots that had them last, and it sends
 * them on. So between one visit to a body and the next there is one store and one load.
 *
 * Tasks are in the order of the sweep, so a task waits only for those of earlier tickets. */
#ifndef B3SOLVER_SWEEP_RELAY_H
#define B3SOLVER_SWEEP_RELAY_H

#include "sweep/relay_runners.h"
#include "sweep/visit.h"

/* The first slot of each grid, and the slot after the last. */
typedef struct grid_starts {
    u32 of[GRID_COUNT + 1];
} grid_starts;

MATH grid_starts starts_of_grids(const solve_view *view)
{
    grid_starts starts;
    UNROLL
    for (u32 grid = 0; grid <= GRID_COUNT; grid++)
        starts.of[grid] = view->starts[level_first_key(view->setup, LEVEL_FIRST_GRID + grid)];
    return starts;
}

MATH bool is_relayed(const solve_view *view, step_pass pass)
{
    return view->relays && !keeps_velocities(pass) && !aims_rebound(pass);
}

/* A task has a slot a work-item. Slots are cut at multiples of that, and between grids. */
MATH u32 tasks_of_grid(const grid_starts *starts, u32 grid)
{
    u32 first = starts->of[grid], end = starts->of[grid + 1];
    u32 shift = 31 - LEADING_ZEROS(LOCAL_SIZE);
    return first < end ? ((end - 1) >> shift) - (first >> shift) + 1 : 0;
}

MATH u32 relay_task_count(const grid_starts *starts)
{
    u32 count = 0;
    UNROLL
    for (u32 grid = 0; grid < GRID_COUNT; grid++)
        count += tasks_of_grid(starts, grid);
    return count;
}

#ifdef WIDE_GROUPS

/* A sweep there starts in the last grid. */
MATH slot_range slots_of_task(grid_starts starts, step_pass pass, u32 task)
{
    slot_range slots = {0, 0};
    task = pass.flags & SWEEP_BACK ? relay_task_count(&starts) - 1 - task : task;
    UNROLL
    for (u32 grid = GRID_COUNT; grid-- > 0;) {
        u32 tasks = tasks_of_grid(&starts, grid);
        if (task < tasks) {
            u32 cut = (starts.of[grid] & (0u - LOCAL_SIZE)) + task * LOCAL_SIZE;
            slots.first = max(cut, starts.of[grid]);
            slots.end = min(cut + LOCAL_SIZE, starts.of[grid + 1]);
        }
        task -= tasks; /* wraps once it is found */
    }
    return slots;
}

/* A task's slots may be of several buckets. Those of the same batch take their turn together: in
 * the order of the slots, each bucket would wait for the end of the one before it. */
MATH u64 take_turn(u64 *batches, step_pass pass)
{
    u64 turn = pass.flags & SWEEP_BACK ? (u64)1 << (63 - clz(*batches)) : *batches & (0 - *batches);
    *batches ^= turn;
    return turn;
}

/* Returns whether the manifold may be due. */
MATH bool prepare_slot(const solve_view *view, step_pass pass, const window *w,
                       const island_lanes *islands, contact *c, contact_frame *frame,
                       contact_body *a, contact_body *b, real *quiet)
{
    bool due = w->due && takes_part(view, pass, w->head.island, islands);
    if (pass.kind == PASS_IMPACT) {
        *quiet = load_impact(view, pass, w, due, islands, c, a, b);
        *frame = frame_of(c->fixed.normal);
        return due && !sits_out(c, islands);
    }
    load_visit(view, pass, w, &islands->time, c, a, b);
    *frame = frame_of(c->fixed.normal);
    return due && is_reached(view, pass, &w->head) &&
           prepare_visit(view, pass, w, EVERY_LANE, &islands->time, c, frame, a, b);
}

/* A manifold that the pass leaves alone still sends its bodies on. Returns the signals that it
 * gives. */
MATH u32 relay_slots(const solve_view *view, step_pass pass, slot_range slots)
{
    const bool of_impact = pass.kind == PASS_IMPACT;
    u32 slot = fewer(slots.first + LOCAL_ID, slots.end - 1);
    window w = open_window(view, slot, slots, slots, window_heads(view, slot, slots));
    bool has_slot = slots.first + LOCAL_ID < slots.end;
    w.due = w.due && has_slot;
    uint4 route = SCRATCH(view, uint4, routes)[slot];
    runner ends[2] = {runner_of(view, pass, w.head.a, 2 * slot, route.lo),
                      runner_of(view, pass, w.head.b, 2 * slot + 1, route.hi)};
    island_lanes islands = gather_islands(view, pass, w.head.island);
    /* The stamps may not show yet what this pass has stirred, but the runners will. */
    bool was_reached = of_impact && is_reached(view, pass, &w.head), stirred = false;
    contact c = {0};
    contact_frame frame = {0};
    contact_body a = {0}, b = {0};
    real quiet = 0.0f;
    bool due = has_slot && prepare_slot(view, pass, &w, &islands, &c, &frame, &a, &b, &quiet);

    u64 own_turn = (u64)w.due << (w.head.entry >> ENTRY_BATCH_SHIFT);
    for (u64 batches = batches_among(view, slots); batches != 0;) {
        bool acts = take_turn(&batches, pass) == own_turn;
        if (acts)
            await_runners(ends, &a, &b);
        if (!of_impact) /* or a warp would part, and solve once for each part */
            barrier(CLK_LOCAL_MEM_FENCE);
        if (acts && of_impact) {
            due = due && (was_reached || ends[0].stirred || ends[1].stirred);
            stirred = due && strike(view, pass, due, &islands, quiet, &c, &frame, &a, &b);
            ends[0].stirred |= stirred;
            ends[1].stirred |= stirred;
        } else if (acts && due) {
            solve_contacts(view, pass, &w, due, &islands.time, &c, &frame, &a, &b);
        }
        if (acts) {
            send(ends, &a);
            send(ends + 1, &b);
        }
        GROUP_BARRIER();
    }

    if (w.due) {
        close_stop(view, ends, &a);
        close_stop(view, ends + 1, &b);
    }
    if (!of_impact)
        return due ? finish_visit(view, pass, &w, due, &islands.time, &c, &frame, &a, &b) : 0;
    store_state(view, &w, due, PART_IMPACT, &c);
    return stir(view, pass, &w.head, stirred);
}

/* Each kind of pass has a copy, with fewer branches. */
MATH u32 do_relay_task(solve_view view, step_pass pass, grid_starts starts, u32 task)
{
    view.integrator = INTEGRATE_SUBSTEPS;
    view.flags |= SETUP_DRIFT;
    slot_range slots = slots_of_task(starts, pass, task);
    if (pass.kind == PASS_IMPACT)
        return relay_slots(&view, known_impact(pass), slots);
    pass = known_pass(&view, pass);
    if (pass.flags & SWEEP_BACK)
        return relay_slots(&view, known_back(pass), slots);
    return relay_slots(&view, known_there(pass, pass.kind), slots);
}

#endif

#endif
