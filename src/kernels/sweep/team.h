/* Takes work-groups through the phases of a step.
 *
 * Only the device knows which phases a step has, and the host does not wait to ask. Where groups
 * can wait for each other, one launch runs them all. Elsewhere each launch runs the next phase, the
 * host guesses how many to enqueue, and a last launch of one group runs whatever is left.
 *
 * A GPU that drives a display is reset if a launch runs for long. There the host cuts a step into
 * slices: each launch pauses after so many passes, and the next takes over. See
 * pipeline/slices.c. */
#ifndef B3SOLVER_SWEEP_TEAM_H
#define B3SOLVER_SWEEP_TEAM_H

#include "sweep/tickets.h"

/* The kernel's value. */
#define TEAM_ONE_PHASE 0u /* all groups share the next phase */
#define TEAM_THE_REST 1u  /* one group runs all the phases that are left */
#define TEAM_TICKETS 2u   /* all groups share all phases */
#define TEAM_BUCKETS 3u   /* each group takes buckets of small islands through the step */
#define TEAM_MODE 3u
#define TEAM_SECOND_RECORD 4u /* the latest phase is in phases[1] */
#define TEAM_IF_STRUCK 8u /* another kernel has taken the step, unless it starts with an impact */
#define TEAM_SLICED 16u   /* the step may have begun in an earlier launch, or end in a later */
#define TEAM_PARTS_KINDS 32u /* for groups of an even size: see window_items */
#define TEAM_PASSES_SHIFT 8  /* above this, the passes after which to pause; 0 for no pause */

MATH u32 collect_signals(const solve_view *view, LOCAL team_member *m, u32 decision)
{
    u32 signals = m->signals;
    m->signals = 0;
    if (m->share.bucket != NONE)
        return signals;
    if (decision == 0)
        return STATUS(view)->began_struck ? SIGNAL_STRUCK : 0;
    if ((view->value & TEAM_MODE) == TEAM_TICKETS)
        await_tasks(view, m->first_ticket);
    u32 word = shared_peek(progress_of(view)->log + decision % LOGGED_DECISIONS);
    return word >> SIGNAL_BITS == decision / LOGGED_DECISIONS ? word % (1u << SIGNAL_BITS) : 0;
}

/* Whether the launches that are left have only just room for the step, were it to have no more
 * impacts. */
MATH bool is_pressed(const solve_view *view, step_pass pass)
{
    u32 most = view->setup->most_passes;
    if (most == 0 || !is_of_impact(pass))
        return false;
    u32 substeps = moves_bodies(view) ? STATUS(view)->most_substeps : 1;
    return pass.number + quiet_passes(&view->setup->step, substeps - pass.substep) >= most;
}

MATH u32 signals_after(const solve_view *view, LOCAL team_member *m, phase *p)
{
    if (!view->has_impacts || !gives_signals(p->pass))
        return 0;
    u32 signals = collect_signals(view, m, p->decisions++);
    if (p->pass.kind == PASS_LOOK && m->share.bucket != NONE)
        shared_raise(&STATUS(view)->struck_buckets, 1);
    if (!(signals & SIGNAL_STIRRED) || !is_pressed(view, p->pass))
        return signals;
    shared_raise(&STATUS(view)->faults.hurried, 1);
    shared_raise(&((GLOBAL fault_list *)view->faults)->hurried, 1);
    return 0;
}

