/* Asks a tree's joints for their substeps, and decides whether to solve it directly. */
#ifndef B3SOLVER_TREES_CHOOSE_H
#define B3SOLVER_TREES_CHOOSE_H

#include "exchange/typed_joints.h"
#include "trees/demand.h"

/* A direct substep costs more than a swept one. An island is first solved as a tree when sweeps
 * would take this many times the substeps. It then stays one, since it has not kept their pace. */
#define TREE_ADVANTAGE 3.0f

#define JOINT_SUBSTEPS_WORD 3u /* of a joint_input */

/* This code has one unit in every lane, or a joint in lane 0. */
MATH slot_lanes one_slot(u32 slot)
{
    slot_lanes at = {WIDE_WORD(slot), false, NO_LANE};
    return at;
}

MATH joint_lanes one_joint(const solve_view *view, u32 slot)
{
    mask first = LANE_NUMBERS == 0;
    return take_joints(view, WIDE_WORD(slot), &first);
}

/* Gives each link the weight of all that lies beyond it, and how many fixed bodies hold that. */
MATH void weigh_tree(const solve_view *view, GLOBAL tree_link *links)
{
    for (u32 i = 0; i < links->link_count; i++) {
        u32 child = links[i].ends.child;
        link_load own = {0.0f, !is_owned(child), 0.0f, 0.0f};
        if (is_owned(child)) {
            body_state body = load_body(view, child);
            vec3 m = body.inverse_mass;
            own.weight = vec3_length(acceleration_of(view, child, &body).linear) *
                         inverse_or_zero(greater(m.x, greater(m.y, m.z)));
        }
        links[i].load = own;
    }
    for (u32 i = links->link_count; i-- > 1;) {
        links[links[i].ends.parent].load.weight += links[i].load.weight;
        links[links[i].ends.parent].load.supports += links[i].load.supports;
    }
}

/* A load reaches a tree's joints at once, so the last step's forces are not enough to go by. A side
 * that nothing holds may hang on the link. Otherwise the supports share the whole, and the last
 * step's forces tell how, unless the tree is new or has been struck. */
MATH float weight_on_link(link_load beyond, link_load whole, bool foresees)
{
    float before = greater(whole.weight - beyond.weight, 0.0f);
    if (whole.supports == 0)
        return lesser(beyond.weight, before);
    if (beyond.supports == 0 || beyond.supports == whole.supports)
        return beyond.supports == 0 ? beyond.weight : before;
    return foresees ? whole.weight : 0.5f * whole.weight / (float)whole.supports;
}

MATH loaded_end end_of_link(const solve_view *view, u32 link, wvec3 lever)
{
    loaded_end end = {0};
    end.pushed = gather_body(view, WIDE_WORD(link));
    end.drive.degree = gather_degree(view, WIDE_WORD(link));
    end.lever = lever;
    end.reach = reach_of_end(&view->setup->step, &end.pushed, lever);
    return end;
}

/* It is to bear `weight` at least. With `foresees`, its speeds may be those of a blow. */
SHARED_CODE void ask_joint(const solve_view *view, u32 slot, bool foresees, float weight,
                           joint_rates_asked *asked)
{
    joint_lanes at = one_joint(view, slot);
    typed_joint joint = {0};
    LOAD_JOINT(at, JOINT_HEADER, joint.header);
    LOAD_JOINT(at, JOINT_IMPULSE, joint.impulse);
    LOAD_JOINT(at, JOINT_MATRICES, joint.now);
    LOAD_JOINT(at, JOINT_BIAS, joint.bias);
    LOAD_JOINT(at, JOINT_TRAVEL, joint.travel);
    loaded_end a = end_of_link(view, view->keys[slot], joint.now.jacobian.lever_a);
    loaded_end b = end_of_link(view, view->spare_keys[slot], joint.now.jacobian.lever_b);
    axis_values speeds = joint_speeds(&joint, true, &a.pushed, &b.pushed);
    *asked = rates_for_joint(&joint, &a, &b, WIDE(weight),
                             foresees ? fastest_locked(&joint, &speeds) : WIDE(0.0f));
    for (u32 i = 0, count = element_count(&joint); i < count; i++) {
        joint_element element;
        LOAD_JOINT(elements_at(at, &joint, i), OF_ROLE, element);
        asked->own = wgreater(rate_for_drive(&joint, &element, &speeds), asked->own);
    }
}

typedef struct tree_demand {
    float of_loads, of_motion; /* rates */
    u32 least;                 /* the most substeps that a joint asks for itself */
    bool was_tree;             /* one of its joints was in one */
} tree_demand;

MATH tree_demand ask_tree(const solve_view *view, GLOBAL tree_link *links, bool foresees)
{
    tree_demand made = {0.0f, 0.0f, 0, false};
    weigh_tree(view, links);
    for (u32 i = 1; i < links->link_count; i++) {
        if (links[i].ends.is_contact)
            continue;
        u32 slot = links[i].slot, index = name_of(view, view->order[slot] & ENTRY_UNIT).index;
        joint_rates_asked asked;
        ask_joint(view, slot, foresees, weight_on_link(links[i].load, links->load, foresees),
                  &asked);
        bool b_is_child = view->spare_keys[slot] == links[i].ends.child;
        GLOBAL link_load *child = &links[i].load, *parent = &links[links[i].ends.parent].load;
        child->rate = lane_float(b_is_child ? asked.of_b : asked.of_a, 0);
        parent->rate += lane_float(b_is_child ? asked.of_a : asked.of_b, 0);
        made.of_loads = greater(greater(child->rate, parent->rate), made.of_loads);
        made.of_motion = greater(lane_float(asked.own, 0), made.of_motion);
        given_joints given = {WIDE_WORD(index), LANE_NUMBERS == 0};
        u32 least = load_word(typed_joint_words(&view->caller, index), JOINT_SUBSTEPS_WORD);
        made.least = least > made.least ? least : made.least;
        made.was_tree |= ANY(read_kept(&view->caller, given, KEPT_PACE) < 0.0f);
    }
    return made;
}

MATH float substeps_for_rate(const step_constants *k, float rate, u32 least)
{
    real needed = WIDE(lesser(k->dt * SQRT(rate), 0x1p20f));
    return lane_float(with_own_least(k, needed, WIDE((float)least)), 0);
}

/* If the island is to be solved as a tree, gives it the demand of one and returns true. It follows
 * its motion no more finely than sweeps would. */
MATH bool choose_tree(const solve_view *view, GLOBAL tree_link *links, GLOBAL island *own)
{
    const step_constants *k = &view->setup->step;
    tree_demand asked = ask_tree(view, links, own->remembered == 0 || own->struck != 0);
    float swept = bits_float(own->needed);
    float needed = greater(substeps_for_rate(k, asked.of_loads, asked.least),
                           lesser(substeps_for_rate(k, asked.of_motion, asked.least), swept));
    if (!asked.was_tree && !(swept > TREE_ADVANTAGE * greater(needed, USUAL_SUBSTEPS)))
        return false;
    own->needed = float_bits(needed);
    float pace = greater(SPARE_SUBSTEPS * k->fineness * needed, (float)k->least_substeps);
    if (!asked.was_tree) /* that of the sweeps is of no use to it */
        own->remembered = float_bits(lesser(bits_float(own->remembered), pace));
    return true;
}

#endif
