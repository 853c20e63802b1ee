/* A typed joint as the caller gives it, and as the sweeps keep it. */
#ifndef B3SOLVER_PHYSICS_JOINT_RECORDS_H
#define B3SOLVER_PHYSICS_JOINT_RECORDS_H

#include "physics/joint_block.h"
#include "physics/row_law.h"

/* b3solver_joint_axis, field for field. */
typedef struct axis_input {
    float lower, upper;
    float bounce, friction;
    float target_position, target_velocity;
    float stiffness, damping, max_force;
} axis_input;

/* b3solver_typed_joint, field for field, up to its axes. */
typedef struct joint_input {
    u32 body_a, body_b;
    u32 geometry, substeps;
    joint_frame frame_a, frame_b;
    float cone[2];
    float break_force, break_torque;
    float gear_ratio;
    vec3 gap_correction;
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
    vec3 force;
    u32 broken;
    vec3 torque;
    u32 reserved;
    axis_values position, speed;
} joint_report;

/* Places in its internal words. A locked axis keeps its force in its limit's. */
#define KEPT_PACE 0u
#define KEPT_FORCES 1u
#define KEPT_ERRORS (KEPT_FORCES + ELEMENT_COUNT - ELEMENT_FRICTION) /* limits keep none */
#define KEPT_WORDS (KEPT_ERRORS + ELEMENT_COUNT)

typedef struct QUAD_ALIGNED joint_element {
    row_law law;
    u32 number, axis;
    float weight, next_weight; /* of its axis and the next one in its row */
    float lower, upper;        /* a limit's, or the cone's two; a drive's target is `lower` */
    float given;               /* a limit's bounce, or a drive's damping */
    float least;               /* the impulse that a rebound must reach; -1 until it is aimed */
} joint_element;

/* The bodies have had `share` of it, which is 1 unless the joint is about to break. */
typedef struct joint_impulse {
    axis_values axes;
    float share;
} joint_impulse;

/* More bits of `marks`. */
#define MARK_STRAINED 0x10u
#define MARK_BROKEN 0x20u

/* What most visits read comes first. The alignment lets a GPU move it in quads. */
typedef struct QUAD_ALIGNED typed_joint {
    u32 marks;  /* MARK_* */
    u32 locked; /* a bit an axis */
    u32 element_count;
    float size; /* the length that makes its angles' speeds comparable with the others */
    joint_block block;
    joint_jacobian jacobian;
    float degree;                             /* the greater of its bodies', and at least 1 */
    float most_impulse, most_angular_impulse; /* in a step, before it breaks; 0 for any */
    /* What the mean rates over the substep have beyond those at its start. The move follows an arc,
     * so it is the means that must be held (as in SHAKE). */
    axis_values bend;
    joint_impulse impulse; /* of the current substep; a force until PASS_WARM */
    float impact_speed;
    axis_values push; /* the speeds that the locked axes' errors ask for */
    axis_values position;
    axis_values centres; /* of an axis's limits; NaN where an angle may take any number of turns */
    joint_shape shape;
    wrench total;
    joint_impulse impact;
    u32 unused;
    joint_element elements[ELEMENT_COUNT];
} typed_joint;

MATH bool is_locked(u32 locked, u32 axis)
{
    return (locked >> axis & 1) != 0;
}

MATH bool is_limit(const joint_element *element)
{
    return element->number <= ELEMENT_CONE;
}

MATH u32 next_axis(const joint_element *element)
{
    return element->number == ELEMENT_CONE ? CONE_AXIS + 1 : element->axis;
}

MATH float along_element(const joint_element *element, const axis_values *values)
{
    return FMA(element->weight, values->of[element->axis],
               element->next_weight * values->of[next_axis(element)]);
}

MATH void add_along_element(const joint_element *element, float amount, axis_values *values)
{
    values->of[element->axis] = FMA(element->weight, amount, values->of[element->axis]);
    values->of[next_axis(element)] =
        FMA(element->next_weight, amount, values->of[next_axis(element)]);
}

MATH float length_of_axis(float size, u32 axis)
{
    return axis < FIRST_ANGLE ? 1.0f : size;
}

#endif
