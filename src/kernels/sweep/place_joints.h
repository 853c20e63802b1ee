/* Takes typed joints to their bodies' poses, and stores what that changes. */
#ifndef B3SOLVER_SWEEP_PLACE_JOINTS_H
#define B3SOLVER_SWEEP_PLACE_JOINTS_H

#include "physics/joint_place.h"
#include "sweep/joint_tiles.h"

typedef struct joint_placing {
    joint_end a, b;
    real carried, since; /* see carry_locked */
    bool is_first;
} joint_placing;

/* The header, impulse, travel and build are loaded. The impulse becomes the sum of those that are
 * carried. `a` and `b` give the masses. */
SHARED_CODE void place_joints(const step_constants *k, const joint_lanes *where,
                              typed_joint *restrict joint, const row_time *t,
                              const joint_placing *how, const contact_body *a,
                              const contact_body *b)
{
    joint_lanes at = *where;
    carry_locked(joint, how->carried, how->since, &how->a, &how->b);
    axis_values rates = place_frames(k, joint, t, &how->a, &how->b);
    STORE_JOINT(at, JOINT_BIAS, joint->bias);
    STORE_JOINT(at, JOINT_TRAVEL, joint->travel);
    joint->now.block = joint_block_of(&joint->now.jacobian, joint->header.traits, a, b);
    store_matrices(at, joint, how->is_first);
    for (u32 i = 0, count = element_count(joint); i < count; i++) {
        joint_lanes of = elements_at(at, joint, i);
        joint_element element = load_element(of, joint);
        LOAD_JOINT(of, OF_AIMS, element.aims);
        row_law *law = &element.law;
        if (ANY(law->sums.impact != 0.0f)) {
            row_settle_impact(law, t);
            STORE_JOINT(of, OF_SUMS, law->sums);
        }
        law->state.marks = with_marks(law->state.marks, MARK_CLOSED, NO_LANE);
        law->state.impulse *= how->carried;
        place_element(joint, &rates, t->h, &element);
        add_along_element(&element, of.lanes, law->state.impulse, &joint->impulse.axes);
        STORE_JOINT(of, OF_ROLE, element.role);
        STORE_JOINT(of, OF_FIXED, law->fixed);
        STORE_JOINT(of, OF_STATE, law->state);
    }
    STORE_JOINT(at, JOINT_IMPULSE, joint->impulse);
}

#endif
