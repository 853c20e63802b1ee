#include "pipeline/job.h"

#include <b3solver/bullet3.h>

#define IN .read = true
#define OUT .written = true
#define NATIVE .native = true
#define BULLET3 .bullet3 = true
#define REQUIRED .required = true

const array_kind b3solver_array_kinds[ARRAY_COUNT] = {
    [ARRAY_BODIES] = {"bodies", sizeof(b3solver_body), PER_BODY, IN, NATIVE, REQUIRED},
    [ARRAY_VELOCITIES] = {"velocities", sizeof(b3solver_motion), PER_BODY, IN, OUT, NATIVE,
                          REQUIRED},
    [ARRAY_ACCELERATIONS] = {"accelerations", sizeof(b3solver_motion), PER_BODY, IN, NATIVE},
    [ARRAY_WORLD_IDS] = {"world_ids", sizeof(uint32_t), PER_BODY, IN, NATIVE},
    [ARRAY_POSE_CHANGES] = {"pose_changes", sizeof(b3solver_pose_change), PER_BODY, OUT, NATIVE},
    [ARRAY_CONTACTS] = {"contacts", sizeof(b3solver_contact), PER_CONTACT, IN, NATIVE, REQUIRED},
    [ARRAY_SURFACES] = {"surfaces", sizeof(b3solver_surface), PER_CONTACT, IN, NATIVE},
    [ARRAY_WARM_STARTS] = {"warm_starts", sizeof(b3solver_warm_start), PER_CONTACT, IN, OUT, NATIVE,
                           BULLET3},
    [ARRAY_IMPULSES] = {"impulses", sizeof(b3solver_impulse), PER_CONTACT, OUT, NATIVE},
    [ARRAY_JOINTS] = {"joints", sizeof(b3solver_joint), PER_JOINT, IN, NATIVE, REQUIRED},
    [ARRAY_ROWS] = {"rows", sizeof(b3solver_row), PER_ROW, IN, NATIVE, REQUIRED},
    [ARRAY_ROW_WARM_STARTS] = {"row_warm_starts", sizeof(b3solver_row_warm_start), PER_ROW, IN, OUT,
                               NATIVE},
    [ARRAY_ROW_IMPULSES] = {"row_impulses", sizeof(float), PER_ROW, OUT, NATIVE},
    [ARRAY_BULLET3_BODIES] = {"bodies", sizeof(b3solver_bullet3_body), PER_BODY, IN, OUT, BULLET3,
                              REQUIRED},
    [ARRAY_BULLET3_INERTIAS] = {"inertias", sizeof(b3solver_bullet3_inertia), PER_BODY, IN, BULLET3,
                                REQUIRED},
    [ARRAY_BULLET3_CONTACTS] = {"contacts", sizeof(b3solver_bullet3_contact), PER_CONTACT, IN,
                                BULLET3, REQUIRED},
};
