/* The geometry of a typed joint: its six positions at a pose, and how they change. Axes 0 to 2 are
 * lengths and 3 to 5 angles. Each is of B's frame in A's, so a positive impulse acts on B. */
#ifndef B3SOLVER_PHYSICS_JOINT_FRAMES_H
#define B3SOLVER_PHYSICS_JOINT_FRAMES_H

#include "physics/joint_end.h"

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

/* A joint's traits are bits: one for each locked axis, and above those: */
#define TRAITS_LOCKED 0x3Fu
#define TRAIT_OF(geometry) (0x100u << (geometry))
/* All three lengths are locked at 0. They are then taken along the world's axes, since a body that
 * spins would drag a gap round with its own. */
#define TRAIT_PINNED 0x1000u
#define TRAIT_BREAKS 0x2000u

/* Near the pose at which its angles have no meaning, their rates are held to this many times the
 * angular velocity. */
#define MOST_ANGLE_RATE 64.0f

typedef struct joint_frame {
    wvec3 lever; /* from the centre of mass */
    wquaternion rotation;
} joint_frame;

/* In world axes, as the step begins. */
typedef struct joint_shape {
    joint_frame a, b;
    wvec3 gap; /* from A's frame to B's */
    real gear_ratio;
} joint_shape;

/* The first two are the same for every pinned joint that is no gear: see usual_jacobian. */
typedef struct joint_jacobian {
    wbasis along;
    wvec3 skew; /* about.x less the axis that A turns about; 0 but for a gear */
    wbasis about;
    wvec3 lever_a, lever_b;
} joint_jacobian;

typedef struct axis_values {
    real of[JOINT_AXES];
} axis_values;

typedef struct joint_pose {
    joint_jacobian jacobian;
    axis_values position; /* angles lie within half a turn of 0 */
} joint_pose;

MATH axis_values axis_values_of(wvec3 lengths, wvec3 angles)
{
    axis_values made = {{lengths.x, lengths.y, lengths.z, angles.x, angles.y, angles.z}};
    return made;
}

MATH wvec3 lengths_of(const axis_values *values)
{
    return wvec3_make(values->of[0], values->of[1], values->of[2]);
}

MATH wvec3 angles_of(const axis_values *values)
{
    return wvec3_make(values->of[3], values->of[4], values->of[5]);
}

MATH axis_values no_values(void)
{
    return axis_values_of(wvec3_zero(), wvec3_zero());
}

MATH mask is_locked(real traits, u32 axis)
{
    return has_marks(traits, 1u << axis);
}

MATH mask has_geometry(real traits, u32 geometry)
{
    return has_marks(traits, TRAIT_OF(geometry));
}

MATH mask has_usual_jacobian(real traits)
{
    return has_marks(traits, TRAIT_PINNED) and not has_geometry(traits, GEOMETRY_GEAR);
}

MATH void usual_jacobian(joint_jacobian *j)
{
    real zero = WIDE(0.0f), one = WIDE(1.0f);
    wbasis world = {{one, zero, zero}, {zero, one, zero}, {zero, zero, one}};
    j->along = world;
    j->skew = wvec3_zero();
}

MATH wbasis basis_select(mask which, wbasis yes, wbasis no)
{
    wbasis picked = {wvec3_select(which, yes.x, no.x), wvec3_select(which, yes.y, no.y),
                     wvec3_select(which, yes.z, no.z)};
    return picked;
}

MATH real held_inverse(real value)
{
    return 1.0f / wgreater(value, WIDE(1.0f / MOST_ANGLE_RATE));
}

/* A twist about B's x axis, after the shortest swing that takes A's x axis to it. The swing is a
 * rotation vector in A's y and z. `q` is B's frame in A's. */
