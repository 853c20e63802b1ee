/* Prepared typed joints in memory.
 *
 * The typed joints among a tile of slots lie together, and take as many places as there are of
 * them. A CPU's tile is a slot a lane, and its joints lie word by word. Without vectors a tile is
 * 32 slots, and they lie quad by quad. So neighbouring slots load together, and a manifold takes no
 * place. The order of the tiles depends on that of atomics, and no result does. */
#ifndef B3SOLVER_SWEEP_JOINT_TILES_H
#define B3SOLVER_SWEEP_JOINT_TILES_H

#include "lanes/words.h"
#include "physics/joint_records.h"
#include "sweep/constraints.h"

/* Where each part starts, in quads. */
#define JOINT_HEADER 0u
#define JOINT_IMPULSE (JOINT_HEADER + QUADS_OF(joint_header))
#define JOINT_MATRICES (JOINT_IMPULSE + QUADS_OF(joint_impulse))
#define JOINT_BIAS (JOINT_MATRICES + QUADS_OF(joint_matrices))
#define JOINT_TRAVEL (JOINT_BIAS + QUADS_OF(joint_bias))
#define JOINT_LOAD (JOINT_TRAVEL + QUADS_OF(joint_travel))
#define JOINT_BUILD (JOINT_LOAD + QUADS_OF(joint_load))
#define JOINT_IMPACT (JOINT_BUILD + QUADS_OF(joint_build))
#define JOINT_ELEMENT(index) (QUADS_OF(typed_joint) + (index)*QUADS_OF(joint_element))
#define JOINT_QUADS JOINT_ELEMENT(ELEMENT_COUNT)

/* Likewise, within an element. */
#define OF_ROLE 0u
#define OF_FIXED (OF_ROLE + QUADS_OF(element_role))
#define OF_STATE (OF_FIXED + QUADS_OF(row_fixed))
#define OF_SUMS (OF_STATE + QUADS_OF(row_state))
#define OF_AIMS (OF_SUMS + QUADS_OF(row_sums))

/* Of joint_matrices: the quads that usual_jacobian gives, and those that hold the Jacobian. */
#define USUAL_QUADS 3u
#define JACOBIAN_QUADS 7u

#define LEAST_JOINT_TILE 4 /* slots, in any build */

MATH u32 joint_tile_slots(u32 lanes)
{
    return lanes > 1 ? lanes : GPU_TILE_SLOTS;
}

/* Where a word of a slot's joint is among the typed joints' words, in a build with so
 * many lanes. */
MATH size_t joint_word_at(GLOBAL const joint_tile *tiles, u32 lanes, u32 slot, u32 word)
{
    joint_tile tile = tiles[slot / joint_tile_slots(lanes)];
    u32 width = COUNT_ONES(tile.slots);
    u32 place = COUNT_ONES(tile.slots & ((1u << slot % joint_tile_slots(lanes)) - 1));
    return (size_t)tile.first_place * 4 * JOINT_QUADS +
           (lanes > 1 ? word * width + place : (word / 4 * width + place) * 4 + word % 4);
}

/* For code that reads or writes one joint. `word` counts as in a typed_joint of one lane. */
MATH GLOBAL u32 *joint_word(const solve_view *view, u32 slot, u32 word)
{
    return SCRATCH(view, u32, typed_joints) +
           joint_word_at(SCRATCH(view, joint_tile, joint_tiles), LANES, slot, word);
}

/* Typed joints that lie side by side, one in each of some lanes. */
typedef struct joint_lanes {
    GLOBAL u32 *first; /* where lane 0's would start */
    u32 width;         /* of their tile */
    mask lanes;
} joint_lanes;

/* Takes the first of the lanes that are `left`, and those whose joints lie beside its own. As a
 * batch keeps its typed joints together, that is usually all. */
MATH joint_lanes take_joints(const solve_view *view, wu32 slots, mask *left)
{
    u32 lane = first_set_word(LANE_NUMBERS, *left), slot = lane_word(slots, lane);
    u32 typed = SCRATCH(view, joint_tile, joint_tiles)[slot / joint_tile_slots(LANES)].slots;
    joint_lanes at = {joint_word(view, slot, 0) - lane, COUNT_ONES(typed), *left};
    if (LANES > 1) {
        u32 onwards = typed >> slot % joint_tile_slots(LANES);
        wu32 later = LANE_NUMBERS - lane;
        at.lanes = *left and slots == slot + later and later < COUNT_ONES(onwards & ~(onwards + 1));
    }
    *left = *left and not at.lanes;
    return at;
}

/* Without vectors, the lane must stay. */
MATH joint_lanes joints_where(joint_lanes at, mask lanes)
{
    if (LANES > 1)
        at.lanes = at.lanes and lanes;
    return at;
}

