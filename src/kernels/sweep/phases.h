/* Cuts a step's passes into phases, and phases into tasks. This is the one place that knows their
 * order. A task is for one group. The tasks of a phase can run at once, and must all end before the
 * next phase begins. */
#ifndef B3SOLVER_SWEEP_PHASES_H
#define B3SOLVER_SWEEP_PHASES_H

#include "sweep/crowds.h"
#include "sweep/tally.h"

#define PHASE_START 0u
#define PHASE_SWEEP 1u
#define PHASE_CROWD_PARTS 2u
#define PHASE_CROWDS 3u
#define PHASE_TALLY 4u
#define PHASE_BODIES 5u
#define PHASE_END 6u

/* Places in a pass. Large global batches come before these, at the numbers of their keys. */
#define PLACE_SMALL_BATCHES MAX_BATCHES
#define PLACE_FIRST_GRID (PLACE_SMALL_BATCHES + 1)
#define PLACE_CROWD_PARTS (PLACE_FIRST_GRID + GRID_COUNT)
#define PLACE_CROWDS (PLACE_CROWD_PARTS + 1)
#define PLACE_TALLY (PLACE_CROWDS + 1)

/* A global batch is large if it has more than this many tasks. */
#define SMALL_BATCH_TASKS 8

/* All zero is the start of a step. */
typedef struct phase {
    u32 kind; /* PHASE_* */
    u32 tasks;
    u32 number; /* of the phase */
    u32 passes; /* begun so far */
    u32 place;
    u32 key, end_key;
    step_pass pass;
} phase;

/* What a team takes through the step: everything, or one bucket of each level and the bodies that
 * go with it. */
typedef struct step_share {
    body_range bodies;
    u32 bucket; /* NONE for all */
    u32 large_batches;
} step_share;

MATH u32 tasks_for(u32 count, u32 each)
{
    return (count + each - 1) / each;
}

MATH step_share whole_step(const solve_view *view)
{
    step_share all = {every_body(), NONE, 0};
    while (all.large_batches < MAX_BATCHES &&
           view->starts[all.large_batches + 1] - view->starts[all.large_batches] >
               SMALL_BATCH_TASKS * view->setup->task_slots)
        all.large_batches++;
    return all;
}

/* The last grid has the contacts with fixed bodies, which one solve of velocities takes first. */
MATH u32 level_at(const solve_view *view, u32 place)
{
    u32 grid = place - PLACE_FIRST_GRID;
    return LEVEL_FIRST_GRID + (moves_bodies(view) ? grid : (grid + GRID_COUNT - 1) % GRID_COUNT);
}

MATH void plan_sweep(const solve_view *view, step_share share, phase *p)
{
    p->kind = PHASE_SWEEP;
    if (p->place < PLACE_SMALL_BATCHES) {
        p->key = p->place;
        p->end_key = p->key + 1;
        p->tasks =
            tasks_for(view->starts[p->end_key] - view->starts[p->key], view->setup->task_slots);
    } else if (p->place == PLACE_SMALL_BATCHES) {
        p->key = share.large_batches;
        p->end_key = MAX_BATCHES;
        p->tasks = 1;
    } else {
        u32 level = level_at(view, p->place);
        p->key = level_first_key(view->setup, level) + (share.bucket == NONE ? 0 : share.bucket);
        p->tasks = share.bucket == NONE ? level_buckets(view->setup, level) : 1;
        p->end_key = p->key + p->tasks;
    }
    if ((p->pass.flags & SWEEP_GROUND) || view->starts[p->key] == view->starts[p->end_key])
        p->tasks = 0;
}