MATH wvec3 swing_and_twist(wquaternion q, wbasis a, wbasis b, wbasis *about)
{
    wvec3 u = wvec3_select(q.w < 0.0f, wvec3_neg(q.axis), q.axis);
    real w = ABS(q.w), cosine = SQRT(FMA(w, w, u.x * u.x)), sine = SQRT(FMA(u.y, u.y, u.z * u.z));
    real swing = 2.0f * angle_of(sine, cosine), scale = winverse_or_zero(sine * cosine);
    real y = PICK(scale > 0.0f, FMA(w, u.y, -u.x * u.z) * scale, WIDE(1.0f));
    real z = FMA(w, u.z, u.x * u.y) * scale;
    real stretch =
        PICK(sine > 0x1p-12f, wlesser(0.5f * swing * scale, WIDE(MOST_ANGLE_RATE)), WIDE(1.0f));
    wvec3 tilt = wvec3_add_scaled(wvec3_scale(a.y, y), a.z, z);
    wvec3 round = wvec3_scale(wvec3_cross(b.x, tilt), stretch);
    about->x = wvec3_scale(wvec3_add(a.x, b.x), held_inverse(2.0f * cosine * cosine));
    about->y = wvec3_add_scaled(wvec3_scale(tilt, y), round, -z);
    about->z = wvec3_add_scaled(wvec3_scale(tilt, z), round, y);
    return wvec3_make(2.0f * angle_of(u.x, w), swing * y, swing * z);
}

/* Turns about A's z axis, then about the new y, then about B's x. */
MATH wvec3 euler_angles(wbasis a, wbasis b, wbasis *about)
{
    wvec3 middle = wvec3_cross(a.z, b.x);
    real cosine = wvec3_length(middle);
    about->y = wvec3_select(cosine > 0x1p-20f, wvec3_scale(middle, 1.0f / cosine), a.y);
    about->x = wvec3_scale(wvec3_cross(about->y, a.z), held_inverse(cosine));
    about->z = wvec3_scale(wvec3_cross(b.x, about->y), held_inverse(cosine));
    return wvec3_make(angle_of(wvec3_dot(a.z, b.y), wvec3_dot(a.z, b.z)),
                      angle_of(-wvec3_dot(a.z, b.x), cosine),
                      angle_of(wvec3_dot(a.y, b.x), wvec3_dot(a.x, b.x)));
}

/* Fills in `along` and adds to A's lever, which reaches to B's frame as the arm of a slider does,
 * unless they are pinned. */
MATH wvec3 place_lengths(real traits, wbasis a, wvec3 gap, joint_jacobian *j)
{
    mask pinned = has_marks(traits, TRAIT_PINNED), apart = has_geometry(traits, GEOMETRY_DISTANCE);
    if (ALL(pinned))
        return gap;
    wvec3 lengths = wvec3_select(pinned, gap, winto_basis(a, gap));
    j->along = basis_select(pinned, j->along, a);
    j->lever_a = wvec3_select(pinned, j->lever_a, wvec3_add(j->lever_a, gap));
    if (ANY(apart)) {
        real distance = wvec3_length(gap);
        wbasis line = {wvec3_select(distance >= 0x1p-60f, wvec3_scale(gap, 1.0f / distance), a.x),
                       wvec3_zero(), wvec3_zero()};
        j->along = basis_select(apart, line, j->along);
        lengths = wvec3_select(apart, wvec3_make(distance, WIDE(0.0f), WIDE(0.0f)), lengths);
    }
    return lengths;
}

/* Fills in `about` and `skew`, which start as zeros. */
MATH wvec3 place_angles(real traits, real gear_ratio, wquaternion frame_a, wquaternion frame_b,
                        joint_jacobian *j)
{
    mask euler = has_geometry(traits, GEOMETRY_EULER), gear = has_geometry(traits, GEOMETRY_GEAR);
    wbasis a = wbasis_of(frame_a), b = wbasis_of(frame_b);
    wvec3 angles = wvec3_zero();
    if (ANY(has_marks(traits, TRAIT_OF(GEOMETRY_SWING_TWIST) | TRAIT_OF(GEOMETRY_DISTANCE))))
        angles = swing_and_twist(wquaternion_times(winverse_rotation(frame_a), frame_b), a, b,
                                 &j->about);
    if (ANY(euler)) {
        wbasis about;
        angles = wvec3_select(euler, euler_angles(a, b, &about), angles);
        j->about = basis_select(euler, about, j->about);
    }
    if (ANY(gear)) {
        wbasis about = {wvec3_scale(b.x, gear_ratio), wvec3_zero(), wvec3_zero()};
        angles = wvec3_select(gear, wvec3_zero(), angles);
        j->about = basis_select(gear, about, j->about);
        j->skew = wvec3_select(gear, wvec3_add(about.x, a.x), wvec3_zero());
    }
    return angles;
}

