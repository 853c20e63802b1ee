/* Takes work-groups through the phases of a step.
 *
 * Only the device knows which phases a step has, and the host does not wait to ask. Where groups
 * can wait for each other, one launch runs them all. Elsewhere each launch runs the next phase, the
 * host guesses how many to enqueue, and a last launch of one group runs whatever is left. */
#ifndef B3SOLVER_SWEEP_TEAM_H
#define B3SOLVER_SWEEP_TEAM_H

#include "schedule/worlds.h"
#include "sweep/phases.h"

/* The kernel's value. */
#define TEAM_ONE_PHASE 0u /* all groups share the next phase */
#define TEAM_THE_REST 1u  /* one group runs all the phases that are left */
#define TEAM_TICKETS 2u   /* all groups share all phases */
#define TEAM_BUCKETS 3u   /* each group takes a bucket of worlds through the step */
#define TEAM_MODE 3u
#define TEAM_SECOND_RECORD 4u /* the latest phase is in phases[1] */

/* In the scratch, where it starts as zeros. Each counter has a cache line to itself. */
typedef struct team_progress {
    u32 tickets, after_tickets[31];
    u32 finished, after_finished[31];
    phase phases[2];
} team_progress;

/* In a group's local memory, followed by a velocity_sum for every other work-item. */
typedef struct team_member {
    step_share share;
    phase now;
    u32 task;
    u32 first_ticket, unreported; /* of `now`: see take_ticket */
    velocity_sum partial[1];
} team_member;

MATH void move_on(const solve_view *view, LOCAL team_member *m)
{
    m->now = next_phase(view, m->share, m->now);
    if (m->now.kind == PHASE_END && m->share.bucket == NONE && view->group == 0)
        STATUS(view)->phases = m->now.number;
}

MATH void await_tasks(GLOBAL team_progress *progress, u32 count)
{
    while ((i32)(shared_peek(&progress->finished) - count) < 0)
        continue;
}

/* Tasks are numbered through the whole step. A group draws the next number as a ticket, and waits
 * until the tasks of all earlier phases are finished. Running groups hold those, so it does not
 * matter how many of a launch's groups run at once. */
MATH void take_ticket(const solve_view *view, LOCAL team_member *m)
{
    GLOBAL team_progress *progress = SCRATCH(view, team_progress, progress);
    u32 ticket = shared_add(&progress->tickets, 1);
    if (ticket - m->first_ticket >= m->now.tasks) {
        if (m->unreported > 0) {
            DEVICE_FENCE();
            shared_add(&progress->finished, m->unreported);
        }
        m->unreported = 0;
        do {
            m->first_ticket += m->now.tasks;
            move_on(view, m);
        } while (m->now.kind != PHASE_END && ticket - m->first_ticket >= m->now.tasks);
        if (m->now.kind == PHASE_END)
            return;
        await_tasks(progress, m->first_ticket);
        DEVICE_FENCE();
    }
    m->task = ticket - m->first_ticket;
    m->unreported++;
}

MATH void join_team(const solve_view *view, LOCAL team_member *m)
{
    GLOBAL phase *phases = SCRATCH(view, team_progress, progress)->phases;
    u32 mode = view->value & TEAM_MODE, latest = (view->value & TEAM_SECOND_RECORD) != 0;
    const phase start = {0};
    step_share share = whole_step(view);
    m->now = mode < TEAM_TICKETS ? phases[latest] : start;
    m->task = NONE;
    m->first_ticket = m->unreported = 0;
    bool apart = has_flag(view, SETUP_APART) && !(STATUS(view)->world_faults & WORLDS_CROSSED);
    if (mode == TEAM_BUCKETS) {
        share.bucket = view->group;
        share.bodies = bodies_of_bucket(view, share.bucket);
        share.large_batches = 0;
    }
    m->share = share;
    if (apart != (mode == TEAM_BUCKETS) || share.bodies.count == 0)
        m->now.kind = PHASE_END;
    else
        move_on(view, m);
    if (mode == TEAM_ONE_PHASE && view->group == 0)
        phases[1 - latest] = m->now;
}

MATH void take_task(const solve_view *view, LOCAL team_member *m)
{
    u32 mode = view->value & TEAM_MODE;
    if (m->now.kind == PHASE_END)
        return;
    if (mode == TEAM_TICKETS) {
        take_ticket(view, m);
    } else if (mode == TEAM_ONE_PHASE) {
        m->task = m->task == NONE ? view->group : m->task + view->groups;
        m->now.kind = m->task < m->now.tasks ? m->now.kind : PHASE_END;
    } else if (++m->task == m->now.tasks) {
        move_on(view, m);
        m->task = 0;
    }
}

MATH void work_in_team(const solve_view *view, LOCAL team_member *m)
{
    if (LOCAL_ID == 0)
        join_team(view, m);
    u32 kind;
    do {
        if (LOCAL_ID == 0)
            take_task(view, m);
        GROUP_BARRIER();
        kind = m->now.kind;
        do_task(view, m->share, m->now, m->task, m->partial);
        GROUP_BARRIER();
    } while (kind != PHASE_END);
}

KERNEL(solve_step)
{
    work_in_team(view, shared);
}

/* These need fewer registers. */
#ifdef __OPENCL_C_VERSION__
KERNEL(solve_plain_step)
{
    assume_plain(view);
    work_in_team(view, shared);
}

KERNEL(solve_cold_bullet3)
{
    assume_cold_bullet3(view);
    work_in_team(view, shared);
}
#endif

#endif
