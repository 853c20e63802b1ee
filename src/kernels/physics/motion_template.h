/* The part of body.h that it includes for floats and for lanes. BODY names the type
 * of a body. It has no include guard. */

#define VEC3 NAMED(vec3)
#define QUATERNION NAMED(quaternion)
#define MOTION NAMED(motion)
#define POSE_CHANGE NAMED(pose_change)

/* A velocity, an acceleration or a small displacement. */
typedef struct MOTION {
    VEC3 linear, angular;
} MOTION;

/* Since the step began. */
typedef struct POSE_CHANGE {
    VEC3 translation;
    QUATERNION rotation;
} POSE_CHANGE;

MATH MOTION NAMED(motion_scale)(MOTION m, NUMBER factor)
{
    MOTION scaled = {NAMED(vec3_scale)(m.linear, factor), NAMED(vec3_scale)(m.angular, factor)};
    return scaled;
}

MATH MOTION NAMED(velocity_of)(const BODY *body)
{
    MOTION velocity = {body->linear, body->angular};
    return velocity;
}

MATH void NAMED(add_velocity)(BODY *body, MOTION m, NUMBER factor)
{
    body->linear = NAMED(vec3_add_scaled)(body->linear, m.linear, factor);
    body->angular = NAMED(vec3_add_scaled)(body->angular, m.angular, factor);
}

MATH NUMBER NAMED(where_free)(NUMBER inverse_mass, NUMBER value)
{
    return CHOSEN(inverse_mass > 0.0f, value, TO_NUMBER(0.0f));
}

/* Its own acceleration and gravity, along the axes that are not locked. */
MATH MOTION NAMED(body_acceleration)(const step_constants *k, const BODY *body, MOTION own)
{
    VEC3 m = body->inverse_mass;
    NAMED(sym3) inertia = body->inverse_inertia;
    MOTION whole = {{NAMED(where_free)(m.x, own.linear.x + k->gravity[0]),
                     NAMED(where_free)(m.y, own.linear.y + k->gravity[1]),
                     NAMED(where_free)(m.z, own.linear.z + k->gravity[2])},
                    {NAMED(where_free)(inertia.xx, own.angular.x),
                     NAMED(where_free)(inertia.yy, own.angular.y),
                     NAMED(where_free)(inertia.zz, own.angular.z)}};
    return whole;
}

MATH POSE_CHANGE NAMED(no_change)(void)
{
    POSE_CHANGE none = {NAMED(vec3_zero)(), {NAMED(vec3_zero)(), TO_NUMBER(1.0f)}};
    return none;
}

MATH POSE_CHANGE NAMED(pose_change_of)(MOTION move)
{
    POSE_CHANGE change = {move.linear, NAMED(rotation_by)(move.angular)};
    return change;
}

/* One step of Newton's method keeps the rotation's length at 1. */
MATH POSE_CHANGE NAMED(moved_further)(POSE_CHANGE before, MOTION move)
{
    QUATERNION q = NAMED(quaternion_times)(NAMED(rotation_by)(move.angular), before.rotation);
    NUMBER scale = FMA(TO_NUMBER(-0.5f), NAMED(quaternion_square)(q), TO_NUMBER(1.5f));
    POSE_CHANGE after = {NAMED(vec3_add)(before.translation, move.linear),
                         {NAMED(vec3_scale)(q.axis, scale), q.w * scale}};
    return after;
}

#undef BODY
#undef VEC3
#undef QUATERNION
#undef MOTION
#undef POSE_CHANGE