/* The other lanes get zeros. */
MATH void load_joint_quads(joint_lanes at, u32 part, u32 quads, real *words)
{
    UNROLL
    for (u32 i = 0; i < quads; i++)
#if LANES > 1
        set_quad_at(
            words, i,
            load_some_quad(at.first + (size_t)4 * (part + i) * at.width, at.width, at.lanes));
#else
        set_quad_at(words, i, gather_quad(at.first, (part + i) * at.width, 0));
#endif
}

MATH void store_joint_quads(joint_lanes at, u32 part, u32 quads, const real *words)
{
    UNROLL
    for (u32 i = 0; i < quads; i++)
#if LANES > 1
        store_some_quad(at.first + (size_t)4 * (part + i) * at.width, at.width, at.lanes,
                        quad_at(words, i));
#else
        scatter_quad(at.first, (part + i) * at.width, 0, EVERY_LANE, quad_at(words, i));
#endif
}

#define LOAD_JOINT(at, part, field) load_joint_quads(at, part, QUADS_OF(field), (real *)&(field))
#define STORE_JOINT(at, part, field)                                                               \
    store_joint_quads(at, part, QUADS_OF(field), (const real *)&(field))

MATH bool any_joint(joint_lanes at, real bits, u32 wanted)
{
    return ANY(at.lanes and has_marks(bits, wanted));
}

/* The first `quads` of them, once the header is loaded. */
MATH void load_matrices(joint_lanes at, u32 quads, typed_joint *joint)
{
    real *words = (real *)&joint->now;
    load_joint_quads(at, JOINT_MATRICES + USUAL_QUADS, quads - USUAL_QUADS,
                     words + 4 * USUAL_QUADS);
    if (ANY(at.lanes and not has_usual_jacobian(joint->header.traits)))
        load_joint_quads(at, JOINT_MATRICES, USUAL_QUADS, words);
    else
        usual_jacobian(&joint->now.jacobian);
}

/* What is usual is left out, unless the joints are new. */
MATH void store_matrices(joint_lanes at, const typed_joint *joint, bool are_new)
{
    const real *words = (const real *)&joint->now;
    store_joint_quads(at, JOINT_MATRICES + USUAL_QUADS, QUADS_OF(joint_matrices) - USUAL_QUADS,
                      words + 4 * USUAL_QUADS);
    if (are_new || ANY(at.lanes and not has_usual_jacobian(joint->header.traits)))
        store_joint_quads(at, JOINT_MATRICES, USUAL_QUADS, words);
}

/* The most that any of the joints has. */
MATH u32 element_count(const typed_joint *joint)
{
    return greatest_word(real_bits(joint->header.element_count));
}

/* The joints' elements of one index, as if they were joints: their parts are OF_*. */
MATH joint_lanes element_of_index(joint_lanes at, u32 index)
{
    at.first += (size_t)4 * JOINT_ELEMENT(index) * at.width;
    return at;
}

MATH joint_lanes elements_at(joint_lanes at, const typed_joint *joint, u32 index)
{
    return joints_where(element_of_index(at, index),
                        real_bits(joint->header.element_count) > index);
}

/* Takes those of the lanes that are `left` whose index is the same as the first one's. */
MATH joint_lanes take_elements(joint_lanes at, wu32 indices, mask *left)
{
    u32 index = first_set_word(indices, *left);
    at.lanes = *left and indices == index;
    *left = *left and not at.lanes;
    return element_of_index(at, index);
}

/* With zeros for its aims. */
MATH joint_element load_element(joint_lanes of, const typed_joint *joint)
{
    joint_element element = {0};
    LOAD_JOINT(of, OF_ROLE, element.role);
    LOAD_JOINT(of, OF_FIXED, element.law.fixed);
    LOAD_JOINT(of, OF_STATE, element.law.state);
    if (any_joint(of, joint->header.marks, MARK_JOLTED))
        LOAD_JOINT(of, OF_SUMS, element.law.sums);
    return element;
}

/* Gives each tile its places. */
KERNEL(place_joint_tiles)
{
    const u32 each = joint_tile_slots(LANES), units = counts_of(view).units,
              typed = first_typed_unit(view);
    FOR_EACH (view, tile, (units + each - 1) / each) {
        joint_tile made = {0, 0};
        for (u32 i = 0; i < fewer(each, units - tile * each); i++)
            made.slots |= (u32)((view->order[tile * each + i] & ENTRY_UNIT) >= typed) << i;
        if (made.slots != 0)
            made.first_place = shared_add(&STATUS(view)->joint_places, COUNT_ONES(made.slots));
        SCRATCH(view, joint_tile, joint_tiles)[tile] = made;
    }
}

#endif
