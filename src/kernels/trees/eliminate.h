/* Solves a tree's free rows together, in a time that grows as their number.
 *
 * On the way up, from the leaves, each row in turn is made to hold, and the mobility of its parent
 * becomes that with the row holding. On the way down each row answers the impulses of those that
 * came after it. It is an LDL^T factorisation, in an order that has no fill. */
#ifndef B3SOLVER_TREES_ELIMINATE_H
#define B3SOLVER_TREES_ELIMINATE_H

#include "trees/records.h"

MATH u32 place_in_half(u32 row, u32 column)
{
    return row > column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

MATH six mobility_row(const mobility6 *m, u32 row)
{
    six made;
    EACH_OF_SIX (i)
        made.of[i] = m->of[place_in_half(row, i)];
    return made;
}

MATH tree_node node_of_body(const body_state *body)
{
    vec3 m = body->inverse_mass;
    sym3 w = body->inverse_inertia;
    tree_node made = {{{m.x,  0.0f, m.y,  0.0f, 0.0f, m.z,  0.0f, 0.0f, 0.0f, w.xx, 0.0f,
                        0.0f, 0.0f, w.xy, w.yy, 0.0f, 0.0f, 0.0f, w.xz, w.yz, w.zz}},
                      six_of(body->linear, body->angular),
                      0.0f};
    return made;
}

/* Adds the mobility at the end of a lever to `sum`. Row i of `across` receives what an impulse
 * there adds to part i of the body's own motion. */
MATH void add_at_lever(mobility6 *sum, const mobility6 *own, vec3 lever, six across[6])
{
    EACH_OF_SIX (i)
        across[i] = at_lever(mobility_row(own, i), lever);
    EACH_OF_SIX (n) {
        six column;
        EACH_OF_SIX (i)
            column.of[i] = across[i].of[n];
        column = at_lever(column, lever);
        EACH_OF_SIX (i)
            if (i >= n)
                sum->of[place_in_half(i, n)] += column.of[i];
    }
}

MATH void take_from_mobility(mobility6 *m, six v, float factor)
{
    EACH_OF_SIX (i)
        EACH_OF_SIX (n)
            if (n <= i)
                m->of[place_in_half(i, n)] =
                    FMA(-factor * v.of[i], v.of[n], m->of[place_in_half(i, n)]);
}

MATH tree_row tied_row(GLOBAL const tree_link *link, const link_slip *slip, u32 index)
{
    tree_row row = link->rows[index];
    if (slip->slips && index >= ROW_POINTS) {
        row.along = six_add_scaled(row.along, slip->along, 1.0f);
        row.bias += slip->bias;
    }
    return row;
}

/* For a link whose child has no links left. */
MATH void eliminate_link(GLOBAL tree_link *link, GLOBAL tree_node *of_parent)
{
    link_ends ends = link->ends;
    link_slip slip = link->slip;
    tree_node child = link->node, parent = *of_parent;
    mobility6 between = {{0.0f}};
    six across[6];
    add_at_lever(&between, &child.mobility, ends.child_lever, across);
    add_at_lever(&between, &parent.mobility, ends.parent_lever, across);
    six speeds = between_ends(&ends, child.velocity, parent.velocity);
    for (u32 r = 0; r < ends.row_count; r++) {
        tree_row row = tied_row(link, &slip, r);
        tree_factor made = {six_zero(), six_zero(), 0.0f, row.goal - row.impulse, {0.0f, 0.0f}};
        if (is_free(&row) || made.step != 0.0f) {
            EACH_OF_SIX (i) {
                made.to_link.of[i] = six_dot(mobility_row(&between, i), row.along);
                made.to_parent.of[i] = six_dot(across[i], row.along);
            }
            if (is_free(&row)) {
                made.inverse_pivot = quick_inverse_or_zero(
                    greater(six_dot(row.along, made.to_link), 0.0f) + (row.slack + row.compliance));
                made.step = -made.inverse_pivot * (six_dot(row.along, speeds) +
                                                   FMA(row.compliance, row.impulse, row.bias));
                take_from_mobility(&between, made.to_link, made.inverse_pivot);
                take_from_mobility(&parent.mobility, made.to_parent, made.inverse_pivot);
                EACH_OF_SIX (i)
                    across[i] = six_add_scaled(across[i], made.to_link,
                                               -made.inverse_pivot * made.to_parent.of[i]);
            }
            speeds = six_add_scaled(speeds, made.to_link, made.step);
            parent.velocity = six_add_scaled(parent.velocity, made.to_parent, -made.step);
        }
        link->factors[r] = made;
    }
    *of_parent = parent;
}

/* The share of its step that takes a free row to a bound, or 1. */
MATH float share_within_bounds(float impulse, float step, float lower, float upper)
{
    float reached = clamped(impulse + step, lower, upper);
    return reached == impulse + step ? 1.0f : clamped((reached - impulse) / step, 0.0f, 0.999999f);
}

/* Finishes the link's steps, given the impulse that the links after it give the parent, and adds
 * its own to that. Returns the share of the steps that the rows' own bounds allow. */
MATH float substitute_link(GLOBAL tree_link *link, GLOBAL tree_impulse *of_parent)
{
    link_ends ends = link->ends;
    link_slip slip = link->slip;
    tree_impulse on_parent = *of_parent, on_child = {six_zero(), {0.0f, 0.0f}};
    float share = 1.0f;
    for (u32 r = ends.row_count; r-- > 0;) {
        tree_row row = tied_row(link, &slip, r);
        tree_factor factor = link->factors[r];
        float step =
            FMA(factor.inverse_pivot,
                six_dot(factor.to_parent, on_parent.sum) - six_dot(factor.to_link, on_child.sum),
                factor.step);
        link->factors[r].step = step;
        on_child.sum = six_add_scaled(on_child.sum, row.along, step);
        if (is_free(&row))
            share = lesser(share_within_bounds(row.impulse, step, row.lower, row.upper), share);
    }
    on_parent.sum =
        six_add_scaled(on_parent.sum, about_centre(on_child.sum, ends.parent_lever), -1.0f);
    on_child.sum = about_centre(on_child.sum, ends.child_lever);
    *of_parent = on_parent;
    link->impulse = on_child;
    return share;
}

#endif
