/* The geometry of a typed joint: its six positions at a pose, and how they change. Axes 0 to 2 are
 * lengths and 3 to 5 angles. Each is of B's frame in A's, so a positive impulse acts on B. */
#ifndef B3SOLVER_PHYSICS_JOINT_FRAMES_H
#define B3SOLVER_PHYSICS_JOINT_FRAMES_H

#include "physics/body.h"

#define JOINT_AXES 6
#define FIRST_ANGLE 3
#define EACH_AXIS(i)                                                                               \
    UNROLL                                                                                         \
    for (u32 i = 0; i < JOINT_AXES; i++) /* NOLINT: it names a variable */

/* The B3SOLVER_GEOMETRY_* values. */
#define GEOMETRY_SWING_TWIST 0u
#define GEOMETRY_EULER 1u
#define GEOMETRY_DISTANCE 2u
#define GEOMETRY_GEAR 3u

/* Near the pose at which its angles have no meaning, their rates are held to this many times the
 * angular velocity. */
#define MOST_ANGLE_RATE 64.0f

typedef struct joint_frame {
    vec3 lever; /* from the centre of mass */
    quaternion rotation;
} joint_frame;

/* In world axes, as the step begins. */
typedef struct joint_shape {
    joint_frame a, b;
    vec3 gap; /* from A's frame to B's */
    u32 geometry;
    float gear_ratio;
    /* 1 if all three lengths are locked at 0. They are then taken along the world's axes, since a
     * body that spins would drag a gap round with its own. */
    u32 pinned;
} joint_shape;

typedef struct joint_jacobian {
    basis along, about;
    vec3 lever_a, lever_b;
    vec3 first_about_a; /* about.x, but for a gear */
} joint_jacobian;

typedef struct axis_values {
    float of[JOINT_AXES];
} axis_values;

typedef struct joint_pose {
    joint_jacobian jacobian;
    axis_values position; /* angles lie within half a turn of 0 */
} joint_pose;

MATH axis_values axis_values_of(vec3 lengths, vec3 angles)
{
    axis_values made = {{lengths.x, lengths.y, lengths.z, angles.x, angles.y, angles.z}};
    return made;
}

MATH vec3 lengths_of(const axis_values *values)
{
    return vec3_make(values->of[0], values->of[1], values->of[2]);
}

MATH vec3 angles_of(const axis_values *values)
{
    return vec3_make(values->of[3], values->of[4], values->of[5]);
}

MATH float held_inverse(float value)
{
    return 1.0f / greater(value, 1.0f / MOST_ANGLE_RATE);
}

/* A twist about B's x axis, after the shortest swing that takes A's x axis to it. The swing is a
 * rotation vector in A's y and z. `q` is B's frame in A's. */
MATH vec3 swing_and_twist(quaternion q, basis a, basis b, basis *about)
{
    vec3 u = q.w < 0.0f ? vec3_neg(q.axis) : q.axis;
    float w = ABS(q.w), cosine = SQRT(FMA(w, w, u.x * u.x)), sine = SQRT(FMA(u.y, u.y, u.z * u.z));
    float swing = 2.0f * angle_of(sine, cosine), scale = inverse_or_zero(sine * cosine);
    float y = scale > 0.0f ? FMA(w, u.y, -u.x * u.z) * scale : 1.0f;
    float z = FMA(w, u.z, u.x * u.y) * scale;
    float stretch = sine > 0x1p-12f ? lesser(0.5f * swing * scale, MOST_ANGLE_RATE) : 1.0f;
    vec3 tilt = vec3_add_scaled(vec3_scale(a.y, y), a.z, z);
    vec3 round = vec3_scale(vec3_cross(b.x, tilt), stretch);
    about->x = vec3_scale(vec3_add(a.x, b.x), held_inverse(2.0f * cosine * cosine));
    about->y = vec3_add_scaled(vec3_scale(tilt, y), round, -z);
    about->z = vec3_add_scaled(vec3_scale(tilt, z), round, y);
    return vec3_make(2.0f * angle_of(u.x, w), swing * y, swing * z);
}

/* Turns about A's z axis, then about the new y, then about B's x. */
MATH vec3 euler_angles(basis a, basis b, basis *about)
{
    vec3 middle = vec3_cross(a.z, b.x);
    float cosine = vec3_length(middle);
    about->y = cosine > 0x1p-20f ? vec3_scale(middle, 1.0f / cosine) : a.y;
    about->x = vec3_scale(vec3_cross(about->y, a.z), held_inverse(cosine));
    about->z = vec3_scale(vec3_cross(b.x, about->y), held_inverse(cosine));
    return vec3_make(angle_of(vec3_dot(a.z, b.y), vec3_dot(a.z, b.z)),
                     angle_of(-vec3_dot(a.z, b.x), cosine),
                     angle_of(vec3_dot(a.y, b.x), vec3_dot(a.x, b.x)));
}

