/* How a body's velocity goes from one slot to the next in a relay: see relay.h.
 *
 * An empty inbox is NONE in every word, and nothing that is sent has such a word. So the words may
 * arrive in any order, and no fence is needed. */
#ifndef B3SOLVER_SWEEP_RELAY_RUNNERS_H
#define B3SOLVER_SWEEP_RELAY_RUNNERS_H

#include "physics/passes.h"
#include "sweep/relay_routes.h"
#include "work/bodies.h"

#ifdef WIDE_GROUPS

/* One of a slot's bodies on its way. */
typedef struct runner {
    u32 link;
    volatile GLOBAL uint4 *inbox, *onward;
    bool is_first, is_last;
    u32 stirred; /* 1 if a visit of this pass has stirred it */
} runner;

MATH runner runner_of(const solve_view *view, step_pass pass, u32 link, u32 stop, uint2 route)
{
    route = pass.flags & SWEEP_BACK ? route.yx : route;
    runner made = {link,
                   inbox_at(view, inbox_of_stop(stop)),
                   inbox_at(view, route.y == NONE ? 0 : route.y),
                   route.x == NONE,
                   route.y == NONE,
                   0};
    return made;
}

typedef struct parcel {
    uint4 linear, angular; /* both with the runner's `stirred` */
} parcel;

MATH parcel look_in_inbox(const runner *r)
{
    parcel found = {r->inbox[0], r->inbox[1]};
    return found;
}

MATH bool is_missing(const runner *r, parcel p)
{
    uint4 most = max(p.linear, p.angular);
    return !r->is_first & (max(max(most.x, most.y), max(most.z, most.w)) == NONE);
}

MATH void unwrap(parcel p, runner *r, contact_body *body)
{
    if (r->is_first)
        return;
    float4 linear = as_float4(p.linear), angular = as_float4(p.angular);
    body->linear = wvec3_make(linear.x, linear.y, linear.z);
    body->angular = wvec3_make(angular.x, angular.y, angular.z);
    r->stirred = p.linear.w;
}

MATH void await_runners(runner ends[2], contact_body *a, contact_body *b)
{
    parcel of_a, of_b;
    do {
        of_a = look_in_inbox(ends);
        of_b = look_in_inbox(ends + 1);
    } while (is_missing(ends, of_a) | is_missing(ends + 1, of_b));
    unwrap(of_a, ends, a);
    unwrap(of_b, ends + 1, b);
}

/* The word NONE would be a NaN, as is the one below it. */
MATH uint4 wrapped(wvec3 v, u32 stirred)
{
    return min((uint4)(as_uint(v.x), as_uint(v.y), as_uint(v.z), stirred), (uint4)(NONE - 1));
}

MATH void send(const runner *r, const contact_body *body)
{
    if (!r->is_last) {
        r->onward[0] = wrapped(body->linear, r->stirred);
        r->onward[1] = wrapped(body->angular, r->stirred);
    }
}

/* A body's last visit leaves its velocity where the other passes find it. */
MATH void close_stop(const solve_view *view, const runner *r, const contact_body *body)
{
    if (!r->is_first)
        empty_inbox(r->inbox);
    scatter_velocity(view, r->link, r->is_last, body);
}

#endif

#endif