/* Fills in what happens at the phase's place in its pass, which may be no tasks. */
MATH void plan_phase(const solve_view *view, step_share share, phase *p)
{
    const solve_setup *setup = view->setup;
    if (p->pass.kind == OP_BODIES) {
        p->kind = PHASE_BODIES;
        p->tasks = tasks_for(fewer(share.bodies.count, setup->count.bodies), setup->task_bodies);
        p->place = PLACE_TALLY;
    } else if (p->place < PLACE_CROWD_PARTS) {
        plan_sweep(view, share, p);
    } else if (p->place == PLACE_CROWD_PARTS) {
        p->kind = PHASE_CROWD_PARTS;
        bool parted = share.bucket == NONE && !(p->pass.flags & SWEEP_GROUND);
        p->tasks = parted ? STATUS(view)->crowd_parts : 0;
        p->pass.flags |= parted ? SWEEP_PARTED : 0;
    } else if (p->place == PLACE_CROWDS) {
        p->kind = PHASE_CROWDS;
        p->tasks = STATUS(view)->crowd_count;
    } else {
        p->kind = PHASE_TALLY;
        bool wanted = view->caller.impulses || view->caller.row_impulses;
        p->tasks = !wanted || !(p->pass.flags & SWEEP_CLOSES) ? 0
                   : share.bucket == NONE ? tasks_for(setup->count.units, setup->task_bodies)
                                          : LEVEL_UNUSED;
    }
}

MATH phase next_phase(const solve_view *view, step_share share, phase p)
{
    const step_constants *k = &view->setup->step;
    p.number += p.kind != PHASE_END;
    do {
        p.place++;
        if (p.passes == 0 || p.place > PLACE_TALLY) {
            if (p.passes == step_op_count(k)) {
                p.kind = PHASE_END;
                p.place = PLACE_TALLY;
                return p;
            }
            p.pass = step_op(k, p.passes++);
            p.place = 0;
        }
        if (p.place == share.large_batches)
            p.place = PLACE_SMALL_BATCHES;
        plan_phase(view, share, &p);
    } while (p.tasks == 0);
    return p;
}

MATH void advance_body(const solve_view *view, u32 body, u32 flags)
{
    body_state state = load_body(view, body, flags & BODIES_MOVE);
    body_memory memory = {state.moved, state.turned}; /* at the first move, from its body_start */
    if (flags & BODIES_RESTART) /* before the test, so that all the loads are in flight together */
        memory = load_history(view, body);
    if (SCRATCH(view, u32, kinds)[body] == KIND_FIXED && is_at_rest(&state))
        return;
    if (flags & BODIES_FIRST) {
        store_history(view, body, memory);
        state.moved = state.turned = vec3_zero();
    }
    if (flags & BODIES_MOVE) {
        body_move(&view->setup->step, &state);
        store_travel(view, body, &state);
    } else {
        body_restart(&state, &memory);
        store_velocity(view, body, &state, state.inverse_mass);
        store_history(view, body, memory);
    }
}

/* `partial` has room for half the group. */
MATH void do_task(const solve_view *view, step_share share, phase p, u32 task,
                  LOCAL velocity_sum *partial)
{
    const solve_setup *setup = view->setup;
    bool in_grid = p.place > PLACE_SMALL_BATCHES;
    u32 key = in_grid ? p.key + task : p.key, end_key = in_grid ? key + 1 : p.end_key;
    u32 first = task * setup->task_bodies;
    if (p.kind == PHASE_SWEEP) {
        sweep_keys(view, full_sweep(view, p.pass), key, end_key, in_grid ? 0 : task,
                   in_grid ? 1 : p.tasks, share.bodies);
    } else if (p.kind == PHASE_CROWD_PARTS) {
        sum_part(view, p.pass, task, partial);
    } else if (p.kind == PHASE_CROWDS) {
        if (SCRATCH(view, crowd, crowds)[task].body - share.bodies.first < share.bodies.count)
            solve_crowd(*view, *setup, p.pass, task, partial);
    } else if (p.kind == PHASE_BODIES && moves_bodies(view)) {
        u32 count = fewer(share.bodies.count, setup->count.bodies) - first;
        FOR_EACH_IN_GROUP (i, fewer(count, setup->task_bodies))
            advance_body(view, share.bodies.first + first + i, p.pass.flags);
    } else if (p.kind == PHASE_TALLY && (view->caller.impulses || view->caller.row_impulses)) {
        slot_range slots = {first, fewer(first + setup->task_bodies, setup->count.units)};
        key = MAX_BATCHES;
        if (share.bucket != NONE) {
            key = task == LEVEL_GLOBAL ? 0 : level_first_key(setup, task) + share.bucket;
            slots = slots_of_keys(view, key, task == LEVEL_GLOBAL ? MAX_BATCHES : key + 1);
        }
        tally_slots(view, slots, territory_in(key, slots, share.bodies),
                    p.pass.elapsed <= setup->step.h);
    }
}

#endif
