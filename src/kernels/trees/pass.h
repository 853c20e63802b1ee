/* A pass's direct solve of the trees in a bucket: the units give them rows, and take the impulses
 * back when the rounds are over. */
#ifndef B3SOLVER_TREES_PASS_H
#define B3SOLVER_TREES_PASS_H

#include "trees/contact_rows.h"
#include "trees/joint_rows.h"
#include "trees/rounds.h"

/* So many of an impact's sweeps follow a direct solve. The first does not, and shows it where to
 * start. */
#define TREE_IMPACT_SWEEPS 8

MATH bool has_direct_solve(step_pass pass)
{
    return pass.kind == PASS_IMPACT ? pass.iteration - 1 < TREE_IMPACT_SWEEPS
                                    : (pass.flags & SWEEP_BACK) != 0;
}

/* As is_due. Before its last substep, a tree also does not relax a push that was too small to
 * matter. */
MATH bool tree_is_due(const solve_view *view, step_pass pass, GLOBAL const tree_link *links)
{
    wu32 reference = WIDE_WORD(SCRATCH(view, u32, body_islands)[links->ends.child]);
    island_lanes islands = gather_islands(view, pass, reference);
    if (!ANY(takes_part(view, pass, reference, &islands)))
        return false;
    if (pass.kind == PASS_PUSH ||
        (pass.kind == PASS_RELAX && ANY(islands.substeps == pass.substep + 1)))
        return true;
    bool stirred = false;
    for (u32 i = 0; i < links->link_count && (pass.kind == PASS_IMPACT || links->pushed); i++)
        stirred |= SCRATCH(view, u32, stamps)[links[i].ends.child & LINK_BODY] >= pass.since;
    return stirred;
}

/* The sweep that follows in an impact must see all of the tree, and the next one need not. */
MATH void start_tree(const solve_view *view, step_pass pass, GLOBAL tree_bucket *bucket,
                     GLOBAL tree_link *links)
{
    body_state root = load_body(view, links->ends.child);
    links->node = node_of_body(&root);
    ask_for_round(bucket, links, pass, 0);
    for (u32 i = 0; i < links->link_count && pass.kind == PASS_IMPACT; i++)
        if (is_owned(links[i].ends.child))
            SCRATCH(view, u32, stamps)[links[i].ends.child] = pass.since;
}

SHARED_CODE void find_due_trees(const solve_view *view, step_pass pass, GLOBAL tree_bucket *bucket)
{
    FOR_EACH_TREE (view, tree, bucket->first_tree) {
        GLOBAL tree_link *links = tree_link_at(view, tree - 1);
        links->is_going = 0;
        links->is_due = tree_is_due(view, pass, links);
        links->pushed = pass.kind == PASS_PUSH ? 0 : links->pushed;
        if (links->is_due)
            start_tree(view, pass, bucket, links);
    }
}

/* Finds the window's units whose trees are due. */
MATH bool open_visit(const solve_view *view, step_pass pass, const window *w, tree_visit *v)
{
    wu32 places = WIDE_WORD(0), children = places;
    FOR_EACH_LANE (lane, w->due) {
        u32 place = SCRATCH(view, u32, slot_links)[lane_word(w->shared.slots, lane)];
        GLOBAL const tree_link *link = tree_link_at(view, place);
        if (place != 0 && tree_link_at(view, link->root)->is_due) {
            places = with_lane(places, lane, place);
            children = with_lane(children, lane, link->ends.child);
        }
    }
    v->pass = pass;
    v->lanes = places != 0;
    if (!ANY(v->lanes))
        return false;
    v->links = places * LINK_QUADS;
    v->islands = gather_islands(view, pass, w->head.island);
    v->time = joint_time(pass, &v->islands);
    v->a = gather_body(view, w->head.a);
    v->b = gather_body(view, w->head.b);
    v->side = PICK(w->head.b == children, WIDE(1.0f), WIDE(-1.0f));
    v->impact_quiet = quiet_speed(pass, &w->head, &v->islands);
    return true;
}