/* Unless they are pinned, A's lever reaches to B's frame, as the arm of a slider does. */
MATH joint_pose joint_pose_at(const joint_shape *shape, pose_change of_a, pose_change of_b)
{
    const vec3 zero = vec3_zero();
    vec3 swept_a = swept_by(of_a.rotation, shape->a.lever);
    vec3 swept_b = swept_by(of_b.rotation, shape->b.lever);
    vec3 gap = vec3_add(shape->gap, vec3_add(vec3_sub(of_b.translation, of_a.translation),
                                             vec3_sub(swept_b, swept_a)));
    quaternion frame_a = quaternion_times(of_a.rotation, shape->a.rotation);
    quaternion frame_b = quaternion_times(of_b.rotation, shape->b.rotation);
    basis a = basis_of(frame_a), b = basis_of(frame_b);
    joint_jacobian j = {a,
                        {zero, zero, zero},
                        vec3_add(vec3_add(shape->a.lever, swept_a), gap),
                        vec3_add(shape->b.lever, swept_b),
                        zero};
    vec3 lengths = into_basis(a, gap), angles = zero;
    if (shape->pinned) {
        j.along = basis_of(no_change().rotation);
        j.lever_a = vec3_add(shape->a.lever, swept_a);
        lengths = gap;
    } else if (shape->geometry == GEOMETRY_DISTANCE) {
        lengths = vec3_make(vec3_length(gap), 0.0f, 0.0f);
        j.along.x = lengths.x >= 0x1p-60f ? vec3_scale(gap, 1.0f / lengths.x) : a.x;
        j.along.y = j.along.z = zero;
    }
    if (shape->geometry == GEOMETRY_GEAR)
        j.about.x = vec3_scale(b.x, shape->gear_ratio);
    else if (shape->geometry == GEOMETRY_EULER)
        angles = euler_angles(a, b, &j.about);
    else
        angles =
            swing_and_twist(quaternion_times(inverse_rotation(frame_a), frame_b), a, b, &j.about);
    j.first_about_a = shape->geometry == GEOMETRY_GEAR ? vec3_neg(a.x) : j.about.x;
    joint_pose pose = {j, axis_values_of(lengths, angles)};
    return pose;
}

MATH axis_values joint_rates(const joint_jacobian *j, motion a, motion b)
{
    vec3 linear = vec3_add_cross(
        vec3_add_cross(vec3_sub(b.linear, a.linear), b.angular, j->lever_b), j->lever_a, a.angular);
    vec3 angular = into_basis(j->about, vec3_sub(b.angular, a.angular));
    angular.x = vec3_add_dot(angular.x, vec3_sub(j->about.x, j->first_about_a), a.angular);
    return axis_values_of(into_basis(j->along, linear), angular);
}

/* What a move would add to the lengths, without the rounding of a difference. */
MATH vec3 lengths_gained(const joint_shape *shape, const joint_jacobian *j, float distance,
                         motion move_a, motion move_b)
{
    quaternion turn_a = rotation_by(move_a.angular);
    vec3 gained = vec3_add(vec3_sub(move_b.linear, move_a.linear),
                           swept_by(rotation_by(move_b.angular), j->lever_b));
    if (shape->pinned)
        return vec3_sub(gained, swept_by(turn_a, j->lever_a));
    if (shape->geometry != GEOMETRY_DISTANCE)
        return into_basis(j->along, vec3_add(gained, swept_by(inverse_rotation(turn_a),
                                                              vec3_add(j->lever_a, gained))));
    vec3 gap = vec3_scale(j->along.x, distance);
    gained = vec3_sub(gained, swept_by(turn_a, vec3_sub(j->lever_a, gap)));
    vec3 later = vec3_add(gap, gained);
    return vec3_make(vec3_dot(gained, vec3_add(gap, later)) *
                         inverse_or_zero(vec3_length(later) + distance),
                     0.0f, 0.0f);
}

/* A force and a torque about B's frame, or their impulses. */
typedef struct wrench {
    vec3 force, torque;
} wrench;

MATH wrench wrench_on_b(const joint_jacobian *j, const axis_values *impulses, float share)
{
    wrench made = {out_of_basis(j->along, vec3_scale(lengths_of(impulses), share)),
                   out_of_basis(j->about, vec3_scale(angles_of(impulses), share))};
    return made;
}

MATH void joint_push(const joint_jacobian *j, const axis_values *impulses, float share,
                     body_state *a, body_state *b)
{
    wrench on_b = wrench_on_b(j, impulses, share);
    vec3 back = vec3_neg(on_b.force);
    vec3 on_a = vec3_add_scaled(vec3_neg(on_b.torque), vec3_sub(j->about.x, j->first_about_a),
                                impulses->of[FIRST_ANGLE] * share);
    a->linear = vec3_add_mul(a->linear, a->inverse_mass, back);
    a->angular =
        sym3_add_times(a->angular, a->inverse_inertia, vec3_add_cross(on_a, j->lever_a, back));
    b->linear = vec3_add_mul(b->linear, b->inverse_mass, on_b.force);
    b->angular = sym3_add_times(b->angular, b->inverse_inertia,
                                vec3_add_cross(on_b.torque, j->lever_b, on_b.force));
}

#endif
