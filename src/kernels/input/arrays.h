/* The caller's arrays. Kernel arguments, validation, copies, checks and captures all follow from
 * the one list here. */
#ifndef B3SOLVER_INPUT_ARRAYS_H
#define B3SOLVER_INPUT_ARRAYS_H

/* A row is (ID, field, name in messages, record, what it has one for, uses). A NATIVE row's field
 * is that of b3solver_problem. Captures store the rows' numbers, so add to the end only. */
/* clang-format off */
#define CALLER_ARRAYS(NATIVE, BULLET3)                                                             \
    NATIVE(BODIES, bodies, bodies, b3solver_body, PER_BODY, READ | REQUIRED | POSE)                \
    NATIVE(VELOCITIES, velocities, velocities, b3solver_motion, PER_BODY,                          \
           READ | WRITTEN | REQUIRED)                                                              \
    NATIVE(ACCELERATIONS, accelerations, accelerations, b3solver_motion, PER_BODY, READ)           \
    NATIVE(WORLD_IDS, world_ids, world_ids, uint32_t, PER_BODY, READ)                              \
    NATIVE(POSE_CHANGES, pose_changes, pose_changes, b3solver_pose_change, PER_BODY, WRITTEN)      \
    NATIVE(CONTACTS, contacts, contacts, b3solver_contact, PER_CONTACT, READ | REQUIRED)           \
    NATIVE(SURFACES, surfaces, surfaces, b3solver_surface, PER_CONTACT, READ)                      \
    NATIVE(WARM_STARTS, warm_starts, warm_starts, b3solver_warm_start, PER_CONTACT,                \
           READ | WRITTEN | CACHED)                                                                \
    NATIVE(IMPULSES, impulses, impulses, b3solver_impulse, PER_CONTACT, WRITTEN)                   \
    NATIVE(JOINTS, joints, joints, b3solver_joint, PER_JOINT, READ | REQUIRED)                     \
    NATIVE(ROWS, rows, rows, b3solver_row, PER_ROW, READ | REQUIRED)                               \
    NATIVE(ROW_WARM_STARTS, row_warm_starts, row_warm_starts, b3solver_row_warm_start, PER_ROW,    \
           READ | WRITTEN)                                                                         \
    NATIVE(ROW_IMPULSES, row_impulses, row_impulses, float, PER_ROW, WRITTEN)                      \
    BULLET3(BULLET3_BODIES, bullet3_bodies, bodies, b3solver_bullet3_body, PER_BODY,               \
            READ | WRITTEN | REQUIRED)                                                             \
    BULLET3(BULLET3_INERTIAS, bullet3_inertias, inertias, b3solver_bullet3_inertia, PER_BODY,      \
            READ | REQUIRED)                                                                       \
    BULLET3(BULLET3_CONTACTS, bullet3_contacts, contacts, b3solver_bullet3_contact, PER_CONTACT,   \
            READ | REQUIRED)                                                                       \
    NATIVE(ORIENTATIONS, orientations, orientations, b3solver_orientation, PER_BODY, READ | POSE)  \
    NATIVE(TYPED_JOINTS, typed_joints, typed_joints, b3solver_typed_joint, PER_TYPED_JOINT,        \
           READ | REQUIRED)                                                                        \
    NATIVE(JOINT_STATES, joint_states, joint_states, b3solver_joint_state, PER_TYPED_JOINT,        \
           READ | WRITTEN)                                                                         \
    NATIVE(BODY_IDS, body_ids, body_ids, uint32_t, PER_BODY, READ)                                 \
    NATIVE(BODY_STATUSES, body_statuses, body_statuses, b3solver_body_status, PER_BODY,            \
           READ | WRITTEN)                                                                         \
    NATIVE(MATERIALS, materials, materials, b3solver_material, PER_CONTACT, READ)                  \
    NATIVE(COUNTS, counts, counts, b3solver_counts, PER_CALL, READ)
/* clang-format on */

#define EVERY_CALLER_ARRAY(ROW) CALLER_ARRAYS(ROW, ROW)
#define SKIP_ARRAY(id, field, name, record, per, uses)

#define ARRAY_ID(id, field, name, record, per, uses) ARRAY_##id,
typedef enum caller_array { EVERY_CALLER_ARRAY(ARRAY_ID) ARRAY_COUNT } caller_array;

#endif
