/* Typed joints, which the solver evaluates from the bodies' poses in every substep. The rules of
 * records.h hold for these records too. Include <b3solver/b3solver.h>, which includes this. */
#ifndef B3SOLVER_JOINTS_H
#define B3SOLVER_JOINTS_H

#include <b3solver/records.h>

#include <stddef.h>

/* A place and three axes, fixed in a body. For B3SOLVER_NO_BODY they are in the world. */
typedef struct b3solver_frame {
    float position[3]; /* m from the centre of mass, in the body's own axes */
    float rotation[4]; /* unit quaternion x, y, z, w, from the frame's axes to the body's */
} b3solver_frame;

/* A joint's axes say where B's frame is in A's: how far along A's axes, in m, and how far turned,
 * in rad. */
#define B3SOLVER_AXIS_X 0
#define B3SOLVER_AXIS_Y 1
#define B3SOLVER_AXIS_Z 2
#define B3SOLVER_AXIS_ABOUT_X 3
#define B3SOLVER_AXIS_ABOUT_Y 4
#define B3SOLVER_AXIS_ABOUT_Z 5
#define B3SOLVER_AXIS_COUNT 6

/* The angles about y and z are a swing, the rotation vector of the shortest turn from A's x axis to
 * B's. The angle about x is the twist that is left. Keep a swing that matters below half a turn. */
#define B3SOLVER_GEOMETRY_SWING_TWIST 0u
/* B's frame is A's turned about z, then about the new y, and then about the new x. Keep the angle
 * about y within a quarter turn. */
#define B3SOLVER_GEOMETRY_EULER 1u
/* As the first, but axis X is the distance between the frames, and Y and Z have no effect. */
#define B3SOLVER_GEOMETRY_DISTANCE 2u
/* Axis ABOUT_X is A's turn about its frame's x, plus `gear_ratio` times B's about its own, since
 * the state was new. The other angles have no effect. */
#define B3SOLVER_GEOMETRY_GEAR 3u

/* What one axis may do. Forces are in N along a length, and N m about an angle. All zero
 * locks it. */
typedef struct b3solver_joint_axis {
    /* Equal values lock the axis there, and its other fields have no effect. -INFINITY and INFINITY
     * free it. */
    float lower, upper;
    float bounce;   /* restitution at the limits, 0 to 1 */
    float friction; /* the greatest force that resists motion */
    /* The drive gives stiffness * (target_position - position) + damping * (target_velocity -
     * speed). With neither stiffness nor damping it is a motor that holds target_velocity. */
    float target_position, target_velocity;
    float stiffness, damping;
    float max_force; /* of the drive: 0 for no drive, and may be INFINITY */
} b3solver_joint_axis;

/* 320 bytes. Start from a constructor below, and then change what you need. */
typedef struct b3solver_typed_joint {
    uint32_t body_a, body_b; /* indices, or B3SOLVER_NO_BODY */
    uint32_t geometry;       /* B3SOLVER_GEOMETRY_* */
    /* 0, or as b3solver_params.substeps but for this joint's island alone, if that is more. */
    uint32_t substeps;
    b3solver_frame frame_a, frame_b;
    /* The greatest swing about y and about z, rad, with an ellipse between them; both 0 for no
     * cone. It bounces as axis ABOUT_Y does, and has no effect if ABOUT_Y or ABOUT_Z is locked. */
    float cone[2];
    /* The joint breaks as soon as its force or torque, taken over the step, would pass one of
     * these. It gives no more than that. 0 for never. */
    float break_force, break_torque;
    float gear_ratio;
    /* m in world axes, added to where B's frame is. An engine with double precision gives here what
     * rounding the positions to float has lost. */
    float gap_correction[3];
    b3solver_joint_axis axes[B3SOLVER_AXIS_COUNT];
} b3solver_typed_joint;

/* What a typed joint did, and carries to the next step. Zero it for a new joint; otherwise pass
 * back what the last step wrote. 208 bytes. */
