/* A pass's visit to joints of either kind, one a lane. */
#ifndef B3SOLVER_SWEEP_VISIT_JOINTS_H
#define B3SOLVER_SWEEP_VISIT_JOINTS_H

#include "sweep/visit_rows.h"
#include "sweep/visit_typed_joints.h"
#include "sweep/window.h"

MATH row_time joint_time(step_pass pass, const island_lanes *islands)
{
    const substep *t = &islands->time;
    row_time time = {t->h,
                     t->inverse_h,
                     t->kept,
                     t->push_rate,
                     words_to_real(islands->substeps),
                     words_to_real(islands->substeps - pass.substep)};
    return time;
}

/* Returns the signals that it gives. */
MATH u32 visit_joints(const solve_view *view, step_pass pass, const window *w, mask lanes,
                      const island_lanes *islands)
{
    const record_head *head = &w->head;
    row_time time = joint_time(pass, islands);
    joint_news news = {WIDE(0.0f), NO_LANE};
    mask typed = lanes and is_typed(view, head->entry), of_rows = lanes and not typed;
    if (ANY(of_rows) && !aims_rebound(pass))
        visit_rows(view, pass, &time, head, &of_rows, &news.speed);
    while (ANY(typed)) {
        joint_lanes at = take_joints(view, w->shared.slots, &typed);
        visit_typed_joints(view, pass, &time, head, &at, &news);
    }
    if (aims_rebound(pass)) {
        call_for_impact(view, head, news.bounces, impact_name(pass.substep, pass.round + 1));
        return stir(view, pass, head, news.bounces);
    }
    if (pass.kind == PASS_IMPACT)
        return stir(view, pass, head, lanes and news.speed > quiet_speed(pass, head, islands));
    if (pass.kind == PASS_LOOK)
        return begin_impact(view, pass, head, news.speed > 0.0f, news.bounces, news.speed);
    return call_for_impact(view, head, news.speed > 0.0f, impact_name(pass.substep + 1, 0));
}

#endif
