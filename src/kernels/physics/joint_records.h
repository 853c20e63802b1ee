/* A typed joint as the caller gives it, and as the sweeps keep it, in lanes. Every field is a
 * `real` or is made of them, and each part of a prepared joint is a whole number of quads. */
#ifndef B3SOLVER_PHYSICS_JOINT_RECORDS_H
#define B3SOLVER_PHYSICS_JOINT_RECORDS_H

#include "physics/joint_block.h"
#include "physics/row_law.h"

/* b3solver_joint_axis, field for field. */
typedef struct axis_input {
    real lower, upper;
    real bounce, friction;
    real target_position, target_velocity;
    real stiffness, damping, max_force;
} axis_input;

/* b3solver_typed_joint, field for field, up to its axes. */
typedef struct joint_input {
    real body_a, body_b;
    real geometry, substeps; /* the bits of whole numbers, as the bodies are */
    joint_frame frame_a, frame_b;
    real cone[2];
    real break_force, break_torque;
    real gear_ratio;
    wvec3 gap_correction;
} joint_input;

/* An element is what acts on an axis that is not locked. Its number is its kind's plus its axis.
 * They are solved in this order, there and back, so that limits have the last word. */
#define ELEMENT_LIMIT 0u
#define ELEMENT_CONE 6u /* the only one of its kind, and on two axes */
#define ELEMENT_FRICTION 7u
#define ELEMENT_DRIVE 13u
#define ELEMENT_COUNT 19u
#define CONE_AXIS 4u

/* b3solver_joint_state, field for field, up to its internal words. */
typedef struct joint_report {
    wvec3 force;
    real broken;
    wvec3 torque;
    real reserved;
    axis_values position, speed;
} joint_report;

#define BROKEN_WORD 3u

/* Places in its internal words. A locked axis keeps its force in its limit's. */
#define KEPT_PACE 0u /* negated if the island was solved as a tree */
#define KEPT_FORCES 1u
#define KEPT_ERRORS (KEPT_FORCES + ELEMENT_COUNT - ELEMENT_FRICTION) /* limits keep none */
#define KEPT_WORDS (KEPT_ERRORS + ELEMENT_COUNT)

typedef struct element_role {
    real number, axis;        /* as floats */
    real weight, cone_weight; /* of its axis in its row, and of the cone's second */
} element_role;

typedef struct element_aims {
    real lower, upper; /* a limit's, or the cone's two; a drive's target is `lower` */
    real given;        /* a limit's bounce, or a drive's damping */
    real least;        /* the impulse that a rebound must reach; -1 until it is aimed */
} element_aims;

typedef struct joint_element {
    element_role role;
    row_law law; /* its sums are zeros until the joint has MARK_JOLTED */
    element_aims aims;
} joint_element;

/* More bits of `marks`. */
#define MARK_STRAINED 0x10u
#define MARK_BROKEN 0x20u
#define MARK_JOLTED 0x40u /* it has taken part in an impact */

typedef struct joint_header {
    real marks, traits, element_count; /* the bits of whole numbers */
    real size; /* the length that makes its angles' speeds comparable with the others */
} joint_header;

/* The bodies have had `share` of it, which is 1 unless the joint is about to break. */
typedef struct joint_impulse {
    axis_values axes;
    real share, unused;
} joint_impulse;

typedef struct joint_matrices {
    joint_jacobian jacobian;
    joint_block block;
} joint_matrices;

typedef struct joint_bias {
    /* What the mean rates over the substep have beyond those at its start. The move follows an arc,
     * so it is the means that must be held (as in SHAKE). */
    axis_values bend;
    axis_values push; /* the speeds that the locked axes' errors ask for */
} joint_bias;

typedef struct joint_travel {
    axis_values position;
    real degree; /* the greater of its bodies', and at least 1 */
    real impact_speed;
} joint_travel;

typedef struct joint_load {
    wrench total;
    real most_impulse, most_angular_impulse; /* in a step, before it breaks; 0 for any */
} joint_load;

typedef struct joint_build {
    joint_shape shape;
    axis_values centres; /* of an axis's limits; NaN where an angle may take any number of turns */
} joint_build;

/* A driver loads and stores only the parts that a pass uses, and the elements one at a time. */
typedef struct typed_joint {
    joint_header header;
    joint_impulse impulse; /* of the current substep; a force until PASS_WARM */
    joint_matrices now;
    joint_bias bias;
    joint_travel travel;
    joint_load load;
    joint_build build;
    joint_impulse impact;
} typed_joint;

MATH mask is_limit(const joint_element *element)
{
    return element->role.number <= (float)ELEMENT_CONE;
}

MATH mask is_cone(const joint_element *element)
{
    return element->role.number == (float)ELEMENT_CONE;
}

/* An index that differs between lanes must select. On a GPU it would put the array in memory. */
MATH real value_at(const axis_values *values, real axis)
{
    real value = values->of[0];
    EACH_AXIS (i)
        value = PICK(axis == (float)i, values->of[i], value);
    return value;
}

MATH void set_value_at(axis_values *values, mask lanes, real axis, real value)
{
    EACH_AXIS (i)
        values->of[i] = PICK(lanes and axis == (float)i, value, values->of[i]);
}

MATH axis_values block_row_at(const joint_block *block, real axis)
{
    axis_values row;
    EACH_AXIS (i) {
        axis_values column = block_row(block, i);
        row.of[i] = value_at(&column, axis);
    }
    return row;
}

MATH real along_element(const joint_element *element, const axis_values *values)
{
    const element_role *role = &element->role;
    return FMA(role->weight, value_at(values, role->axis),
               role->cone_weight * values->of[CONE_AXIS + 1]);
}

MATH void add_along_element(const joint_element *element, mask lanes, real amount,
                            axis_values *values)
{
    const element_role *role = &element->role;
    real *second = values->of + CONE_AXIS + 1;
    EACH_AXIS (i)
        values->of[i] = PICK(lanes and role->axis == (float)i,
                             FMA(role->weight, amount, values->of[i]), values->of[i]);
    *second = PICK(lanes, FMA(role->cone_weight, amount, *second), *second);
}

MATH real length_of_element(const joint_header *joint, const joint_element *element)
{
    return PICK(element->role.axis < (float)FIRST_ANGLE, WIDE(1.0f), joint->size);
}

#endif
