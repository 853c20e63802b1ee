/* Friction in a tree's direct solve.
 *
 * Taking friction's limit from the last round's pressure diverges on a leg, where friction changes
 * the pressure by more than itself. So friction that slips is tied to the points: each pushes along
 * the edge of the cone. Alone that would lift them by the coefficient times the speed of slip,
 * which is therefore added to their bias, from the round before (after De Saxce). Across the slip
 * friction only turns, and so is a damper. */
#ifndef B3SOLVER_TREES_FRICTION_H
#define B3SOLVER_TREES_FRICTION_H

#include "trees/bounds.h"

/* The lift is found by the secant method, in steps of at most this many times its shortfall. */
#define MOST_LIFT_GAIN 8.0f

typedef struct slide_rows {
    tree_row first, second;
} slide_rows;

MATH float length_of_pair(float u, float v)
{
    return SQRT(FMA(u, u, v * v));
}

/* Turns the rows so that the first lies along (u, v), unless that is zero. */
MATH void turn_slide(slide_rows *s, float u, float v)
{
    float length = length_of_pair(u, v), scale = length > 0x1p-50f ? 1.0f / length : 0.0f;
    float cosine = scale > 0.0f ? u * scale : 1.0f, sine = v * scale;
    tree_row a = s->first, b = s->second;
    s->first.along = six_add_scaled(six_scale(a.along, cosine), b.along, sine);
    s->second.along = six_add_scaled(six_scale(b.along, cosine), a.along, -sine);
    s->first.bias = FMA(a.bias, cosine, b.bias * sine);
    s->second.bias = FMA(b.bias, cosine, -a.bias * sine);
    s->first.impulse = FMA(a.impulse, cosine, b.impulse * sine);
    s->second.impulse = FMA(b.impulse, cosine, -a.impulse * sine);
}

MATH float slip_along(const tree_row *row, six speeds)
{
    return -(six_dot(row->along, speeds) + row->bias);
}

/* The first row goes along the friction, or against the slip if there is no pressure. */
MATH void align_slide(slide_rows *s, six speeds, float limit)
{
    turn_slide(s, limit > 0.0f ? s->first.impulse : slip_along(&s->first, speeds),
               limit > 0.0f ? s->second.impulse : slip_along(&s->second, speeds));
}

MATH link_slip no_slip(void)
{
    link_slip none = {six_zero(), 0.0f, 0, 0.0f, 0.0f, 0.0f, 0.0f};
    return none;
}

MATH link_slip let_stick(slide_rows *s)
{
    s->first.goal = s->second.goal = NAN;
    s->second.lower = -INFINITY;
    s->second.upper = INFINITY;
    s->second.compliance = 0.0f;
    return no_slip();
}

MATH link_slip let_slip(slide_rows *s, float friction, float limit, float speed, float lift)
{
    s->first.goal = limit;
    s->second.goal = limit > 0.0f ? NAN : 0.0f;
    s->second.lower = -greater(limit, ABS(s->second.impulse));
    s->second.upper = -s->second.lower;
    s->second.compliance = lesser(speed * inverse_or_zero(limit), 0x1p100f);
    link_slip made = {six_scale(s->first.along, friction),
                      FMA(friction, s->first.bias, lift),
                      1,
                      lift,
                      0.0f,
                      0.0f,
                      0.0f};
    return made;
}

MATH float pressure_of(GLOBAL const tree_link *link, u32 row_count)
{
    float sum = 0.0f;
    for (u32 r = ROW_POINTS; r < row_count; r++)
        sum += link->rows[r].impulse;
    return sum;
}

/* Sliding starts as it last was. `parent` is the velocity that the moving body is expected
 * to have. */
MATH void start_friction(GLOBAL tree_link *link, six parent)
{
    link_ends ends = link->ends;
    six speeds = between_ends(&ends, link->node.velocity, parent);
    slide_rows s = {link->rows[ROW_SLIDE], link->rows[ROW_SLIDE + 1]};
    float limit = ends.friction * greater(pressure_of(link, ends.row_count), 0.0f);
    align_slide(&s, speeds, limit);
    float speed = greater(slip_along(&s.first, speeds), 0.0f);
    link->slip = s.first.impulse < HOLDING_SHARE * limit
                     ? no_slip()
                     : let_slip(&s, ends.friction, limit, speed, ends.friction * speed);
    link->rows[ROW_SLIDE] = s.first;
    link->rows[ROW_SLIDE + 1] = s.second;
}

MATH vec3 friction_on_child(GLOBAL const tree_link *link)
{
    GLOBAL const tree_row *rows = link->rows + ROW_SLIDE;
    return linear_part(
        six_add_scaled(six_scale(rows[0].along, rows[0].impulse), rows[1].along, rows[1].impulse));
}