/* Goes on to the next phase that has tasks. This is the one place that walks a step. */
MATH void move_on(const solve_view *view, LOCAL team_member *m)
{
    const step_constants *k = &view->setup->step;
    step_share share = m->share;
    phase p = m->now;
    if (p.turns) {
        p.pass = and_back(k, p.pass);
        p.place = 1;
    }
    do {
        if (++p.place >= end_of_places(share, p.pass)) {
            u32 signals = signals_after(view, m, &p);
            p.pass = next_pass(k, view->integrator, p.pass, signals);
            p.place = first_place(share, p.pass);
        }
        plan_phase(view, share, &p);
    } while (p.tasks == 0 && p.pass.kind != PASS_END);
    p.kind = p.pass.kind == PASS_END ? PHASE_END : p.kind;
    p.number++;
    m->now = p;
    if (p.kind == PHASE_END && (share.bucket != NONE || view->group == 0))
        shared_raise(&STATUS(view)->passes, p.pass.number);
    if (p.kind == PHASE_END && share.bucket == NONE && view->group == 0)
        STATUS(view)->phases = p.number;
}

MATH void set_last_pass(const solve_view *view, LOCAL team_member *m)
{
    u32 passes = view->value >> TEAM_PASSES_SHIFT;
    m->last_pass = passes != 0 ? m->now.pass.number + passes : NONE;
}

/* Leaves the latest phase for the next launch, to which it is a finished one. */
MATH void hand_over(const solve_view *view, LOCAL const team_member *m)
{
    phase done = m->now;
    done.tasks = 0;
    shared_raise(&STATUS(view)->passes, done.pass.number);
    if (m->share.bucket == NONE) {
        progress_of(view)->phases[!(view->value & TEAM_SECOND_RECORD)] = done;
        return;
    }
    SCRATCH(view, phase, bucket_phases)[m->share.bucket] = done;
    SCRATCH(view, island_bucket, island_buckets)[m->share.bucket].signals = m->signals;
}

/* To the group, a pause is the end. */
MATH void move_on_or_pause(const solve_view *view, LOCAL team_member *m)
{
    bool pauses = m->now.pass.number >= m->last_pass;
    if (!pauses)
        move_on(view, m);
    if ((view->value & TEAM_SLICED) && (pauses || m->now.kind == PHASE_END))
        hand_over(view, m);
    if (pauses) {
        m->now.kind = PHASE_END;
        shared_raise(&STATUS(view)->paused, 1);
    }
}

/* Tasks are numbered through the whole step. A group draws the next number as a ticket, and waits
 * until the tasks of all earlier phases are finished. Running groups hold those, so it does not
 * matter how many of a launch's groups run at once. */
MATH void take_ticket(const solve_view *view, LOCAL team_member *m)
{
    u32 ticket = 0;
    if (m->now.tasks <= view->groups) /* the next ticket is hardly of this phase */
        report_tasks(view, m);
    if (!draw_ticket(view, m, &ticket)) {
        m->now.kind = PHASE_END;
        return;
    }
    if (ticket - m->first_ticket >= m->now.tasks) {
        report_tasks(view, m);
        do {
            m->first_ticket += m->now.tasks;
            move_on_or_pause(view, m);
        } while (m->now.kind != PHASE_END && ticket - m->first_ticket >= m->now.tasks);
        if (m->now.kind == PHASE_END)
            return;
        await_tasks(view, m->first_ticket);
    }
#ifdef WIDE_GROUPS
    m->task = ticket - m->first_ticket;
#else
    m->task = m->now.tasks <= MOST_CLAIMS ? claim_task(view, m) : ticket - m->first_ticket;
#endif
    m->unreported++;
}

/* A CPU's driver deals groups to its threads in long stretches, and the buckets may all lie in the
 * first. So there a group draws the next that is free, unless other launches share the counter. */
MATH u32 bucket_after(const solve_view *view, u32 last)
{
#ifndef WIDE_GROUPS
    if (!(view->value & TEAM_SLICED))
        return shared_add(&progress_of(view)->drawn_buckets, 1);
#endif
    return last == NONE ? view->group : last + view->groups;
}

