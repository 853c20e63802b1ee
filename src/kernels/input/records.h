/* Where things lie in the caller's records. Kernels cannot include the public headers, so job.c
 * holds these figures to them. */
#ifndef B3SOLVER_INPUT_RECORDS_H
#define B3SOLVER_INPUT_RECORDS_H

#include "input/arrays.h"
#include "lanes/lanes.h"

#define NONE 0xFFFFFFFFu

#define FORMAT_NATIVE 0u
#define FORMAT_BULLET3 1u

/* Sizes, in quads. */
#define NATIVE_BODY_QUADS 3
#define NATIVE_MOTION_QUADS 2
#define NATIVE_CONTACT_QUADS 11
#define NATIVE_SURFACE_QUADS 2
#define NATIVE_MATERIAL_QUADS 3
#define NATIVE_WARM_QUADS 4
#define NATIVE_IMPULSE_QUADS 3
#define NATIVE_ROW_QUADS 5
#define NATIVE_ORIENTATION_QUADS 3
#define NATIVE_TYPED_JOINT_QUADS 20
#define NATIVE_JOINT_STATE_QUADS 13
#define BULLET3_BODY_QUADS 5
#define BULLET3_INERTIA_QUADS 6
#define BULLET3_CONTACT_QUADS 7

/* Places, in words. */
#define SURFACE_USED_WORDS 5 /* those before `reserved` */
#define MATERIAL_USED_WORDS 9
#define BULLET3_VELOCITY_WORD 8
#define BULLET3_INVERSE_MASS_WORD 17

#define MAX_JOINT_ROWS 64u
#define MAX_SUBSTEPS 1024u

/* The B3SOLVER_CAUSE_* values, which kernels cannot include. */
#define CAUSE_NOT_FINITE 1u
#define CAUSE_NEGATIVE_MASS 2u
#define CAUSE_BODY_INDEX 3u
#define CAUSE_SAME_BODY 4u
#define CAUSE_BAD_BODY 5u
#define CAUSE_POINT_COUNT 6u
#define CAUSE_NORMAL 7u
#define CAUSE_MATERIAL 8u
#define CAUSE_DUPLICATE 9u
#define CAUSE_ROW_RANGE 10u
#define CAUSE_ROW_VALUE 11u
#define CAUSE_OVERFLOW 12u
#define CAUSE_ROTATION 13u
#define CAUSE_LIMITS 14u
#define CAUSE_VALUE 15u
#define CAUSE_BITS 4

/* Likewise the B3SOLVER_BODY_* flags. */
#define BODY_AT_REST 0x1u
#define BODY_LEFT_OUT 0x2u
#define BODY_BAD_LINK 0x4u
#define BODY_BAD_WORLD 0x8u
#define BODY_RESET 0x10u

/* Places in a manifold, in words, for code that serves both formats. */
typedef struct manifold_layout {
    u32 words;
    u32 bodies, children;
    u32 normal, normal_words; /* the point count and the materials follow it */
    u32 points, point_words, used_point_words;
} manifold_layout;

/* clang-format off */
#define NATIVE_LAYOUT {4 * NATIVE_CONTACT_QUADS, 0, 2, 4, 6, 12, 8, 7}
#define BULLET3_LAYOUT {4 * BULLET3_CONTACT_QUADS, 22, 24, 16, 5, 0, 4, 4}
/* clang-format on */

MATH manifold_layout layout_of(u32 format)
{
    manifold_layout of_native = NATIVE_LAYOUT, of_bullet3 = BULLET3_LAYOUT;
    return format == FORMAT_BULLET3 ? of_bullet3 : of_native;
}

/* A unit is a manifold or a joint. Units are numbered kind after kind. */
#define UNIT_CONTACT 0u
#define UNIT_JOINT 1u /* of general rows */
#define UNIT_TYPED_JOINT 2u
#define UNIT_KINDS 3u

typedef struct problem_size {
    u32 bodies, contacts, typed_joints, units, rows;
} problem_size;

typedef struct unit_name {
    u32 kind;  /* UNIT_* */
    u32 index; /* in the caller's array of that kind */
} unit_name;

MATH unit_name name_of_unit(const problem_size *count, u32 unit)
{
    u32 first_typed = count->units - count->typed_joints;
    unit_name as_contact = {UNIT_CONTACT, unit}, as_joint = {UNIT_JOINT, unit - count->contacts},
              as_typed = {UNIT_TYPED_JOINT, unit - first_typed};
    return unit < count->contacts ? as_contact : unit < first_typed ? as_joint : as_typed;
}

/* The arrays are null where they are absent. */
typedef struct caller_view {
    u32 format; /* FORMAT_* */
#define ARRAY_FIELD(id, field, name, record, per, uses) GLOBAL u32 *field;
    EVERY_CALLER_ARRAY(ARRAY_FIELD)
} caller_view;

/* The words of b3solver_counts. */
#define COUNT_OF_BODIES 0
#define COUNT_OF_CONTACTS 1
#define COUNT_OF_JOINTS 2
#define COUNT_OF_ROWS 3
#define COUNT_OF_TYPED_JOINTS 4

/* What is in use of `room`. */
MATH problem_size counts_within(const caller_view *caller, problem_size room)
{
    GLOBAL const u32 *given = caller->counts;
    if (!given)
        return room;
    u32 joints =
        fewer(load_word(given, COUNT_OF_JOINTS), room.units - room.contacts - room.typed_joints);
    room.bodies = fewer(load_word(given, COUNT_OF_BODIES), room.bodies);
    room.contacts = fewer(load_word(given, COUNT_OF_CONTACTS), room.contacts);
    room.rows = fewer(load_word(given, COUNT_OF_ROWS), room.rows);
    room.typed_joints = fewer(load_word(given, COUNT_OF_TYPED_JOINTS), room.typed_joints);
    room.units = room.contacts + joints + room.typed_joints;
    return room;
}

/* The first cause that is found stays. */
MATH wu32 cause_unless(wu32 earlier, mask sound, u32 cause)
{
    return PICK(sound or earlier != 0, earlier, WIDE_WORD(cause));
}

MATH bool is_bullet3(const caller_view *caller)
{
    return caller->format == FORMAT_BULLET3;
}

MATH GLOBAL const u32 *manifold_words(const caller_view *caller, u32 index)
{
    return (is_bullet3(caller) ? caller->bullet3_contacts : caller->contacts) +
           (size_t)index * layout_of(caller->format).words;
}

MATH GLOBAL u32 *body_words(const caller_view *caller, u32 body)
{
    return is_bullet3(caller) ? caller->bullet3_bodies + (size_t)body * 4 * BULLET3_BODY_QUADS
                              : caller->bodies + (size_t)body * 4 * NATIVE_BODY_QUADS;
}

#endif
