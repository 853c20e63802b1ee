/* What the groups of a team share, and how they share out tasks and wait for each other. */
#ifndef B3SOLVER_SWEEP_TICKETS_H
#define B3SOLVER_SWEEP_TICKETS_H

#include "sweep/phases.h"

/* Signals are logged in a ring, since a group may come to a decision after others have passed it.
 * It is never further behind than there are groups, once it has a ticket. Before that it could be,
 * so only the first tickets are open to newcomers. */
#define LOGGED_DECISIONS 4096
#define EARLY_TICKETS 2048
#define MOST_TEAM_GROUPS 2000
#define SIGNAL_BITS 4
#define MOST_CLAIMS 1024

/* On a CPU, about as long as a task. A thread that yields sooner gives its core to any other busy
 * one for milliseconds, at the end of every phase. */
#define PATIENT_TRIES (1u << 18)

/* In the scratch, where it starts as zeros. Each counter has a cache line to itself. */
typedef struct team_progress {
    u32 early_tickets, late_tickets, after_tickets[30];
    u32 finished, after_finished[31];
    u32 members, departed, drawn_buckets, after_members[29];
    phase phases[2];
    u32 log[LOGGED_DECISIONS]; /* the lap of the ring, and below it the signals */
    u32 claims[MOST_CLAIMS];   /* the latest phase in which each task was taken: see claim_task */
} team_progress;

/* In a group's local memory, followed by a velocity_sum for every other work-item. */
typedef struct team_member {
    step_share share;
    phase now;
    u32 task;
    u32 last_pass;                            /* of this launch */
    u32 signals;                              /* that are not logged yet */
    u32 draws_late, first_ticket, unreported; /* see take_ticket */
    u32 rank, claimed_in, tried;              /* see claim_task */
    velocity_sum partial[1];
} team_member;

MATH GLOBAL team_progress *progress_of(const solve_view *view)
{
    return SCRATCH(view, team_progress, progress);
}

MATH void log_signals(const solve_view *view, u32 decision, u32 signals)
{
    GLOBAL u32 *entry = progress_of(view)->log + decision % LOGGED_DECISIONS;
    u32 word = decision / LOGGED_DECISIONS << SIGNAL_BITS | signals, old = shared_peek(entry);
    if (old >> SIGNAL_BITS != word >> SIGNAL_BITS)
        shared_max(entry, word);
    if (old >> SIGNAL_BITS != word >> SIGNAL_BITS || (signals & ~old))
        shared_or(entry, signals);
}

MATH void pass_signals_on(const solve_view *view, LOCAL team_member *m)
{
    if (m->signals != 0 && m->share.bucket == NONE) {
        log_signals(view, m->now.decisions, m->signals);
        m->signals = 0;
    }
}

MATH void await_tasks(const solve_view *view, u32 count)
{
    for (u32 tries = 0; (i32)(shared_peek(&progress_of(view)->finished) - count) < 0; tries++)
        if (tries >= PATIENT_TRIES)
            YIELD_CORE();
    DEVICE_FENCE();
}

/* Returns false for a newcomer that is too late. */
MATH bool draw_ticket(const solve_view *view, LOCAL team_member *m, u32 *ticket)
{
    GLOBAL team_progress *progress = progress_of(view);
    if (!m->draws_late) {
        *ticket = shared_add(&progress->early_tickets, 1);
        m->draws_late = *ticket >= EARLY_TICKETS;
    }
    if (m->draws_late && m->task != NONE)
        *ticket = EARLY_TICKETS + shared_add(&progress->late_tickets, 1);
    return !m->draws_late || m->task != NONE;
}

MATH void report_tasks(const solve_view *view, LOCAL team_member *m)
{
    if (m->unreported == 0)
        return;
    pass_signals_on(view, m);
    DEVICE_FENCE();
    shared_add(&progress_of(view)->finished, m->unreported);
    m->unreported = 0;
}

/* The counts depend on which groups came in time. The last to leave clears them, so that a launch
 * leaves the same bytes every time, and the next slice starts from the first ticket. */
MATH void leave_team(const solve_view *view)
{
    GLOBAL team_progress *progress = progress_of(view);
    DEVICE_FENCE();
    if (shared_add(&progress->departed, 1) + 1 < view->groups)
        return;
    DEVICE_FENCE();
    shared_swap(&progress->early_tickets, 0);
    shared_swap(&progress->late_tickets, 0);
    shared_swap(&progress->finished, 0);
    shared_swap(&progress->members, 0);
    shared_swap(&progress->departed, 0);
}

/* On a CPU a ticket is for any free task of its phase. A thread takes the same stretch of them in
 * every pass, so that their records stay in its core's cache. Then it helps the thread before it,
 * from the far end of that one's stretch. */
MATH u32 claim_task(const solve_view *view, LOCAL team_member *m)
{
    GLOBAL team_progress *progress = progress_of(view);
    if (m->rank == NONE)
        m->rank = shared_add(&progress->members, 1);
    if (m->claimed_in != m->now.number)
        m->tried = 0;
    m->claimed_in = m->now.number;
    u32 tasks = m->now.tasks, members = shared_peek(&progress->members);
    u32 first = stretch_start(tasks, m->rank, members),
        own = stretch_start(tasks, m->rank + 1, members) - first;
    for (;; m->tried++) {
        u32 step = m->tried % tasks;
        u32 task = step < own ? first + step : (first + tasks - 1 - (step - own)) % tasks;
        if (shared_peek(progress->claims + task) != m->now.number &&
            shared_swap(progress->claims + task, m->now.number) != m->now.number)
            return task;
    }
}

#endif
