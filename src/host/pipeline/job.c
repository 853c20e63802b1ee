#include "pipeline/job.h"

#include "physics/contact_records.h"

#include <b3solver/bullet3.h>

enum {
    READ = 1,
    WRITTEN = 2,
    REQUIRED = 4,
    CACHED = 8 /* Bullet3's calls get it from the cache */
};

#define KIND(name, record, per, uses, native)                                                      \
    {#name,                                                                                        \
     sizeof(record),                                                                               \
     per,                                                                                          \
     (uses)&READ,                                                                                  \
     (uses)&WRITTEN,                                                                               \
     native,                                                                                       \
     !(native) || (uses)&CACHED,                                                                   \
     (uses)&REQUIRED},
#define NATIVE_KIND(id, field, name, record, per, uses) KIND(name, record, per, uses, true)
#define BULLET3_KIND(id, field, name, record, per, uses) KIND(name, record, per, uses, false)

const array_kind b3solver_array_kinds[ARRAY_COUNT] = {CALLER_ARRAYS(NATIVE_KIND, BULLET3_KIND)};

/* The kernels' figures for the records, in input/records.h. */
#define HAS_QUADS(record, quads)                                                                   \
    _Static_assert(sizeof(record) == (quads) * sizeof(fquad), "the size of " #record)
#define IS_AT_WORD(record, field, word)                                                            \
    _Static_assert(offsetof(record, field) == (word) * sizeof(u32), "the place of " #field)

HAS_QUADS(b3solver_body, NATIVE_BODY_QUADS);
HAS_QUADS(b3solver_motion, NATIVE_MOTION_QUADS);
HAS_QUADS(b3solver_contact, NATIVE_CONTACT_QUADS);
HAS_QUADS(b3solver_surface, NATIVE_SURFACE_QUADS);
HAS_QUADS(b3solver_warm_start, NATIVE_WARM_QUADS);
HAS_QUADS(b3solver_impulse, NATIVE_IMPULSE_QUADS);
HAS_QUADS(b3solver_row, NATIVE_ROW_QUADS);
HAS_QUADS(b3solver_bullet3_body, BULLET3_BODY_QUADS);
HAS_QUADS(b3solver_bullet3_inertia, BULLET3_INERTIA_QUADS);
HAS_QUADS(b3solver_bullet3_contact, BULLET3_CONTACT_QUADS);
HAS_QUADS(contact_warm, NATIVE_WARM_QUADS);
HAS_QUADS(contact_totals, NATIVE_IMPULSE_QUADS);
HAS_QUADS(row_input, NATIVE_ROW_QUADS);
HAS_QUADS(b3solver_orientation, NATIVE_ORIENTATION_QUADS);
HAS_QUADS(body_spin, NATIVE_ORIENTATION_QUADS);
HAS_QUADS(b3solver_typed_joint, NATIVE_TYPED_JOINT_QUADS);
HAS_QUADS(b3solver_joint_state, NATIVE_JOINT_STATE_QUADS);
_Static_assert(sizeof(b3solver_joint_axis) == sizeof(axis_input), "the size of an axis");
IS_AT_WORD(b3solver_typed_joint, axes, WORDS_OF(joint_input));
IS_AT_WORD(b3solver_joint_state, internal, 4 * NATIVE_JOINT_STATE_QUADS - KEPT_WORDS);
IS_AT_WORD(b3solver_joint_state, internal, WORDS_OF(joint_report));
_Static_assert(offsetof(typed_joint, elements) % sizeof(fquad) == 0 &&
                   sizeof(joint_element) % sizeof(fquad) == 0,
               "a device pads to quads");
IS_AT_WORD(b3solver_surface, reserved, SURFACE_USED_WORDS);
IS_AT_WORD(b3solver_bullet3_body, linear_velocity, BULLET3_VELOCITY_WORD);
IS_AT_WORD(b3solver_bullet3_body, inverse_mass, BULLET3_INVERSE_MASS_WORD);
