/* Packs small worlds into buckets, so that one group can take them through a whole step.
 *
 * A world here is a run of bodies with one id. The bodies are cut into equal spans, and a bucket
 * has the worlds that start in its span. Like any packing of cells, this changes no result. */
#ifndef B3SOLVER_SCHEDULE_WORLDS_H
#define B3SOLVER_SCHEDULE_WORLDS_H

#include "work/view.h"

MATH u32 world_bucket_count(const solve_setup *setup)
{
    return setup->world_span ? (setup->count.bodies + setup->world_span - 1) / setup->world_span
                             : 0;
}

MATH void find_world_start(const solve_view *view, u32 bucket)
{
    u32 body = bucket * view->setup->world_span;
    u32 end = fewer(body + view->setup->world_span, view->setup->count.bodies);
    while (body > 0 && body < end &&
           body_world(&view->caller, body) == body_world(&view->caller, body - 1))
        body++;
    SCRATCH(view, u32, world_starts)[bucket] = body < end ? body : NONE;
}

MATH void note_world_fault(const solve_view *view, u32 fault)
{
    shared_or(&STATUS(view)->world_faults, fault);
}

MATH void find_body_bucket(const solve_view *view, u32 body)
{
    const solve_setup *setup = view->setup;
    if (setup->world_span == 0)
        return;
    GLOBAL const u32 *starts = SCRATCH(view, u32, world_starts);
    u32 bucket = body / setup->world_span;
    for (u32 steps = setup->world_reach; steps > 0 && starts[bucket] > body; steps--)
        bucket--;
    POOL(view, u32, body_buckets)[body] = bucket;
    if (starts[bucket] > body && body % setup->world_span == 0)
        note_world_fault(view, WORLDS_CROSSED);
    if (starts[bucket] == body)
        shared_add(&STATUS(view)->world_buckets, 1);
    if (body == 0)
        STATUS(view)->world_bodies = setup->count.bodies;
}

MATH u32 bucket_of_link(const solve_view *view, u32 link)
{
    return POOL(view, u32, body_buckets)[link & LINK_BODY];
}

/* Worlds may share a fixed body at rest, since no pass writes it. */
MATH bool leaves_bucket(const solve_view *view, u32 link, u32 bucket)
{
    return (link & (LINK_FIXED | LINK_KINEMATIC)) != LINK_FIXED &&
           bucket_of_link(view, link) != bucket;
}

/* `keeper` is the body by whose bucket the unit will be solved. */
MATH void check_unit_stays(const solve_view *view, unit_links links, u32 keeper)
{
    if (view->setup->world_span == 0)
        return;
    u32 bucket = bucket_of_link(view, keeper);
    if (leaves_bucket(view, links.a, bucket) || leaves_bucket(view, links.b, bucket))
        note_world_fault(view, WORLDS_CROSSED);
}

MATH body_range bodies_of_bucket(const solve_view *view, u32 bucket)
{
    GLOBAL const u32 *starts = SCRATCH(view, u32, world_starts);
    u32 count = world_bucket_count(view->setup), next = bucket + 1;
    body_range range = {starts[bucket], 0};
    if (range.first == NONE)
        return range;
    while (next < count && starts[next] == NONE)
        next++;
    range.count = (next < count ? starts[next] : view->setup->count.bodies) - range.first;
    return range;
}

#endif
