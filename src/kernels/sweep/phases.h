/* Cuts a pass into phases, and phases into tasks. A task is for one group. The tasks of a phase can
 * run at once, and must all end before the next phase begins. */
#ifndef B3SOLVER_SWEEP_PHASES_H
#define B3SOLVER_SWEEP_PHASES_H

#include "sweep/crowds.h"
#include "sweep/move_bodies.h"
#include "sweep/relay.h"
#include "sweep/sweep.h"
#include "trees/pass.h"

#define PHASE_START 0u
#define PHASE_ONE_KEY 1u  /* its tasks are parts of one global batch */
#define PHASE_ALL_KEYS 2u /* one task sweeps the keys in turn */
#define PHASE_EACH_KEY 3u /* a task a key */
#define PHASE_CROWD_PARTS 4u
#define PHASE_CROWDS 5u
#define PHASE_BODIES 6u
#define PHASE_RELAY 7u
#define PHASE_END 8u

/* A global batch gets a phase of its own if it has more than this many tasks. */
#define SMALL_BATCH_TASKS 8

/* All zero is the start of a step. */
typedef struct phase {
    u32 kind; /* PHASE_* */
    u32 tasks;
    u32 place; /* in its pass */
    u32 key, end_key;
    u32 duties; /* CROWD_* */
    u32 turns;  /* 1 if each task goes there and straight back, which ends one pass and starts the
                   next */
    u32 number, decisions; /* counts of the phases, and of the passes that gave signals */
    step_pass pass;
} phase;

/* What a team takes through the step: a bucket of small islands, or all that is in none. */
typedef struct step_share {
    u32 bucket; /* NONE for the rest */
    u32 large_batches, end_batch;
    u32 empty_levels;  /* a bit a level; that of LEVEL_GLOBAL is for the batches that are not large
                        */
    slot_range places; /* of the bucket's bodies */
    u32 has_crowds;
    grid_starts grids; /* in a relay */
} step_share;

MATH u32 tasks_for(u32 count, u32 each)
{
    return (count + each - 1) / each;
}

MATH u32 size_of_keys(const solve_view *view, u32 key, u32 end_key)
{
    return view->starts[end_key] - view->starts[key];
}

MATH step_share large_share(const solve_view *view)
{
    step_share all = {.bucket = NONE,
                      .places = {0, counts_of(view).bodies},
                      .has_crowds = STATUS(view)->crowd_count > 0};
    while (all.large_batches < MAX_BATCHES &&
           size_of_keys(view, all.large_batches, all.large_batches + 1) >
               SMALL_BATCH_TASKS * view->setup->task_slots)
        all.large_batches++;
    all.end_batch = all.large_batches;
    while (size_of_keys(view, all.end_batch, MAX_BATCHES) > 0)
        all.end_batch++;
    all.empty_levels = (u32)(all.end_batch == all.large_batches) << LEVEL_GLOBAL;
    UNROLL
    for (u32 level = LEVEL_FIRST_GRID; level <= LEVEL_LAST_GRID; level++)
        all.empty_levels |= (u32)(size_of_keys(view, level_first_key(view->setup, level),
                                               level_first_key(view->setup, level + 1)) == 0)
                            << level;
    if (view->relays)
        all.grids = starts_of_grids(view);
    return all;
}

MATH step_share bucket_share(const solve_view *view, u32 bucket)
{
    GLOBAL const island_bucket *own = SCRATCH(view, island_bucket, island_buckets) + bucket;
    step_share share = {.bucket = bucket,
                        .places = {own[0].first_place, own[1].first_place},
                        .has_crowds = own->first_crowd != 0};
    return share;
}

/* A sweep's stops: the large global batches, the other ones, and the grids. */
MATH u32 stop_count(step_share share)
{
    return share.bucket == NONE ? share.large_batches + 1 + GRID_COUNT : 1;
}

/* The places of a sweep are the crowded bodies, the stops, the crowded bodies' parts, and those
 * bodies again. */
MATH u32 first_place(step_share share, step_pass pass)
{
    return !visits_bodies(pass) && !share.has_crowds;
}

MATH u32 end_of_places(step_share share, step_pass pass)
{
    return pass.kind == PASS_START ? 0
           : visits_bodies(pass)   ? 1
                                   : stop_count(share) + (share.has_crowds ? 3 : 1);
}

/* The last grid has the contacts with fixed bodies. It comes first, so that a sweep there and back
 * gives the ground the last word, and turns in the first grid, which is the largest. */
MATH void plan_stop(const solve_view *view, step_share share, u32 stop, phase *p)
{
    p->kind = PHASE_EACH_KEY;
    p->tasks = 1;
    if (share.bucket != NONE) {
        p->key = level_first_key(view->setup, LEVEL_ISLANDS) + share.bucket;
        p->end_key = p->key + 1;
    } else if (stop < share.large_batches) {
        p->kind = PHASE_ONE_KEY;
        p->key = stop;
        p->end_key = stop + 1;
        p->tasks = tasks_for(size_of_keys(view, stop, stop + 1), view->setup->task_slots);
    } else if (stop == share.large_batches) {
        p->kind = PHASE_ALL_KEYS;
        p->key = stop;
        p->end_key = share.end_batch;
        p->tasks = !(share.empty_levels & 1u << LEVEL_GLOBAL);
    } else if (is_relayed(view, p->pass)) {
        p->kind = PHASE_RELAY;
        p->tasks = stop + 1 == stop_count(share) ? relay_task_count(&share.grids) : 0;
    } else if (view->has_impacts && keeps_velocities(p->pass)) { /* all grids at the first's stop */
        p->key = level_first_key(view->setup, LEVEL_FIRST_GRID);
        p->end_key = level_first_key(view->setup, LEVEL_LAST_GRID + 1);
        p->tasks = stop + 1 == stop_count(share) ? p->end_key - p->key : 0;
    } else {
        u32 level = LEVEL_LAST_GRID - (stop - share.large_batches - 1);
        p->key = level_first_key(view->setup, level);
        p->tasks = share.empty_levels & 1u << level ? 0 : level_buckets(view->setup, level);
        p->end_key = p->key + p->tasks;
    }
}

