/* What a body's orientation adds to its step: inertia that turns, gyroscopic motion and damping.
 *
 * Euler's equations are taken by the implicit midpoint rule, which keeps the energy. A substep
 * begins with an explicit guess, so that joints can answer it, and the move corrects that. */
#ifndef B3SOLVER_PHYSICS_SPIN_H
#define B3SOLVER_PHYSICS_SPIN_H

#include "physics/body.h"
#include "physics/substeps.h"

#define SPIN_NO_GYROSCOPIC 0x1u /* B3SOLVER_ORIENTATION_NO_GYROSCOPIC */

/* b3solver_orientation, field for field. */
typedef struct body_spin {
    quaternion rotation;
    vec3 inverse_inertia;
    u32 flags;
    float linear_damping, angular_damping;
    u32 reserved[2];
} body_spin;

MATH bool has_own_inertia(const body_spin *spin)
{
    return spin->inverse_inertia.x + spin->inverse_inertia.y + spin->inverse_inertia.z > 0.0f;
}

MATH bool is_gyroscopic(const body_spin *spin)
{
    vec3 w = spin->inverse_inertia;
    return !(spin->flags & SPIN_NO_GYROSCOPIC) && lesser(w.x, lesser(w.y, w.z)) >= 0x1p-100f &&
           (w.x != w.y || w.x != w.z);
}

MATH basis principal_axes(const body_spin *spin, quaternion turned)
{
    return basis_of(quaternion_times(turned, spin->rotation));
}

MATH sym3 inertia_in_world(const body_spin *spin, basis axes)
{
    vec3 w = spin->inverse_inertia, x = vec3_make(axes.x.x, axes.y.x, axes.z.x);
    vec3 y = vec3_make(axes.x.y, axes.y.y, axes.z.y), z = vec3_make(axes.x.z, axes.y.z, axes.z.z);
    vec3 of_x = vec3_mul(w, x), of_y = vec3_mul(w, y);
    sym3 made = {vec3_dot(x, of_x), vec3_dot(y, of_y), vec3_dot(z, vec3_mul(w, z)),
                 vec3_dot(y, of_x), vec3_dot(z, of_x), vec3_dot(z, of_y)};
    return made;
}

/* exp(-x), within 2% of x up to 0.3, and never below 0. */
MATH float decay(float x)
{
    return inverse_or_zero(FMA(x, FMA(x, 0.5f, 1.0f), 1.0f));
}

MATH void damp(const body_spin *spin, body_state *body, float h)
{
    body->linear = vec3_scale(body->linear, decay(h * spin->linear_damping));
    body->angular = vec3_scale(body->angular, decay(h * spin->angular_damping));
}

/* The midpoint rule turns the momentum through a little less than the body turns, and this makes up
 * for that. Where the cap leaves a substep too long to follow the spin, only a part of it
 * is taken. */
MATH float gyroscopic_time(vec3 angular, float h)
{
    float turn = h * vec3_length(angular);
    return turn < 0.5f ? FMA(h, turn * turn * (1.0f / 12.0f), h) : 0.5f * h / turn;
}

MATH vec3 principal_inertia(const body_spin *spin)
{
    vec3 w = spin->inverse_inertia;
    return vec3_make(1.0f / w.x, 1.0f / w.y, 1.0f / w.z);
}

/* The guess at what a substep adds to an angular velocity. */
MATH vec3 gyroscopic_guess(const body_spin *spin, basis axes, vec3 angular, float h)
{
    vec3 w = into_basis(axes, angular);
    vec3 impulse =
        vec3_cross(vec3_mul(principal_inertia(spin), w), vec3_scale(w, gyroscopic_time(w, h)));
    return out_of_basis(axes, vec3_mul(spin->inverse_inertia, impulse));
}

/* What to add to the angular velocity `now`, which has had the guess for `before`. Each round turns
 * the momentum and keeps its length, so it cannot run away. */
MATH vec3 gyroscopic_correction(const body_spin *spin, basis axes, vec3 before, vec3 now, float h)
{
    vec3 inertia = principal_inertia(spin), first = into_basis(axes, before);
    vec3 both = vec3_add(first, into_basis(axes, now)), change = vec3_zero();
    float time = gyroscopic_time(first, h);
    vec3 guess = vec3_cross(vec3_mul(inertia, first), vec3_scale(first, time));
    for (int round = 0; round < 4; round++) {
        vec3 u = vec3_scale(vec3_add(both, change), 0.25f * time);
        vec3 owed = vec3_add_cross(vec3_neg(guess), vec3_mul(inertia, both), u);
        vec3 impulse = vec3_add_scaled(vec3_add_cross(owed, owed, u), u, vec3_dot(u, owed));
        change = vec3_mul(spin->inverse_inertia,
                          vec3_scale(impulse, inverse_or_zero(1.0f + vec3_dot(u, u))));
    }
    return out_of_basis(axes, change);
}

MATH vec3 spun_for(const body_spin *spin, quaternion turned, vec3 angular, float time)
{
    basis axes = principal_axes(spin, turned);
    vec3 now = vec3_add(angular, gyroscopic_guess(spin, axes, angular, time));
    return vec3_add(now, gyroscopic_correction(spin, axes, angular, now, time));
}

/* The whole step of a body that has no constraints. Half of the gyroscopic motion comes after each
 * move, so that the last velocity is that of the last pose. */
MATH pose_change spin_freely(const step_constants *k, const body_spin *spin, body_state *body,
                             motion acceleration)
{
    bool gyroscopic = is_gyroscopic(spin);
    if (!gyroscopic && spin->linear_damping + spin->angular_damping == 0.0f)
        return body_fly(k, body, acceleration);
    float needed = gyroscopic ? substeps_for_spin(k, body->angular) + 1.0f : 0.0f;
    u32 substeps = (u32)clamped(needed, (float)k->least_substeps, (float)k->most_substeps);
    float h = k->dt / (float)substeps;
    pose_change pose = no_change();
    for (u32 i = 0; i < 2 * substeps; i++) {
        if (gyroscopic)
            body->angular = spun_for(spin, pose.rotation, body->angular, 0.5f * h);
        if (i % 2 == 0) {
            damp(spin, body, h);
            add_velocity(body, acceleration, h);
            pose = moved_further(pose, motion_scale(velocity_of(body), h));
        }
    }
    return pose;
}

#endif