/* The share of the steps for which friction that sticks stays within its cone, or 1. */
MATH float share_within_cone(GLOBAL const tree_link *link)
{
    link_ends ends = link->ends;
    if (!ends.is_contact || ends.row_count == 0 || is_finite(link->rows[ROW_SLIDE].goal))
        return 1.0f;
    float u = link->rows[ROW_SLIDE].impulse, v = link->rows[ROW_SLIDE + 1].impulse;
    float next_u = u + link->factors[ROW_SLIDE].step,
          next_v = v + link->factors[ROW_SLIDE + 1].step;
    float length = length_of_pair(next_u, next_v);
    float pressure = pressure_of(link, ends.row_count), next_pressure = pressure;
    for (u32 r = ROW_POINTS; r < ends.row_count; r++)
        next_pressure += link->factors[r].step;
    float excess = FMA(-ends.friction, next_pressure, length);
    float room = greater(
        FMA(ends.friction, pressure, -FMA(u, next_u, v * next_v) * inverse_or_zero(length)), 0.0f);
    return excess > 0.0f ? lesser(room / (room + excess), 0.999999f) : 1.0f;
}

MATH float next_lift(const link_slip *slip, float shortfall)
{
    float moved = slip->lift - slip->last_lift, gained = slip->last_shortfall - shortfall;
    float gain = slip->last_shortfall != 0.0f && moved * gained > 0.0f ? moved / gained : 1.0f;
    return greater(FMA(clamped(gain, 1.0f / MOST_LIFT_GAIN, MOST_LIFT_GAIN), shortfall, slip->lift),
                   0.0f);
}

/* After a whole step. This and those below return whether another round is needed. */
MATH bool review_slip(slide_rows *s, link_slip *slip, six speeds, float friction, float limit)
{
    align_slide(s, speeds, limit);
    float speed = slip_along(&s->first, speeds);
    if (speed < 0.0f && limit > 0.0f) {
        float left = greater(slip->lift - speed, ABS(slip_along(&s->second, speeds)));
        float lift = slip->lift;
        *slip = let_stick(s);
        slip->last_lift = lift;
        slip->last_shortfall = FMA(friction, speed, -lift);
        return excess_matters(&s->first, left);
    }
    link_slip before = *slip;
    bool seeks = limit > 0.0f || before.last_shortfall != 0.0f;
    float shortfall = seeks ? FMA(friction, speed, -before.lift) : 0.0f;
    *slip = let_slip(s, friction, limit, greater(speed, 0.0f),
                     seeks ? next_lift(&before, shortfall) : friction * speed);
    slip->last_lift = before.lift;
    slip->last_shortfall = shortfall;
    return goal_matters(&s->first) || goal_matters(&s->second) ||
           (limit > 0.0f && (excess_matters(&s->first, ABS(shortfall)) ||
                             excess_matters(&s->second, ABS(row_excess(&s->second, speeds)))));
}

MATH bool review_twist(tree_row *row, six speeds, float limit)
{
    bool slips = ABS(row->impulse) >= limit || (!is_free(row) && row->impulse != 0.0f);
    row->lower = -limit;
    row->upper = limit;
    if (slips)
        row->goal = row->impulse < 0.0f ? -limit : limit;
    return review_row(row, speeds);
}

/* As advance_rows. */
MATH bool advance_contact(GLOBAL tree_link *link, const link_ends *ends, six speeds, float share,
                          bool reviews)
{
    bool meets_cone = share < 1.0f && share_within_cone(link) <= share;
    float before = pressure_of(link, ends->row_count);
    bool again = advance_rows(link, ROW_POINTS, ends->row_count, speeds, share, reviews);
    float pressure = pressure_of(link, ends->row_count);
    float limit = ends->friction * greater(pressure, 0.0f);
    slide_rows s = {link->rows[ROW_SLIDE], link->rows[ROW_SLIDE + 1]};
    tree_row twist = link->rows[ROW_TWIST];
    link_slip slip = link->slip;
    float step_u = link->factors[ROW_SLIDE].step, step_v = link->factors[ROW_SLIDE + 1].step;
    float next_u = s.first.impulse + step_u, next_v = s.second.impulse + step_v;
    advance_row(&s.first, step_u, share);
    advance_row(&s.second, step_v, share);
    advance_row(&twist, link->factors[ROW_TWIST].step, share);
    if (slip.slips) {
        s.first.impulse = FMA(ends->friction, pressure - before, s.first.impulse);
        s.first.goal = FMA(ends->friction, pressure - before, s.first.goal);
        again |= reviews && review_slip(&s, &slip, speeds, ends->friction, limit);
    } else if (meets_cone) {
        turn_slide(&s, next_u, next_v);
        slip = let_slip(&s, ends->friction, limit, 0.0f, 0.0f);
        slip.last_lift = link->slip.last_lift;
        slip.last_shortfall = link->slip.last_shortfall;
    }
    again |= reviews && review_twist(&twist, speeds, ends->twist_arm * greater(pressure, 0.0f));
    link->rows[ROW_SLIDE] = s.first;
    link->rows[ROW_SLIDE + 1] = s.second;
    link->rows[ROW_TWIST] = twist;
    link->slip = slip;
    return again;
}

#endif