MATH joint_pose joint_pose_at(const joint_shape *shape, real traits, wpose_change of_a,
                              wpose_change of_b)
{
    wvec3 swept_a = wswept_by(of_a.rotation, shape->a.lever);
    wvec3 swept_b = wswept_by(of_b.rotation, shape->b.lever);
    wvec3 gap = wvec3_add(shape->gap, wvec3_add(wvec3_sub(of_b.translation, of_a.translation),
                                                wvec3_sub(swept_b, swept_a)));
    wquaternion frame_a = wquaternion_times(of_a.rotation, shape->a.rotation);
    wquaternion frame_b = wquaternion_times(of_b.rotation, shape->b.rotation);
    joint_pose pose;
    joint_jacobian *j = &pose.jacobian;
    usual_jacobian(j);
    j->about.x = j->about.y = j->about.z = wvec3_zero();
    j->lever_a = wvec3_add(shape->a.lever, swept_a);
    j->lever_b = wvec3_add(shape->b.lever, swept_b);
    pose.position = axis_values_of(place_lengths(traits, wbasis_of(frame_a), gap, j),
                                   place_angles(traits, shape->gear_ratio, frame_a, frame_b, j));
    return pose;
}

MATH axis_values joint_rates(const joint_jacobian *j, wmotion a, wmotion b)
{
    wvec3 linear =
        wvec3_add_cross(wvec3_add_cross(wvec3_sub(b.linear, a.linear), b.angular, j->lever_b),
                        j->lever_a, a.angular);
    wvec3 angular = winto_basis(j->about, wvec3_sub(b.angular, a.angular));
    angular.x = wvec3_add_dot(angular.x, j->skew, a.angular);
    return axis_values_of(winto_basis(j->along, linear), angular);
}

/* What a move would add to the lengths, without the rounding of a difference. */
MATH wvec3 lengths_gained(real traits, const joint_jacobian *j, real distance, wmotion move_a,
                          wmotion move_b)
{
    mask pinned = has_marks(traits, TRAIT_PINNED), apart = has_geometry(traits, GEOMETRY_DISTANCE);
    wquaternion turn_a = wrotation_by(move_a.angular);
    wvec3 of_b = wvec3_add(wvec3_sub(move_b.linear, move_a.linear),
                           wswept_by(wrotation_by(move_b.angular), j->lever_b));
    wvec3 gained = wvec3_sub(of_b, wswept_by(turn_a, j->lever_a));
    if (!ALL(pinned)) {
        wvec3 turned_back = wswept_by(winverse_rotation(turn_a), wvec3_add(j->lever_a, of_b));
        gained = wvec3_select(pinned, gained, winto_basis(j->along, wvec3_add(of_b, turned_back)));
    }
    if (ANY(apart)) {
        wvec3 gap = wvec3_scale(j->along.x, distance);
        wvec3 more = wvec3_sub(of_b, wswept_by(turn_a, wvec3_sub(j->lever_a, gap)));
        wvec3 later = wvec3_add(gap, more);
        real longer = wvec3_dot(more, wvec3_add(gap, later)) *
                      winverse_or_zero(wvec3_length(later) + distance);
        gained = wvec3_select(apart, wvec3_make(longer, WIDE(0.0f), WIDE(0.0f)), gained);
    }
    return gained;
}

/* A force and a torque about B's frame, or their impulses. */
typedef struct wrench {
    wvec3 force, torque;
} wrench;

MATH wrench wrench_on_b(const joint_jacobian *j, const axis_values *impulses, real share)
{
    wrench made = {wout_of_basis(j->along, wvec3_scale(lengths_of(impulses), share)),
                   wout_of_basis(j->about, wvec3_scale(angles_of(impulses), share))};
    return made;
}

MATH void joint_push(const joint_jacobian *j, const axis_values *impulses, real share,
                     contact_body *a, contact_body *b)
{
    wrench on_b = wrench_on_b(j, impulses, share);
    wvec3 back = wvec3_neg(on_b.force);
    wvec3 on_a =
        wvec3_add_scaled(wvec3_neg(on_b.torque), j->skew, impulses->of[FIRST_ANGLE] * share);
    a->linear = wvec3_add_mul(a->linear, a->inverse_mass, back);
    a->angular =
        wsym3_add_times(a->angular, a->inverse_inertia, wvec3_add_cross(on_a, j->lever_a, back));
    b->linear = wvec3_add_mul(b->linear, b->inverse_mass, on_b.force);
    b->angular = wsym3_add_times(b->angular, b->inverse_inertia,
                                 wvec3_add_cross(on_b.torque, j->lever_b, on_b.force));
}

#endif