SHARED_CODE void give_rows(const solve_view *view, step_pass pass, const window *w)
{
    tree_visit v;
    if (!open_visit(view, pass, w, &v))
        return;
    mask contacts = v.lanes and is_contact(view, w->head.entry), joints = v.lanes and not contacts;
    v.lanes = contacts;
    if (ANY(contacts))
        give_contact_rows(view, &v, w);
    while (ANY(joints)) {
        joint_lanes at = take_joints(view, w->shared.slots, &joints);
        v.lanes = at.lanes;
        give_joint_rows(view, &v, &w->head, at);
    }
}

MATH void note_push(const solve_view *view, GLOBAL const tree_link *link)
{
    bool matters = false;
    for (u32 r = 0; r < link->ends.row_count; r++)
        matters |= link->rows[r].impulse != 0.0f && ABS(link->rows[r].push) > link->rows[r].quiet;
    if (matters)
        shared_raise(&tree_link_at(view, link->root)->pushed, 1);
}

/* This and those below return the signals that they give. */
SHARED_CODE u32 take_impulses(const solve_view *view, step_pass pass, const window *w)
{
    tree_visit v;
    if (!open_visit(view, pass, w, &v))
        return 0;
    FOR_EACH_LANE (lane, v.lanes and lanes_if(pass.kind == PASS_PUSH))
        note_push(view, link_in_lane(view, v.links, lane));
    mask contacts = v.lanes and is_contact(view, w->head.entry), joints = v.lanes and not contacts;
    v.lanes = contacts;
    u32 signals = ANY(contacts) ? take_contact_impulses(view, &v, w) : 0;
    while (ANY(joints)) {
        joint_lanes at = take_joints(view, w->shared.slots, &joints);
        real speed = take_joint_impulses(view, &v, at);
        signals |= call_for_impact(view, &w->head, at.lanes and speed > 0.0f,
                                   impact_name(pass.substep + 1, 0));
    }
    return signals;
}

/* No unit writes a body here, so the batches do not matter. */
MATH u32 visit_tree_units(const solve_view *view, step_pass pass, slot_range slots, bool gives)
{
    u32 signals = 0;
    for (u32 tile = own_tile(view, slots.first, false); tile < slots.end;
         tile += window_items(view) * LANES) {
        window w = open_window(view, tile, slots, slots, window_heads(view, tile, slots));
        if (gives)
            give_rows(view, pass, &w);
        else
            signals |= take_impulses(view, pass, &w);
    }
    return signals;
}

MATH bool may_have_trees(const solve_view *view, u32 key)
{
    return has_flag(view, SETUP_TYPED_JOINTS) && key >= level_first_key(view->setup, LEVEL_ISLANDS);
}

MATH GLOBAL tree_bucket *trees_of_key(const solve_view *view, u32 key)
{
    return SCRATCH(view, tree_bucket, bucket_trees) +
           (key - level_first_key(view->setup, LEVEL_ISLANDS));
}

/* For the whole group, before it sweeps a key. It is one loop with one barrier, since a CPU's
 * driver copies all that follows a barrier in a branch. */
MATH u32 solve_trees(const solve_view *view, step_pass pass, u32 key)
{
    bool any = may_have_trees(view, key) && has_direct_solve(pass) &&
               trees_of_key(view, key)->first_tree != 0;
    tree_stage at = {any ? STAGE_FIND : STAGE_END, 0, 0};
    u32 signals = 0;
    while (at.kind != STAGE_END) {
        GLOBAL tree_bucket *bucket = trees_of_key(view, key);
        slot_range slots = slots_of_keys(view, key, key + 1);
        if (at.kind == STAGE_FIND)
            find_due_trees(view, pass, bucket);
        else if (at.kind == STAGE_GIVE || at.kind == STAGE_TAKE)
            signals |= visit_tree_units(view, pass, slots, at.kind == STAGE_GIVE);
        else
            work_on_trees(view, pass, bucket, slots, at);
        GROUP_BARRIER();
        at = next_stage(bucket, pass, at);
    }
    return signals;
}

/* Whether they leave a sweep of the key nothing to do. */
MATH bool trees_take_all(const solve_view *view, step_pass pass, u32 key)
{
    return may_have_trees(view, key) && is_left_to_trees(pass) &&
           trees_of_key(view, key)->units == view->starts[key + 1] - view->starts[key];
}

#endif