typedef struct b3solver_joint_state {
    float force[3];  /* N on B, the mean over the step; A had the opposite */
    uint32_t broken; /* 1 once it has broken. It then does nothing, until you clear this. */
    float torque[3]; /* N m on B, about its frame */
    uint32_t reserved;
    /* At the end of the step. An angle about x, and an Euler angle about z, counts whole turns from
     * the value here, unless its limits are less than a turn apart. */
    float position[B3SOLVER_AXIS_COUNT];
    float speed[B3SOLVER_AXIS_COUNT];
    float internal[32]; /* the solver's own: keep with the joint */
} b3solver_joint_state;

/* ---- Constructors ---------------------------------------------------------------------------- */

/* INFINITY, without bringing the names of <math.h> into every program. */
static inline float b3solver_unlimited(void)
{
    const uint32_t bits = 0x7F800000u;
    float value = 0.0f;
    for (size_t i = 0; i < sizeof value; i++)
        ((unsigned char *)&value)[i] = ((const unsigned char *)&bits)[i];
    return value;
}

/* A frame with the body's own axes. */
static inline b3solver_frame b3solver_frame_at(float x, float y, float z)
{
    b3solver_frame frame = {{x, y, z}, {0.0f, 0.0f, 0.0f, 1.0f}};
    return frame;
}

/* The frame that a body has at a frame in the world, as the body stands now. Either pointer may be
 * NULL, for the origin or for no rotation. */
static inline b3solver_frame
b3solver_frame_in_body(b3solver_frame in_world, const float position[3], const float rotation[4])
{
    const float none[4] = {0.0f, 0.0f, 0.0f, 1.0f};
    const float *q = rotation ? rotation : none, *r = in_world.rotation;
    float v[3], across[3];
    b3solver_frame frame;
    for (int i = 0; i < 3; i++)
        v[i] = in_world.position[i] - (position ? position[i] : 0.0f);
    for (int i = 0; i < 3; i++)
        across[i] = 2.0f * (v[(i + 1) % 3] * q[(i + 2) % 3] - v[(i + 2) % 3] * q[(i + 1) % 3]);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        frame.position[i] = v[i] + q[3] * across[i] + across[j] * q[k] - across[k] * q[j];
        frame.rotation[i] = q[3] * r[i] - q[i] * r[3] - q[j] * r[k] + q[k] * r[j];
    }
    frame.rotation[3] = q[3] * r[3] + q[0] * r[0] + q[1] * r[1] + q[2] * r[2];
    return frame;
}

/* All six axes are locked. */
static inline b3solver_typed_joint b3solver_weld_joint(uint32_t a, b3solver_frame frame_a,
                                                       uint32_t b, b3solver_frame frame_b)
{
    static b3solver_typed_joint zeros;
    b3solver_typed_joint joint = zeros;
    joint.body_a = a;
    joint.body_b = b;
    joint.frame_a = frame_a;
    joint.frame_b = frame_b;
    return joint;
}

static inline void b3solver_limit_axis(b3solver_typed_joint *joint, int axis, float lower,
                                       float upper)
{
    joint->axes[axis].lower = lower;
    joint->axes[axis].upper = upper;
}

static inline void b3solver_free_axis(b3solver_typed_joint *joint, int axis)
{
    b3solver_limit_axis(joint, axis, -b3solver_unlimited(), b3solver_unlimited());
}

/* It turns about x. */
static inline b3solver_typed_joint b3solver_hinge_joint(uint32_t a, b3solver_frame frame_a,
                                                        uint32_t b, b3solver_frame frame_b)
{
    b3solver_typed_joint joint = b3solver_weld_joint(a, frame_a, b, frame_b);
    b3solver_free_axis(&joint, B3SOLVER_AXIS_ABOUT_X);
    return joint;
}