/* Fills in what happens at the phase's place in its pass, which may be no tasks. */
MATH void plan_phase(const solve_view *view, step_share share, phase *p)
{
    u32 stops = stop_count(share), flags = p->pass.flags;
    bool large = share.bucket == NONE, parted = large && p->pass.kind != PASS_LOOK;
    u32 crowds = !share.has_crowds ? 0 : large ? STATUS(view)->crowd_count : 1;
    p->turns = 0;
    if (visits_bodies(p->pass)) {
        p->kind = PHASE_BODIES;
        p->tasks = large ? tasks_for(share.places.end, view->setup->task_bodies) : 1;
    } else if (p->place == 0) {
        p->kind = PHASE_CROWDS;
        p->duties = CROWD_ANCHORS;
        p->tasks = flags & SWEEP_ANCHORS_FIRST ? crowds : 0;
    } else if (p->place <= stops) {
        plan_stop(view, share, flags & SWEEP_BACK ? stops - p->place : p->place - 1, p);
        p->turns = (flags & SWEEP_THERE) && p->place == stops && crowds == 0 && p->tasks > 0 &&
                   p->kind != PHASE_RELAY;
    } else if (p->place == stops + 1) {
        p->kind = PHASE_CROWD_PARTS;
        p->tasks = crowds > 0 && parted ? STATUS(view)->crowd_parts : 0;
    } else {
        p->kind = PHASE_CROWDS;
        p->duties = CROWD_SUMS | (parted ? CROWD_PARTED : 0) |
                    (flags & SWEEP_ANCHORS_LAST ? CROWD_ANCHORS : 0);
        p->tasks = crowds;
    }
}

MATH u32 do_sweep_task(const solve_view *view, LOCAL const phase *p, u32 task)
{
    bool each = p->kind == PHASE_EACH_KEY;
    u32 key = each ? p->key + task : p->key, signals = 0;
    step_pass pass = p->pass;
    for (u32 turn = 0; turn <= p->turns; turn++) {
        signals |= solve_trees(view, pass, key);
        if (!trees_take_all(view, pass, key))
            signals |=
                sweep_keys(view, pass, key, each ? key + 1 : p->end_key, task, each ? 1 : p->tasks);
        pass = and_back(&view->setup->step, p->pass);
    }
    return signals;
}

MATH u32 do_crowd_task(const solve_view *view, u32 bucket, LOCAL const phase *p, u32 task,
                       LOCAL velocity_sum *partial)
{
    GLOBAL const crowd *crowds = SCRATCH(view, crowd, crowds);
    u32 signals = 0, next = bucket != NONE
                                ? SCRATCH(view, island_bucket, island_buckets)[bucket].first_crowd
                            : is_in_large_island(view, crowds[task].body) ? task + 1
                                                                          : 0;
    for (; next != 0; next = crowds[next - 1].next)
        signals |= solve_crowd(view, p->pass, next - 1, p->duties, partial);
    return signals;
}

SHARED_CODE u32 do_body_task(const solve_view *view, step_share share, step_pass pass, u32 task)
{
    bool large = share.bucket == NONE;
    u32 each = large ? view->setup->task_bodies : NONE, first = share.places.first + task * each,
        signals = 0;
    u32 count = fewer(share.places.end - first, each);
    for (u32 i = LOCAL_ID * LANES; i < count; i += LOCAL_SIZE * LANES) {
        mask lanes = i + LANE_NUMBERS < count;
        wu32 bodies = first + PICK(lanes, i + LANE_NUMBERS, WIDE_WORD(i));
        if (!large)
            bodies = gather_word(SCRATCH(view, u32, members), bodies);
        lanes = lanes and bodies != NONE;
        wu32 references =
            gather_word(SCRATCH(view, u32, body_islands), PICK(lanes, bodies, WIDE_WORD(0)));
        if (large)
            lanes = lanes and references != NONE and (references & ISLAND_LARGE) != 0;
        if (ANY(lanes))
            signals |=
                visit_bodies(view, pass, take_bodies(bodies, references, lanes), share.has_crowds);
    }
    return signals;
}

/* Returns this work-item's signals. `partial` has room for half the group. */
MATH u32 do_task(const solve_view *view, LOCAL const step_share *share, LOCAL const phase *p,
                 u32 task, LOCAL velocity_sum *partial)
{
    u32 kind = p->kind, signals = 0;
    if (kind >= PHASE_ONE_KEY && kind <= PHASE_EACH_KEY)
        signals = do_sweep_task(view, p, task);
#ifdef WIDE_GROUPS
    else if (view->relays && kind == PHASE_RELAY)
        signals = do_relay_task(*view, p->pass, share->grids, task);
#endif
    else if (kind == PHASE_CROWD_PARTS)
        sum_part(view, p->pass, task, partial);
    else if (kind == PHASE_CROWDS)
        signals = do_crowd_task(view, share->bucket, p, task, partial);
    else if (kind == PHASE_BODIES && moves_bodies(view))
        signals = do_body_task(view, *share, p->pass, task);
    return signals;
}

#endif