/* Starts on the group's next bucket that has any work left. */
MATH void take_bucket(const solve_view *view, LOCAL team_member *m)
{
    const phase start = {0};
    m->now.kind = PHASE_END;
    while (m->now.kind == PHASE_END) {
        u32 bucket = bucket_after(view, m->share.bucket);
        if (bucket >= island_bucket_count(view))
            return;
        m->share = bucket_share(view, bucket);
        m->signals = SCRATCH(view, island_bucket, island_buckets)[bucket].signals;
        m->now = start;
        if (view->value & TEAM_SLICED)
            m->now = SCRATCH(view, phase, bucket_phases)[bucket];
        bool has_work = m->share.places.first < m->share.places.end && m->now.kind != PHASE_END;
        m->now.kind = has_work ? PHASE_START : PHASE_END;
        set_last_pass(view, m);
    }
}

MATH void join_team(const solve_view *view, LOCAL team_member *m)
{
    u32 mode = view->value & TEAM_MODE, latest = (view->value & TEAM_SECOND_RECORD) != 0;
    m->task = m->rank = m->claimed_in = NONE;
    m->draws_late = m->first_ticket = m->unreported = m->signals = 0;
    m->share.bucket = NONE;
    if (mode == TEAM_BUCKETS) {
        take_bucket(view, m);
        return;
    }
    m->now = progress_of(view)->phases[latest];
    set_last_pass(view, m);
    bool struck = STATUS(view)->began_struck;
    if (struck && !view->has_impacts) {
        m->now.kind = PHASE_END;
        return;
    }
    if (moves_bodies(view) ? STATUS(view)->large_islands == 0
                           : (view->value & TEAM_IF_STRUCK) && !struck)
        m->now.kind = PHASE_END;
    else
        m->share = large_share(view);
    if ((mode == TEAM_ONE_PHASE || (view->value & TEAM_SLICED)) && m->now.kind == PHASE_END &&
        view->group == 0)
        hand_over(view, m);
}

MATH void take_task(const solve_view *view, LOCAL team_member *m)
{
    u32 mode = view->value & TEAM_MODE;
    if (m->now.kind == PHASE_END)
        return;
    if (mode == TEAM_TICKETS) {
        take_ticket(view, m);
        return;
    }
    pass_signals_on(view, m);
    if (m->task != NONE && (mode == TEAM_ONE_PHASE || m->task + 1 < m->now.tasks)) {
        m->task += mode == TEAM_ONE_PHASE ? view->groups : 1;
    } else {
        do {
            move_on_or_pause(view, m);
            if (mode == TEAM_BUCKETS && m->now.kind == PHASE_END)
                take_bucket(view, m);
        } while (m->now.kind == PHASE_START);
        m->task = mode == TEAM_ONE_PHASE ? view->group : 0;
        if (mode == TEAM_ONE_PHASE && view->group == 0)
            hand_over(view, m);
    }
    m->now.kind = m->task < m->now.tasks ? m->now.kind : PHASE_END;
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
        u32 signals = do_task(view, &m->share, &m->now, m->task, m->partial);
        if (signals != 0)
            shared_or(&m->signals, signals);
        GROUP_BARRIER();
    } while (kind != PHASE_END);
    if (LOCAL_ID == 0 && (view->value & TEAM_MODE) == TEAM_TICKETS)
        leave_team(view);
}

KERNEL(solve_step)
{
#ifdef WIDE_GROUPS
    view->parts_kinds = (view->value & TEAM_PARTS_KINDS) != 0;
#endif
    work_in_team(view, shared);
}

KERNEL(solve_plain_step)
{
    assume_plain(view);
    view->is_plain_step = true;
#ifdef RELAYS
    view->relays = has_flag(view, SETUP_RELAY) && (view->value & TEAM_MODE) == TEAM_TICKETS;
#endif
    work_in_team(view, shared);
}

KERNEL(solve_cold_bullet3)
{
    assume_cold_bullet3(view);
    work_in_team(view, shared);
}

/* A step that begins with an impact is left for a launch with TEAM_IF_STRUCK. */
KERNEL(solve_quiet_bullet3)
{
    assume_cold_bullet3(view);
    view->has_impacts = false;
    work_in_team(view, shared);
}

#endif