/* It moves along x. */
static inline b3solver_typed_joint b3solver_slider_joint(uint32_t a, b3solver_frame frame_a,
                                                         uint32_t b, b3solver_frame frame_b)
{
    b3solver_typed_joint joint = b3solver_weld_joint(a, frame_a, b, frame_b);
    b3solver_free_axis(&joint, B3SOLVER_AXIS_X);
    return joint;
}

static inline b3solver_typed_joint b3solver_ball_joint(uint32_t a, b3solver_frame frame_a,
                                                       uint32_t b, b3solver_frame frame_b)
{
    b3solver_typed_joint joint = b3solver_hinge_joint(a, frame_a, b, frame_b);
    b3solver_free_axis(&joint, B3SOLVER_AXIS_ABOUT_Y);
    b3solver_free_axis(&joint, B3SOLVER_AXIS_ABOUT_Z);
    return joint;
}

/* A ball joint whose x axes stay within `swing` of each other, and twist by at most `twist`. */
static inline b3solver_typed_joint b3solver_cone_twist_joint(uint32_t a, b3solver_frame frame_a,
                                                             uint32_t b, b3solver_frame frame_b,
                                                             float swing, float twist)
{
    b3solver_typed_joint joint = swing == 0.0f ? b3solver_hinge_joint(a, frame_a, b, frame_b)
                                               : b3solver_ball_joint(a, frame_a, b, frame_b);
    joint.cone[0] = joint.cone[1] = swing;
    b3solver_limit_axis(&joint, B3SOLVER_AXIS_ABOUT_X, -twist, twist);
    return joint;
}

/* The wheel spins about x, on a spring along the chassis's y that rests where the frames meet. To
 * steer it, free axis ABOUT_Y and drive that. */
static inline b3solver_typed_joint b3solver_wheel_joint(uint32_t chassis, b3solver_frame on_chassis,
                                                        uint32_t wheel, b3solver_frame on_wheel,
                                                        float stiffness, float damping)
{
    b3solver_typed_joint joint = b3solver_hinge_joint(chassis, on_chassis, wheel, on_wheel);
    b3solver_free_axis(&joint, B3SOLVER_AXIS_Y);
    joint.axes[B3SOLVER_AXIS_Y].stiffness = stiffness;
    joint.axes[B3SOLVER_AXIS_Y].damping = damping;
    joint.axes[B3SOLVER_AXIS_Y].max_force = b3solver_unlimited();
    return joint;
}

/* A rod if the two distances are equal, and a rope if `least` is 0. */
static inline b3solver_typed_joint b3solver_distance_joint(uint32_t a, b3solver_frame frame_a,
                                                           uint32_t b, b3solver_frame frame_b,
                                                           float least, float most)
{
    b3solver_typed_joint joint = b3solver_ball_joint(a, frame_a, b, frame_b);
    joint.geometry = B3SOLVER_GEOMETRY_DISTANCE;
    b3solver_limit_axis(&joint, B3SOLVER_AXIS_X,
                        least == 0.0f && most > 0.0f ? -b3solver_unlimited() : least, most);
    b3solver_free_axis(&joint, B3SOLVER_AXIS_Y);
    b3solver_free_axis(&joint, B3SOLVER_AXIS_Z);
    return joint;
}

/* A turns `ratio` times as fast as B, and the other way, each about its frame's x. Each body needs
 * a hinge besides. */
static inline b3solver_typed_joint b3solver_gear_joint(uint32_t a, b3solver_frame frame_a,
                                                       uint32_t b, b3solver_frame frame_b,
                                                       float ratio)
{
    b3solver_typed_joint joint = b3solver_weld_joint(a, frame_a, b, frame_b);
    joint.geometry = B3SOLVER_GEOMETRY_GEAR;
    joint.gear_ratio = ratio;
    for (int axis = 0; axis < B3SOLVER_AXIS_COUNT; axis++)
        if (axis != B3SOLVER_AXIS_ABOUT_X)
            b3solver_free_axis(&joint, axis);
    return joint;
}

#endif
